"""Defaults that depend on the data. Each comes with the sentence that the report prints."""

import math
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.cluster import Birch
from sklearn.neighbors import NearestNeighbors, kneighbors_graph

from smvgen import algorithms
from smvgen.algorithms.checks import require_count
from smvgen.arrays import Floats
from smvgen.errors import InputError
from smvgen.geometry.space import Space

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
RESOLUTION = 0.3


class Choice(NamedTuple):
    value: Any
    note: str


def cluster_count(estimator: Any, space: Space) -> Choice:
    init = getattr(estimator, "init", "")
    if isinstance(init, list | tuple | np.ndarray):
        return Choice(len(init), f"k = {len(init)}, the number of centres in init.")
    if space.metric == "precomputed":
        raise InputError("Pre-clustering needs features, not distances: give -k.")
    k = algorithms.PreClustering(random_state=0).fit(space.points).n_clusters_
    if k == 1:
        return Choice(1, "k = 1: pre-clustering found no cluster structure. Give -k to force one.")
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
    queries = _sample(space)
    index = NearestNeighbors(n_neighbors=count, metric=space.metric).fit(space.points)
    reaches = index.kneighbors(queries)[0][:, -1]
    radius = float(np.quantile(reaches, 0.75))
    reason = f"the radius within which 75% of the objects have {count} neighbours"
    if radius <= 1e-7 * reaches.max():
        radius, reason = _gap(queries, space.metric) / 2, "half the gap between repeated objects"
    probes = queries[:: max(len(queries) * n // NEIGHBOURS_HELD * 10, 10)]
    for _ in range(20):
        found = index.radius_neighbors(probes, radius, return_distance=False)
        if n * np.mean([len(rows) for rows in found]) <= max(NEIGHBOURS_HELD, 5 * count * n):
            # Rounding must not leave out the neighbours on a lattice that are just this far.
            radius = _rounded(radius * 1.005)
            return Choice(radius, f"eps = {radius:g}, {reason}.")
        radius, reason = radius / 1.5, "as large as lets all neighbourhoods fit in memory"
    raise InputError(
        "So many objects are equal that DBSCAN's neighbourhoods would not fit in memory. "
        "Drop repeated rows, or choose another algorithm."
    )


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
    gaps = gaps[gaps > 1e-7 * np.ptp(points, axis=0).max()]
    if len(gaps) <= len(points) // 10:
        radius = _gap(points, "euclidean") / 4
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
    # scikit-learn would join a graph's parts by all their distances, so it is given one part.
    graph, rows = sparse.csr_array((len(space), len(space))), np.arange(len(space))
    while len(rows) > 1:
        count = min(LINKED_NEIGHBOURS, len(rows) - 1)
        links = kneighbors_graph(space.points[rows], count, metric=space.metric).tocoo()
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
    variance = float(space.points.var(axis=0).mean())
    if variance == 0 or 0.1 <= variance <= 1e6:
        return None
    amount = _rounded(estimator.reg_covar * variance)
    return Choice(amount, f"reg_covar = {amount:g}, in proportion to the variance of the data.")


def grid(estimator: Any, space: Space) -> Choice:
    from smvgen.algorithms.som import squarest_grid

    rows, columns = squarest_grid(require_count("n_clusters", estimator.n_clusters))
    return Choice((rows, columns), f"grid = {rows} x {columns}, a unit for each cluster.")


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
    rows = np.random.default_rng(0).choice(len(space), min(size, len(space)), replace=False)
    points = space.points[rows]
    return np.asarray(points.toarray() if sparse.issparse(points) else points)


def _gap(points: Floats, metric: str) -> float:
    """The usual distance from a point to the nearest that differs from it."""
    distinct = np.unique(points, axis=0)
    if metric == "precomputed":
        gaps = np.where(distinct > 0, distinct, np.inf).min(axis=1)
    elif len(distinct) > 1:
        gaps = NearestNeighbors(n_neighbors=1, metric=metric).fit(distinct).kneighbors()[0]
    else:
        return 1.0
    gaps = gaps[(gaps > 0) & np.isfinite(gaps)]
    return float(np.median(gaps)) if len(gaps) else 1.0


def _rounded(value: float) -> float:
    """So that the figure in the report, given back as a setting, repeats the run."""
    return float(f"{value:.3g}")
