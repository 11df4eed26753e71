"""Communities of the neighbour graph, as single-cell and embedding tools find them."""

from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import validate_data

from smvgen.algorithms import checks
from smvgen.arrays import Rows
from smvgen.geometry.blocks import chunks
from smvgen.geometry.cells import close_neighbours
from smvgen.geometry.communities import communities
from smvgen.geometry.space import Space
from smvgen.progress import tell

BLOCK_VALUES = 2**20


class Louvain(ClusterMixin, BaseEstimator):
    """Louvain's method on the graph that links each object to its nearest neighbours.

    A link weighs as much as the Jaccard index of its two ends' neighbourhoods. Every cluster is
    connected in the graph. Above 10,000 objects, the neighbours may be approximate.

    Parameters
    ----------
    resolution : float
        Higher values give more and smaller clusters. 1 is Newman's modularity.
    n_neighbors : int
    metric : str or callable
        Any that `smvgen.verify` takes.
    random_state : int, RandomState or None
        Draws the order in which objects move.

    Attributes
    ----------
    labels_ : (objects,), with the largest cluster as 0
    n_clusters_ : int
    """

    def __init__(
        self,
        resolution: float = 1.0,
        *,
        n_neighbors: int = 15,
        metric: Any = "euclidean",
        random_state: Any = None,
    ) -> None:
        self.resolution = resolution
        self.n_neighbors = n_neighbors
        self.metric = metric
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        resolution = checks.require_number("resolution", self.resolution, 0)
        count = checks.require_count("n_neighbors", self.n_neighbors)
        space = Space.of(validate_data(self, X, accept_sparse="csr"), self.metric)
        random = np.random.default_rng(check_random_state(self.random_state).randint(2**31 - 1))
        near = close_neighbours(space, min(count, len(space) - 1), random)
        tell("Finding communities")
        self.labels_ = communities(_shared_neighbour_graph(near), resolution, random)
        self.n_clusters_ = int(self.labels_.max()) + 1
        return self

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.metric == "precomputed"
        tags.input_tags.sparse = not tags.input_tags.pairwise
        return tags


def _shared_neighbour_graph(circles: Rows) -> Any:
    """`circles` has a row for each object: itself, then its neighbours."""
    n, size = circles.shape
    circles = circles.astype(np.int32)
    shared = np.empty((n, size - 1))
    for block in chunks(n, BLOCK_VALUES // size**2):
        theirs = circles[circles[block, 1:]]
        ours = np.broadcast_to(circles[block, None], theirs.shape)
        both = np.sort(np.concatenate([ours, theirs], axis=2), axis=2)
        shared[block] = np.count_nonzero(both[..., 1:] == both[..., :-1], axis=2)
    jaccard = shared / (2 * size - shared)
    starts = np.arange(n + 1) * (size - 1)
    graph = sparse.csr_array((jaccard.ravel(), circles[:, 1:].ravel(), starts), (n, n))
    return graph.maximum(graph.T)
