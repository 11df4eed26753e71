"""The objects that stand best for each cluster."""

import numpy as np
from scipy import sparse

from smvgen.arrays import Codes, Floats, Rows
from smvgen.geometry.centres import cluster_means
from smvgen.geometry.space import Space, unit_rows
from smvgen.profiles.clusterwise import from_each_cluster

CANDIDATES = 5_000
# Without a mean, every pair of candidates is measured.
PAIRED_CANDIDATES = 300


def typical_objects(
    space: Space, codes: Codes, k: int, count: int, weights: Floats | None = None
) -> list[Rows]:
    """For each code: those nearest to the cluster's mean or, if it has none, to its members."""
    has_means = space.has_coordinates and not sparse.issparse(space.points)
    rows = from_each_cluster(codes, CANDIDATES if has_means else PAIRED_CANDIDATES)
    rows = rows[np.argsort(codes[rows], kind="stable")]
    theirs = codes[rows]
    pulls = np.ones(len(rows)) if weights is None else weights[rows]
    starts = np.searchsorted(theirs, np.arange(1, k))
    if has_means:
        remoteness = _from_means(space, rows, theirs, pulls, k)
    else:
        clusters = zip(np.split(rows, starts), np.split(pulls, starts), strict=True)
        remoteness = np.concatenate([_from_each_other(space, *cluster) for cluster in clusters])
    ranked = rows[np.lexsort((remoteness, pulls == 0, theirs))]
    return [members[:count] for members in np.split(ranked, starts)]


def _from_means(space: Space, rows: Rows, codes: Codes, weights: Floats, k: int) -> Floats:
    points = unit_rows(space.points[rows]) if space.metric == "cosine" else space.points[rows]
    usual = cluster_means(weights[:, None], codes, k)
    means = cluster_means(points * weights[:, None], codes, k) / np.where(usual > 0, usual, 1)
    points -= means[codes]
    return np.asarray(np.linalg.norm(points, 1 if space.metric == "manhattan" else 2, axis=1))


def _from_each_other(space: Space, members: Rows, weights: Floats) -> Floats:
    if len(members) < 3:
        return np.zeros(len(members))
    return np.asarray(space.between(members, members) @ weights)
