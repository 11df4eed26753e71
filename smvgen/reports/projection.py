"""Objects on a plane, for the HTML report and the Matplotlib figure alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from smvgen.arrays import Floats, Rows
from smvgen.geometry.embedding import classical_scaling
from smvgen.geometry.space import Space, unit_rows

LANDMARKS = 500
# A picture that is longer than this, for its width, would be a line.
LONGEST_TO_SCALE = 6


@dataclass(frozen=True, eq=False)
class Projection:
    points: Floats
    """(objects, 2)."""
    axes: tuple[str, str]
    """The second is empty if the height means nothing."""
    note: str
    to_scale: bool
    """Whether to draw both axes on one scale, as the distances see them."""


def project(space: Space, rows: Rows, columns: Sequence[str] = ()) -> Projection:
    """One or two features as they are; anything else by classical scaling."""
    width = space.points.shape[1]
    if space.metric in ("precomputed", "cosine") or width > 2:
        points, axes, note = _scaled(space, rows)
    else:
        chosen = space.points[rows]
        points = chosen.toarray() if sparse.issparse(chosen) else chosen
        first, second = [*columns, ""][:2] if columns else ("feature 0", "feature 1")
        axes, note = (first, second), ""
        if width == 1:
            heights = np.random.default_rng(0).random(len(rows))
            note = "The data has one feature: heights are random, to keep the objects apart."
            return Projection(np.c_[points, heights], (first, ""), note, False)
    shorter, longer = sorted(np.ptp(points, axis=0).tolist())
    to_scale = longer <= LONGEST_TO_SCALE * shorter
    if shorter and not to_scale:
        note += f" The axes have different scales: one spans {longer / shorter:.3g} times as much."
    return Projection(points, axes, note.strip(), to_scale)


def _scaled(space: Space, rows: Rows) -> tuple[Floats, tuple[str, str], str]:
    """Fitted to a few landmarks. With features, these are the landmarks' principal components."""
    landmarks = np.random.default_rng(0).permutation(len(rows))[:LANDMARKS]
    if space.metric == "precomputed":
        distances = space.points[np.ix_(rows, rows[landmarks])].astype(np.float64)
        points = _leading_pair(-0.5 * distances**2, landmarks)
        note = "The plane is fitted to the distance matrix, so its distances are approximate."
        return points, ("coordinate 1", "coordinate 2"), note
    features = space.points[rows]
    if space.metric == "cosine":
        features = unit_rows(features)
    if not sparse.issparse(features):
        features -= features.mean(axis=0)  # far from the origin, products would lose every digit
    products = features @ features[landmarks].T
    points = _leading_pair(products.toarray() if sparse.issparse(products) else products, landmarks)
    what = "directions" if space.metric == "cosine" else "features"
    share = min(1.0, points.var(axis=0).sum() / total) if (total := _variance(features)) > 0 else 1
    note = (
        f"The plane holds {share:.0%} of the variance of the {what}; "
        "objects that overlap here may lie apart in the rest."
    )
    return points, ("principal component 1", "principal component 2"), note


def _leading_pair(products: Floats, landmarks: Rows) -> Floats:
    """From the inner products of every object with each landmark."""
    values, vectors = classical_scaling(products, landmarks)
    points = np.zeros((len(products), 2))
    for axis, (value, vector) in enumerate(zip(values[::-1][:2], vectors.T[::-1], strict=False)):
        if value > 1e-12 * abs(values[-1]):
            sign = np.sign(vector[abs(vector).argmax()])  # LAPACK builds differ in it
            points[:, axis] = products @ (sign * vector / np.sqrt(value))
    return points


def _variance(features: Any) -> float:
    if not sparse.issparse(features):
        return float(np.vdot(features, features)) / len(features)
    mean = features.mean(axis=0)
    return float(features.data @ features.data / features.shape[0] - mean @ mean)
