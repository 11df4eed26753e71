"""Defaults that depend on the data. Each comes with the sentence that the report prints."""

import math
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.cluster import Birch
from sklearn.neighbors import BallTree, NearestNeighbors, kneighbors_graph

from smvgen import algorithms
from smvgen.algorithms.checks import require_count
from smvgen.arrays import Floats
from smvgen.errors import InputError, LimitError, option
from smvgen.geometry.blas import one_blas_thread
from smvgen.geometry.blocks import dense
from smvgen.geometry.embedding import embed
from smvgen.geometry.space import Space
from smvgen.recorders.neighbourhoods import (
    crowded_radius,
    least_gap,
    reaches,
    sample_rows,
    usual_distance,
)
from smvgen.recorders.translation import MATRIX_OBJECTS

SAMPLE = 2_000
STARTS = 10
# Ten starts take no time that anyone notices up to this many objects x features x clusters.
CHEAP_START = 1_000_000
# DBSCAN holds every neighbourhood at once, at 8 bytes a neighbour.
NEIGHBOURS_HELD = 50_000_000
# BIRCH's global step and agglomerative clustering hold a distance for each pair.
SUBCLUSTERS = 500
MOST_SUBCLUSTERS = 3_000
ALL_PAIRS = 15_000
LINKED_NEIGHBOURS = 10
CORE_SIZE = 5
# Objects count as equal within this share of the usual distance.
NEGLIGIBLE = 1e-6
RESOLUTION = 0.3


class Choice(NamedTuple):
    value: Any
    note: str


def cluster_count(estimator: Any, space: Space) -> Choice:
    init = getattr(estimator, "init", "")
    if isinstance(init, list | tuple | np.ndarray):
        return Choice(len(init), f"k = {len(init)}, the number of centres in init.")
    if space.metric == "precomputed":
        raise InputError(f"Pre-clustering needs features, not distances: give {option('k')}.")
    points = (
        space.points if space.metric == "euclidean" else embed(space, sample_rows(space, SAMPLE))
    )
    k = algorithms.PreClustering(random_state=0).fit(points).n_clusters_
    if k == 1:
        remedy = f"Give {option('k')} to force one."
        return Choice(1, f"k = 1: pre-clustering found no cluster structure. {remedy}")
    return Choice(k, f"k = {k} was chosen by pre-clustering.")


def starts(estimator: Any, space: Space) -> Choice | None:
    k = estimator.n_clusters
    if not isinstance(estimator.init, str) or not isinstance(k, Integral):
        return None
    if space.points.size * k > CHEAP_START:
        return None
    return Choice(STARTS, f"n_init = {STARTS}: the data is small, so the best start is kept.")


