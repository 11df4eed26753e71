"""`precluster`: is there cluster structure, and how many clusters?"""

from argparse import Namespace

import numpy as np

from smvgen import progress
from smvgen.algorithms import PreClustering
from smvgen.cli.outcome import Outcome
from smvgen.cli.reading import table_from
from smvgen.geometry.space import Space
from smvgen.reports.phrases import listed
from smvgen.reports.terminal import paragraphs
from smvgen.reports.wording import source_notes
from smvgen.version import REPORT_FORMAT


def run(arguments: Namespace) -> Outcome:
    table = table_from(arguments)
    progress.tell("Looking for cluster structure")
    found = PreClustering(arguments.rule, random_state=arguments.seed).fit(table.features)
    sizes = np.bincount(found.labels_).tolist()
    answer = "The data has no cluster structure: it is 1 cluster."
    if found.has_structure_:
        counts = listed([f"{size:,}" for size in sizes], 20)
        answer = f"The data has cluster structure: {found.n_clusters_} clusters, of sizes {counts}."
    notes = source_notes(table.source, Space(table.features))
    return Outcome(
        lambda: "\n".join([*paragraphs([answer], 0), *paragraphs([found.reason_, *notes])]),
        lambda: {
            "format": REPORT_FORMAT,
            "clusters": int(found.n_clusters_),
            "has_structure": bool(found.has_structure_),
            "sizes": sizes,
            "rule": arguments.rule,
            "reason": found.reason_,
            "notes": notes,
        },
    )
