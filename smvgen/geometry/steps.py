"""Blurs the steps of coded, rounded and yes-or-no columns, which are no gaps.

What the other columns predict of a coded column is kept. The rest is traded for as much noise as
hides the step. So a step stays a gap only where other columns tell the same objects apart.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist

from smvgen.arrays import Flags, Floats, Rows
from smvgen.geometry.blocks import dense

# Two equal Gaussians that are two deviations apart have no valley between them.
BLUR = 0.5
# Among more columns than these, the narrower ones' steps are too small to matter.
WIDEST_COLUMNS = 128


@dataclass(frozen=True, eq=False)
class Steps:
    columns: Rows
    values: Floats
    """(objects, columns)."""
    heights: Floats
    """For each column, the usual distance to the next level, or 0 if it has no steps."""
    reach: float
    """The usual distance from an object to the nearest that differs from it."""

    @classmethod
    def of(cls, features: Any) -> "Steps":
        columns, values = widest_columns(features)
        heights, reach = _heights(values), np.inf
        if heights.any():
            distances = cdist(values[:: len(values) // 50 + 1], values)
            reach = np.median(np.where(distances > 0, distances, np.inf).min(axis=1))
        # A much smaller step cannot pass for a gap, and blurring it would only add noise.
        return cls(columns, values, np.where(heights > reach / 8, heights, 0), float(reach))

    @property
    def hide_copies(self) -> bool:
        """In coded data equal rows are a matter of course, and show where it is dense."""
        return bool(np.linalg.norm(self.heights) > self.reach / 2)

    def echoing(self, labels: Rows) -> Flags:
        """The coded columns that have one value in each cluster, as a copy of the labels has."""
        _, first, places = np.unique(labels, return_index=True, return_inverse=True)
        alike = (self.values == self.values[first[places]]) | (labels < 0)[:, None]
        return np.asarray(alike.all(axis=0) & (self.heights > 0))

    def hidden(self, features: Any, echoes: Flags) -> Any:
        """The features with the steps blurred. Of `echoes`, only what the rest predicts is kept."""
        if not self.heights.any():
            return features
        varying = np.flatnonzero(np.ptp(self.values, axis=0) > 0)
        values, heights = self.values[:, varying], self.heights[varying]
        siblings = _of_one_category(values)
        unexplained = _residuals(values, siblings)
        spread = unexplained.std(axis=0)
        # A change of category moves two one-hot columns at once.
        wanted = BLUR * heights * np.sqrt(np.minimum(siblings.sum(axis=1), 2))
        kept = np.divide(spread, np.hypot(spread, wanted), out=spread**0, where=heights > 0)
        kept[echoes[varying]] = 0
        noise = np.random.default_rng(0).normal(size=values.shape) * spread * np.sqrt(1 - kept**2)
        change = (kept - 1) * unexplained + noise
        placing = sparse.eye_array(features.shape[1], format="csr")[self.columns[varying]]
        return (
            features + (sparse.csr_array(change) if sparse.issparse(features) else change) @ placing
        )


def widest_columns(features: Any) -> tuple[Rows, Floats]:
    """Their places, and their values as a dense array."""
    if sparse.issparse(features):
        variances = (features * features).mean(axis=0) - features.mean(axis=0) ** 2
    else:
        variances = features.var(axis=0)
    columns = np.sort(np.argsort(-variances, kind="stable")[:WIDEST_COLUMNS])
    values = features[:, columns]
    return columns, dense(values)


def _heights(values: Floats) -> Floats:
    steps = np.zeros(values.shape[1])
    for place, column in enumerate(values.T):
        levels, counts = np.unique(column, return_counts=True)
        if 1 < len(levels) <= len(column) / 2:
            rises = np.diff(levels)
            to_nearest = np.minimum(np.append(np.inf, rises), np.append(rises, np.inf))
            steps[place] = np.quantile(np.repeat(to_nearest, counts), 0.75)
    return steps


def _of_one_category(columns: Floats) -> Flags:
    """(columns, columns): each with itself, and two-valued ones that are never high together."""
    high = columns == columns.max(axis=0)
    two_valued = (high | (columns == columns.min(axis=0))).all(axis=0)
    together = high.T.astype(float) @ high
    exclusive: Flags = np.outer(two_valued, two_valued) & (together == 0)
    return exclusive | np.eye(len(together), dtype=bool)


def _residuals(columns: Floats, siblings: Flags) -> Floats:
    """What a linear fit on the columns of other variables leaves of each column."""
    deviations = columns.std(axis=0)
    scores = (columns - columns.mean(axis=0)) / deviations
    # A ridge, because one-hot columns add up to a constant.
    precision = np.linalg.inv(scores.T @ scores + np.eye(len(siblings)))
    duals = scores @ precision
    leverage = (duals * scores).sum(axis=1) + 1 / len(scores)
    residuals = np.empty_like(scores)
    for place, own in enumerate(siblings):
        part = duals[:, own] @ np.linalg.inv(precision[np.ix_(own, own)])
        # Each object is predicted as if it had been left out, or many columns would explain all.
        by_others = leverage - (part * duals[:, own]).sum(axis=1)
        residuals[:, place] = part[:, own[:place].sum()] / np.maximum(1 - by_others, 0.1)
    return np.asarray(residuals * deviations)
