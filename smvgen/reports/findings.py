"""The structure check's findings and doubts, in words."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from smvgen.arrays import Rows
from smvgen.errors import option
from smvgen.reports.phrases import counted, joined
from smvgen.structure import Doubt, Finding, Suspicion
from smvgen.traces import Trace
from smvgen.traces.history import History, Name

_DOUBTS = {
    Doubt.NOISE_IN_CROWD: (
        "It is noise, but lies in the crowd of cluster {rival}.",
        "It is noise, but lies in a crowd.",
    ),
    Doubt.OTHER_GROUP: (
        "No gap parts it from cluster {rival}.",
        "It lies apart from most of its cluster.",
    ),
    Doubt.OTHER_LINKS: (
        "Its nearest neighbours tie it more closely to cluster {rival}.",
        "It is only loosely tied to most of its cluster.",
    ),
    Doubt.OTHER_SHAPE: (
        "It fits the shape of cluster {rival} better.",
        "It lies on the border of its cluster.",
    ),
}


def doubt_texts(found: Suspicion, history: History, rows: Rows | slice) -> NDArray[Any]:
    """Why each of these objects is suspect, or "" if it is not."""
    width = len(history.names) + 1
    keys = found.doubts[rows].astype(np.intp) * width + found.rivals[rows] + 1
    distinct, places = np.unique(keys, return_inverse=True)
    texts = [_doubt_text(key // width, key % width - 1, history) for key in distinct.tolist()]
    return np.array(texts, object)[places]


def _doubt_text(doubt: int, rival: int, history: History) -> str:
    with_rival, alone = _DOUBTS.get(Doubt(doubt), ("", ""))
    return with_rival.format(rival=history.describe(rival)) if rival >= 0 else alone


def worded(findings: Sequence[Finding], trace: Trace) -> tuple[Finding, ...]:
    sentences = (_sentences(finding, trace) for finding in findings)
    return tuple(
        replace(finding, message=message, advice=advice)
        for finding, (message, advice) in zip(findings, sentences, strict=True)
    )


def _sentences(finding: Finding, trace: Trace) -> tuple[str, str]:
    """The message and the advice. No parameter is named here: only a trial can vouch for one."""
    facts, names = finding.evidence, finding.clusters
    column = facts.get("column")
    column = f"number {column} (counting from 0)" if isinstance(column, int) else column
    column = str(column).removeprefix("column ")  # as those of a file without a header are named
    match finding.kind:
        case "id_column":
            return (
                f"Column {column} looks like an id or a date, and was clustered with the rest.",
                "Leave it out, unless it is meant to shape the clusters.",
            )
        case "copied_labels":
            return (
                f"Column {column} is a copy of the labels: it has one value in each cluster.",
                "Leave it out, to see whether the other columns give these clusters.",
            )
        case "dominant_column" if "fixed_columns" in facts:
            fixed = str(facts["fixed_columns"]) if trace.source.columns else f"column {column}"
            return (
                f"The clusters only repeat the values of {fixed}, and differ in nothing else.",
                "To look for other groups, cluster the other columns.",
            )
        case "dominant_column":
            return (
                f"Column {column} holds {facts['share_of_variance']:.1%} of the variance, so it "
                "decides the clusters alone.",
                "Scale the columns, unless this one is meant to outweigh the others.",
            )
        case "extreme_value":
            others = int(facts["objects"]) - 1
            return (
                f"Column {column} is {facts['value']:g} for "
                f"{trace.source.id_of(int(facts['object']))}, far beyond the rest of the data"
                + f" (as are values of {counted(others, 'other object')})" * bool(others)
                + ".",
                "If that stands for a missing value, mend or drop it.",
            )
        case "looks_like_noise":
            return (
                f"Cluster {names[0]} looks like noise: it is {facts['times_as_sparse']} times as "
                "sparse as the rest, and spread among them.",
                f"If that is what the label means, give {option('noise', names[0])}.",
            )
        case "too_much_noise":
            crowded = ", many of them in crowds" * (float(facts["share_in_crowds"]) > 0.05)
            return f"{facts['share_of_objects']:.0%} of the objects are noise{crowded}.", ""
        case "too_few_clusters" if names:
            rest = "all" if facts["clusters"] == 1 else "nearly all"
            return f"Cluster {names[0]} holds {rest} of the clustered objects.", ""
        case "too_few_clusters":
            return "There are no clusters.", ""
        case "too_many_clusters":
            return f"Most objects are in clusters too small to judge, of {facts['clusters']:,}.", ""
        case "no_natural_gaps":
            return "No clear gap was found in this data.", ""
        case "should_split":
            return _mixed(names[0], finding), ""
        case "should_merge":
            return f"Clusters {joined(names)} are not parted by clear gaps.", ""
    return (
        f"Only {facts['judged']:,} of the {facts['clusters']:,} clusters were looked at. The "
        "others are unclear, and have the mean trust of small ones that were.",
        "To judge other clusters, check their objects alone.",
    )


def _mixed(name: Name, finding: Finding) -> str:
    facts = finding.evidence
    gap = "A gap" if facts["contact"] else "A clean gap"
    part = f"about {facts['second_part']:,}" if "second_part" in facts else "some"
    holds = "holds" if finding.proposition or not facts["contact"] else "may hold"
    return (
        f"Cluster {name} {holds} more than one group. {gap} parts {part} of its "
        f"{facts['objects']:,} objects from the rest."
    )