def min_samples(estimator: Any, space: Space) -> Choice:
    n, features = space.points.shape
    # Chance clumps grow with the logarithm of the number of objects.
    wanted = max(min(2 * features, 20), round(2 * math.log(n)))
    count = min(wanted, max(n // 10, 2), n)
    return Choice(count, f"min_samples = {count}, from the numbers of features and objects.")


def eps(estimator: Any, space: Space) -> Choice:
    # A margin in neighbours, unlike one in length, means the same in any number of dimensions.
    n = len(space)
    count = min(math.ceil(1.25 * require_count("min_samples", estimator.min_samples)), n)
    rows, negligible = sample_rows(space, SAMPLE), NEGLIGIBLE * usual_distance(space)
    radius = float(np.quantile(reaches(space, rows, count), 0.75))
    reason = f"the radius within which 75% of the objects have {count} neighbours"
    if radius <= negligible:
        radius, reason = (
            least_gap(space, rows, negligible) / 2,
            "half the gap between repeated objects",
        )
    # Rounding must not leave out the neighbours on a lattice that are just this far.
    radius = _rounded(radius * 1.005)
    crowded = crowded_radius(space, max(NEIGHBOURS_HELD, 5 * count * n))
    if crowded <= negligible:
        raise InputError(
            "So many objects are equal that DBSCAN's neighbourhoods would not fit in memory. "
            "Drop repeated rows, or choose another algorithm."
        )
    if radius >= crowded:
        radius, reason = (
            _rounded(0.99 * crowded),
            "as large as lets all neighbourhoods fit in memory",
        )
    return Choice(radius, f"eps = {radius:g}, {reason}.")


def smallest_cluster(estimator: Any, space: Space) -> Choice:
    """A fixed size would let chance clumps count as clusters in large data."""
    size = min(max(CORE_SIZE, math.isqrt(len(space))), max(len(space), 2))
    return Choice(size, f"min_cluster_size = {size}, from the number of objects.")


def core_size(estimator: Any, space: Space) -> Choice | None:
    if require_count("min_cluster_size", estimator.min_cluster_size) <= CORE_SIZE:
        return None
    return Choice(CORE_SIZE, f"min_samples = {CORE_SIZE}, as more would leave more as noise.")


def resolution(estimator: Any, space: Space) -> Choice:
    return Choice(RESOLUTION, f"resolution = {RESOLUTION}, as 1 tends to cut whole groups apart.")


def threshold(estimator: Any, space: Space) -> Choice:
    """Balls of this radius cover the data with a few hundred subclusters, or ten a cluster."""
    k = estimator.n_clusters if isinstance(estimator.n_clusters, Integral) else 1
    wanted = min(max(SUBCLUSTERS, 10 * int(k)), max(len(space) // 3, 3 * int(k)))
    points = _sample(space, max(SAMPLE, 2 * wanted))
    cover = np.unique(_sample(space, wanted), axis=0)
    gaps = NearestNeighbors(n_neighbors=1).fit(cover).kneighbors(points)[0]
    negligible = NEGLIGIBLE * usual_distance(space)
    gaps = gaps[gaps > negligible]
    if len(gaps) <= len(points) // 10:
        radius = least_gap(space, sample_rows(space, SAMPLE), negligible) / 4
    else:
        # In many dimensions the objects of a ball are 1.41 radii from each other.
        radius = float(np.median(gaps)) * 0.75
    radius = _rounded(_widened(radius, space, int(k)))
    return Choice(radius, f"threshold = {radius:g}, from the spacing of the objects.")


def linkage(estimator: Any, space: Space) -> Choice | None:
    if space.metric == "euclidean":
        return None
    return Choice("average", "linkage = average, as Ward's needs Euclidean distances.")


def connectivity(estimator: Any, space: Space) -> Choice | None:
    if len(space) <= ALL_PAIRS or estimator.linkage == "single" or space.metric == "precomputed":
        return None
    straight = space.straight()
    if straight is None or (straight.finish and space.metric != "cosine"):
        _require_room_for_pairs(estimator, space)
        return None
    # scikit-learn would join a graph's parts by all their distances, so it is given one part.
    graph, rows = sparse.csr_array((len(space), len(space))), np.arange(len(space))
    while len(rows) > 1:
        count = min(LINKED_NEIGHBOURS, len(rows) - 1)
        links = kneighbors_graph(straight.points[rows], count, p=straight.power).tocoo()
        graph += sparse.csr_array((links.data, (rows[links.row], rows[links.col])), graph.shape)
        rows = np.unique(connected_components(graph, directed=False)[1], return_index=True)[1]
    return Choice(
        graph,
        f"Clusters merge only along links to the {LINKED_NEIGHBOURS} nearest neighbours, "
        "as the distances of all pairs would not fit in memory.",
    )


def covariance_type(estimator: Any, space: Space) -> Choice | None:
    n, features = space.points.shape
    if (
        n >= 3 * features * require_count("n_components", estimator.n_components)
        and features <= 100
    ):
        return None
    return Choice("diag", "covariance_type = diag, as there are too many features for full ones.")


def reg_covar(estimator: Any, space: Space) -> Choice | None:
    """scikit-learn adds a fixed amount to each variance, which swamps data in small units."""
    variance = usual_distance(space) ** 2 / (2 * space.points.shape[1])
    if variance == 0 or 0.1 <= variance <= 1e6:
        return None
    amount = _rounded(estimator.reg_covar * variance)
    return Choice(amount, f"reg_covar = {amount:g}, in proportion to the variance of the data.")


def grid(estimator: Any, space: Space) -> Choice:
    from smvgen.algorithms.som import squarest_grid

    rows, columns = squarest_grid(require_count("n_clusters", estimator.n_clusters))
    return Choice((rows, columns), f"grid = {rows} x {columns}, a unit for each cluster.")


@one_blas_thread()
def fuzziness(estimator: Any, space: Space) -> Choice | None:
    """Above m = 1 / (1 - 2 s), the mean of the data attracts all centres.

    Here s is the largest share that one axis has in the directions from the mean to the objects.
    """
    offsets = _sample(space) - space.points.mean(axis=0)
    lengths = np.linalg.norm(offsets, axis=1)
    directions = offsets[lengths > 0] / lengths[lengths > 0, None]
    if estimator.update != "bezdek" or not len(directions):
        return None
    share = np.linalg.norm(directions, 2) ** 2 / len(directions)
    if share >= 1 / 3:
        return None
    m = 1 + _rounded(share / (1 - 2 * share))
    return Choice(m, f"m = {m:g}, as with 2 the centres could all fall on the mean of this data.")


def tree_or_pairs(estimator: Any, space: Space) -> None:
    """HDBSCAN holds the distances of all pairs, unless a tree can search the data."""
    straight = space.straight()
    plain = straight is not None and not straight.finish
    has_tree = plain or space.distance.name in BallTree.valid_metrics
    if space.metric != "precomputed" and (sparse.issparse(space.points) or not has_tree):
        _require_room_for_pairs(estimator, space)


def _require_room_for_pairs(estimator: Any, space: Space) -> None:
    if len(space) > MATRIX_OBJECTS:
        raise LimitError(
            f"On this data and metric, {type(estimator).__name__} holds the distances of all "
            f"pairs, so {len(space):,} objects is past the limit of {MATRIX_OBJECTS:,}. "
            "Try louvain."
        )


def _widened(radius: float, space: Space, k: int) -> float:
    """BIRCH's tree keeps growing with the data, so trial trees show how large it would get."""
    if len(space) <= MOST_SUBCLUSTERS:
        return radius
    halves = np.array_split(_sample(space, 2 * SAMPLE), 2)
    doublings = math.log2(len(space) / sum(map(len, halves)))
    usable = radius
    while True:
        tree = Birch(threshold=radius, n_clusters=None, compute_labels=False)
        half, whole = (len(tree.partial_fit(rows).subcluster_centers_) for rows in halves)
        if whole < 2 * k:
            return usable
        if whole * (whole / half) ** doublings <= max(MOST_SUBCLUSTERS, 10 * k):
            return radius
        # In many dimensions a little more radius holds many more objects.
        usable, radius = radius, radius * max(2 ** (1 / max(space.points.shape[1], 2)), 1.03)


def _sample(space: Space, size: int = SAMPLE) -> Floats:
    return np.asarray(dense(space.points[sample_rows(space, size)]))


def _rounded(value: float) -> float:
    """So that the figure in the report, given back as a setting, repeats the run."""
    return float(f"{value:.3g}")
