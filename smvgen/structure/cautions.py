"""Findings about the columns: one that decides everything, a copy of the labels, a wild value."""

from collections.abc import Iterator, Sequence

import numpy as np

from smvgen.arrays import Floats, Rows
from smvgen.geometry.centres import cluster_means
from smvgen.geometry.embedding import FARTHEST
from smvgen.geometry.space import Space
from smvgen.geometry.steps import widest_columns
from smvgen.structure.evidence import Finding

DOMINANT_SHARE = 0.9
DOMINANT_SPREAD = 3
MOST_NAMED = 3


def column_findings(
    space: Space, rows: Rows, labels: Rows, columns: Sequence[str]
) -> Iterator[Finding]:
    """As seen in these rows, which have these labels."""
    clustered = labels >= 0
    if space.metric == "precomputed" or clustered.sum() < 2:
        return
    places, values = widest_columns(np.nan_to_num(space.points[rows[clustered]]))
    names = np.array([_name(columns, place) for place in places.tolist()], object)
    labels = np.unique(labels[clustered], return_inverse=True)[1]
    values = _tamed(values - np.median(values, axis=0))
    middles = cluster_means(values, labels, labels.max() + 1)
    total, inside = values.var(axis=0), ((values - middles[labels]) ** 2).mean(axis=0)

    fixed = (total > 0) & (inside <= 1e-9 * total) & (2 * len(middles) <= len(labels))
    deciding = list(dict.fromkeys(names[fixed & ~np.isin(names, names[(total > 0) & ~fixed])]))
    others_agree = inside[~fixed].sum() < DOMINANT_SHARE * total[~fixed].sum()
    copies = [
        name
        for name in deciding
        if len(np.unique(middles[:, names == name].round(9), axis=0)) == len(middles)
    ]
    if copies and (len(middles) > 2 or others_agree):
        yield from (Finding("copied_labels", (), {"column": n}) for n in copies[:MOST_NAMED])
    elif deciding and not others_agree:
        listed = ", ".join(map(str, deciding))
        yield Finding("dominant_column", (), {"column": deciding[0], "fixed_columns": listed})
    elif space.has_coordinates and (column := _drowning(total, inside)) is not None:
        share = float(total[column] / total.sum())
        yield Finding("dominant_column", (), {"column": names[column], "share_of_variance": share})


def extreme_rows(space: Space, sample: Rows, columns: Sequence[str]) -> Iterator[Finding]:
    """A few values that are far beyond all the others, as fill values and sentinels are."""
    if not space.has_coordinates or not isinstance(space.points, np.ndarray):
        return
    seen = space.points[sample[:: len(sample) // 500 + 1]]
    middle = np.median(seen, axis=0)
    usual = np.quantile(abs(seen - middle).max(axis=1), 0.9)
    low, high = middle - FARTHEST * usual, middle + FARTHEST * usual
    rows, places = np.nonzero((space.points < low) | (space.points > high))
    if usual > 0:
        values = space.points[rows, places]
        for worst in np.argsort(-abs(values), kind="stable")[:1].tolist():
            evidence = {
                "object": int(rows[worst]),
                "column": _name(columns, int(places[worst])),
                "value": float(values[worst]),
                "objects": len(np.unique(rows)),
            }
            yield Finding("extreme_value", (), evidence)


def _name(columns: Sequence[str], place: int) -> str | int:
    return columns[place] if len(columns) else place


def _tamed(values: Floats) -> Floats:
    """Without the wild values, which have a finding of their own."""
    usual = np.quantile(abs(values).max(axis=1), 0.9)
    return np.where(abs(values) > FARTHEST * usual, 0, values) if usual else values


def _drowning(total: Floats, inside: Floats) -> int | None:
    column = int(total.argmax())
    others = np.flatnonzero((total > 0) & (np.arange(len(total)) != column))
    if not len(others) or total[column] < DOMINANT_SHARE * total.sum():
        return None
    if total[column] - inside[column] < total[column] / 2:  # the clusters do not follow it
        return None
    # A column may hold the variance just because the clusters lie far apart along it. Its units
    # are to blame only if it is also far wider than the others inside the clusters.
    return column if inside[column] > DOMINANT_SPREAD**2 * np.median(total[others]) else None
