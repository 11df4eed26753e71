"""From a partition to its evidence: survey the data, repair the run, and weigh the difference."""

from collections.abc import Sequence

import numpy as np

from smvgen import progress
from smvgen.arrays import Codes, Rows
from smvgen.geometry.blas import one_blas_thread
from smvgen.geometry.neighbours import Graph
from smvgen.geometry.space import Space
from smvgen.structure.cautions import is_one_lump, scale_findings, size_findings
from smvgen.structure.evidence import Evidence
from smvgen.structure.faults import Faults, foreground
from smvgen.structure.findings import Critic
from smvgen.structure.repair import repair
from smvgen.structure.suspicion import suspects
from smvgen.structure.thresholds import DEFAULTS, Thresholds
from smvgen.structure.view import View
from smvgen.traces.history import Name


@one_blas_thread()
def assess(
    space: Space,
    codes: Codes,
    names: Sequence[Name],
    columns: Sequence[str] = (),
    *,
    thresholds: Thresholds = DEFAULTS,
) -> Evidence:
    """`codes` index `names`. Negative ones, noise or pending, are in no cluster."""
    progress.tell("Looking for gaps in the data")
    clusters, sizes, names = _in_use(codes, names)
    findings = list(size_findings(sizes, len(space), names))
    if len(space) < 2:
        only = ("It is the only object.",)
        return Evidence(tuple(findings), np.zeros(1), 0.0, 0.0, only, np.zeros(1, np.int32))

    view = View.of(space, clusters, thresholds.clear_gap)
    repaired = repair(view.survey, view.labels, thresholds)
    counted = foreground(view.graph, view.labels, repaired.groups)
    faults = Faults.between(view.labels[counted], repaired.groups[counted])
    critic = Critic(view, repaired, names)
    agreement = 0.0 if findings else faults.agreement
    if is_one_lump(np.bincount(repaired.groups)) and not view.is_partial:
        agreement = 0.0
        findings.append(critic.no_gaps())
    else:
        told = {finding.kind for finding in findings}
        fails = faults.agreement < thresholds.agreement or critic.has_surplus(faults)
        found = critic.findings(faults, fails)
        findings += [finding for finding in found if finding.kind not in told]
    findings[:0] = scale_findings(space, view.region[view.sample.rows], view.labels, columns)

    hierarchy = view.survey.tree.groups(at_least=len(view.well_sampled()))
    ranked = suspects(view, (repaired.groups, hierarchy), names)
    by_links = Faults.between(view.labels[counted], hierarchy[counted])
    # Several runs may need no repair, and the last two terms choose among them.
    score = (
        0.25 * all(finding.proposition is None for finding in findings)
        + agreement
        + 0.3 * (by_links.agreement if len(sizes) > 1 else 0)
        + 0.15 * _modularity(view.graph, view.labels)
    )
    return Evidence(
        tuple(findings), ranked.suspicion, score, agreement, ranked.reasons, ranked.reason_codes
    )


def _in_use(codes: Codes, names: Sequence[Name]) -> tuple[Rows, Rows, list[Name]]:
    """Codes with none unused and -1 for every unclustered object, their sizes and their names."""
    sizes = np.bincount(codes[codes >= 0], minlength=len(names))
    used = np.flatnonzero(sizes)
    compact = np.append(np.cumsum(sizes > 0) - 1, -1)
    return compact[np.maximum(codes, -1)], sizes[used], [names[code] for code in used.tolist()]


def _modularity(graph: Graph, labels: Rows) -> float:
    """High for many clusters with few links between them. A cut link costs threefold."""
    kept = (labels[graph.links] == labels[:, None]) & (labels >= 0)[:, None]
    shares = np.bincount(labels + 1) / len(labels)
    return float(1 - (shares**2).sum() - 3 * (1 - kept.mean()))
