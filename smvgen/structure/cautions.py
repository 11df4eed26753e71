"""Findings that need no search for gaps: from the clusters' sizes, and from the columns' scales."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from smvgen.arrays import Floats, Rows
from smvgen.geometry.space import Space
from smvgen.structure.evidence import NOISY, TRIVIAL, Finding
from smvgen.traces.history import Name

NEARLY_EVERYTHING = 0.95
SPECK = 25
MOST_NOISE = 0.5
DOMINANT_SHARE = 0.9
DOMINANT_SPREAD = 3


def is_one_lump(sizes: Rows) -> bool:
    """Is there at most one group, but for specks?"""
    second, first = np.sort(np.append(sizes, [0, 0]))[-2:]
    return bool(first >= NEARLY_EVERYTHING * sizes.sum() and second < SPECK)


def size_findings(sizes: Rows, objects: int, names: Sequence[Name]) -> Iterator[Finding]:
    noise = objects - int(sizes.sum())
    if noise > MOST_NOISE * objects:
        message = f"{noise / objects:.0%} of the objects are in no cluster."
        yield noise_finding(noise, objects, message, NOISY.proposition)
    if is_one_lump(sizes):
        largest = (names[int(sizes.argmax())],) if len(sizes) else ()
        rest = "all" if len(sizes) == 1 else "nearly all"
        yield Finding(
            "too_few_clusters",
            largest,
            {"clusters": len(sizes), "largest": int(sizes.max(initial=0))},
            f"Cluster {largest[0]} holds {rest} of the clustered objects."
            if largest
            else "There are no clusters.",
            "Raise k or lower eps, and look for outliers that took a cluster of their own."
            if largest
            else "Raise eps or lower min_samples.",
            TRIVIAL.proposition,
        )
    elif (alone := int((sizes == 1).sum())) > sizes.sum() / 2:
        yield Finding(
            "too_many_clusters",
            (),
            {"clusters": len(sizes), "singletons": alone},
            f"{alone:,} of the {len(sizes):,} clusters hold one object each.",
            "Ask for far fewer clusters.",
            TRIVIAL.proposition,
        )


def noise_finding(noise: int, objects: int, message: str, proposition: str | None) -> Finding:
    evidence = {"noise": noise, "share_of_objects": round(noise / objects, 3)}
    advice = "Raise eps or lower min_samples."
    return Finding("too_much_noise", (), evidence, message, advice, proposition)


def scale_findings(
    space: Space, rows: Rows, labels: Rows, columns: Sequence[str]
) -> Iterator[Finding]:
    """Warn when one column decides the clusters alone, as seen in these rows."""
    if space.metric == "precomputed":
        return
    points = space.points[rows]
    if not sparse.issparse(points):
        points = points - points[0]
    total = _variances(points, np.zeros_like(labels))
    inside = _variances(points, labels + 1)
    for test in (_drowns_the_others, _is_repeated):
        if found := test(total, inside):
            column, message, advice = found
            name = columns[column] if len(columns) else f"number {column} (counting from 0)"
            evidence: dict[str, float | str] = {
                "column": columns[column] if len(columns) else column,
                "share_of_variance": float(total[column] / total.sum()),
            }
            yield Finding("dominant_column", (), evidence, f"Column {name} {message}", advice, None)
            return


def _drowns_the_others(total: Floats, inside: Floats) -> tuple[int, str, str] | None:
    column = int(total.argmax())
    others = np.flatnonzero((total > 0) & (np.arange(len(total)) != column))
    if not len(others) or total[column] < DOMINANT_SHARE * total.sum():
        return None
    # A column may hold the variance just because the clusters lie far apart along it. Its units
    # are to blame only if it is also far wider than the others inside the clusters.
    if inside[column] <= DOMINANT_SPREAD**2 * np.median(total[others]):
        return None
    share = total[column] / total.sum()
    return (
        column,
        f"holds {share:.1%} of the variance, so it decides the clusters alone.",
        "Scale the columns, unless this one is meant to outweigh the others.",
    )


def _is_repeated(total: Floats, inside: Floats) -> tuple[int, str, str] | None:
    """Every 0/1 column has a gap of its own, so clusters that follow one always seem to fit."""
    fixed = (total > 0) & (inside <= 1e-9 * total)
    rest = total[~fixed].sum()
    if not fixed.any() or rest == 0 or inside[~fixed].sum() < DOMINANT_SHARE * rest:
        return None
    return (
        int(np.where(fixed, total, 0).argmax()),
        "is the same throughout each cluster, and it decides the clusters alone.",
        "Leave it out to look for other groups.",
    )


def _variances(points: Any, labels: Rows) -> Floats:
    """Of each column, around the means of the labels."""
    weights = 1 / np.sqrt(np.bincount(labels)[labels])
    sums = sparse.csr_array((weights, (labels, np.arange(len(labels))))) @ points
    scatter = (points * points).sum(axis=0) - (sums * sums).sum(axis=0)
    return np.asarray(np.maximum(scatter, 0) / len(labels))
