"""From a partition to its evidence."""

from collections.abc import Sequence

import numpy as np

from smvgen.arrays import Codes
from smvgen.geometry.space import Space
from smvgen.structure.evidence import MERGE, NOISY, TRIVIAL, Evidence, Finding, Name

SAMPLE = 2000
NEIGHBOURS = 10


def assess(
    space: Space, codes: Codes, names: Sequence[Name], columns: Sequence[str] = ()
) -> Evidence:
    from sklearn.metrics import pairwise_distances

    rows = np.random.default_rng(0).permutation(len(space))[:SAMPLE]
    if space.metric == "precomputed":
        distances = space.points[np.ix_(rows, rows)]
    else:
        distances = pairwise_distances(space.points[rows], metric=space.metric)
    near = rows[np.argsort(distances, axis=1)[:, : NEIGHBOURS + 1]]
    suspicion = (codes < 0).astype(float)
    suspicion[rows] = (codes[near] != codes[rows, None]).mean(axis=1)
    noise, crossing = float((codes < 0).mean()), float(suspicion[rows].mean())
    findings = []
    if len(np.unique(codes[codes >= 0])) < 2:
        message = "There are fewer than two clusters."
        findings.append(
            Finding("one_cluster", (), {}, message, "Ask for more.", TRIVIAL.proposition)
        )
    if noise > 0.2:
        message = f"{noise:.0%} of the objects are noise."
        findings.append(
            Finding("noise", (), {"share": noise}, message, "Raise eps.", NOISY.proposition)
        )
    if crossing > 0.08:
        worst = names[max(0, int(codes[suspicion.argmax()]))] if names else 0
        message = "Many neighbours lie in different clusters."
        findings.append(
            Finding("merge", (worst,), {"share": crossing}, message, "Lower k.", MERGE.proposition)
        )
    reasons = ("its neighbours are in its own cluster", "it has neighbours in other clusters")
    score = -len(findings) - crossing
    return Evidence(tuple(findings), suspicion, score, reasons, (suspicion > 0).astype(np.int32))
