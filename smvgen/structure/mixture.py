"""A Gaussian for each cluster, refitted a few times so that the borders follow the shapes."""

import numpy as np

from smvgen.arrays import Floats, Rows

DIMENSIONS = 12
ROUNDS = 10


def memberships(points: Floats, labels: Rows) -> Floats:
    """(points, clusters): rows add up to 1. Negative labels shape no cluster."""
    clustered = labels >= 0
    count = max(int(labels.max()), 0) + 1
    if count == 1:
        return np.ones((len(points), 1))
    # Leading principal coordinates. Far outliers are drawn in, to keep the moments accurate.
    points = points[:, :DIMENSIONS].clip(-1e4, 1e4)
    size = points.shape[1]
    terms = np.column_stack(
        [(points[:, :, None] * points[:, None]).reshape(len(points), -1), points]
    )
    weights = (labels[:, None] == np.arange(count)).astype(np.float64)
    for _ in range(ROUNDS):
        totals = weights.sum(axis=0) + 1e-9
        moments = weights.T @ terms / totals[:, None]
        means = moments[:, -size:]
        scatter = moments[:, :-size].reshape(-1, size, size) - means[:, :, None] * means[:, None]
        scatter *= totals[:, None, None]
        pooled = scatter.sum(axis=0) / totals.sum()
        pooled += np.eye(size) * (1e-3 * pooled.trace() / size + 1e-12 * abs(moments).max() + 1e-18)
        # Small clusters borrow their shape from the others.
        covariances = (scatter + size * pooled) / (totals + size)[:, None, None]
        inverses = np.linalg.inv(covariances)
        pulls = np.einsum("kij,kj->ki", inverses, means)
        constants = np.linalg.slogdet(covariances)[1] + (pulls * means).sum(axis=1)
        scores = terms @ np.column_stack([-inverses.reshape(count, -1) / 2, pulls]).T
        scores += np.log(totals) - constants / 2
        chances = _softmax(scores)
        weights = chances * clustered[:, None]
    return chances


def _softmax(scores: Floats) -> Floats:
    weights = np.exp(np.maximum(scores - scores.max(axis=1, keepdims=True), -50))
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))
