"""Fuzzy c-means."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.cluster import kmeans_plusplus
from sklearn.utils import check_array, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from smvgen.algorithms import checks
from smvgen.algorithms.memberships import MembershipSummary, summarise
from smvgen.algorithms.stepwise import Stepwise
from smvgen.arrays import Codes, Floats
from smvgen.errors import InputError
from smvgen.geometry.blas import blas_threads, one_blas_thread, side_by_side
from smvgen.geometry.blocks import cached_blocks
from smvgen.progress import tell

# With fewer features, a block is done before a thread has started.
THREADED_FEATURES = 64
UPDATES = ("bezdek", "tutorial")
# Below this share of an object's squared length, a distance by dot products has lost its digits.
CANCELLED = 1e-6


class FuzzyCMeans(Stepwise):
    """Gives each object a degree of membership in every cluster.

    Parameters
    ----------
    n_clusters : int
    m : float above 1
        Fuzziness. Memberships are proportional to distance ** (-2 / (m - 1)).
    update : "bezdek" or "tutorial"
        Bezdek's centres are weighted by membership ** m, and the run stops when the Frobenius norm
        of the change in memberships is below `tol`. The tutorial's memberships are proportional to
        distance ** (-1 / (m - 1)), its centres are weighted by plain membership, and it stops when
        no centre moves as far as `tol`. It drifts toward the mean of the data.
    init : "k-means++", "random", centres (clusters, features) or memberships (objects, clusters)
    max_iter : int
    tol : float
    random_state : int, RandomState or None

    Attributes
    ----------
    memberships_ : (objects, clusters), with rows that sum to 1
    labels_ : (objects,), the cluster of the largest membership
    cluster_centers_ : (clusters, features)
    objective_ : the sum of membership ** m times squared distance, in the last iteration
    n_iter_, converged_
    """

    def __init__(
        self,
        n_clusters: int = 3,
        *,
        m: float = 2.0,
        update: str = "bezdek",
        init: Any = "k-means++",
        max_iter: int = 300,
        tol: float = 1e-3,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.m = m
        self.update = update
        self.init = init
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state

    def iterate(self, X: Any) -> Iterator[Codes]:
        k = checks.require_count("n_clusters", self.n_clusters)
        checks.require_count("max_iter", self.max_iter)
        checks.require_number("m", self.m, 1)
        checks.require_number("tol", self.tol, 0, inclusive=True)
        checks.require_option("update", self.update, UPDATES)
        X = validate_data(self, X, dtype=np.float64)
        checks.require_objects(len(X), k)
        threads = blas_threads() if X.shape[1] >= THREADED_FEATURES else 1
        with one_blas_thread():
            yield from self._iterations(X, k, threads)

    def _iterations(self, X: Floats, k: int, threads: int) -> Iterator[Codes]:
        mean = X.mean(axis=0)
        lifted = _lifted(X, mean)
        # A row for each cluster makes every sum over clusters run along memory.
        memberships, following = self._start(lifted, mean)
        labels = np.empty(len(X), np.int32)
        bezdek, blocks = self.update == "bezdek", cached_blocks(len(X), k)

        def update(block: slice) -> tuple[float, Floats]:
            """The squared change in the block's memberships, and its part of the next centres."""
            shares = self._shares(_squares(lifted[:, block], centres))
            difference = memberships[:, block] - shares
            memberships[:, block] = shares
            labels[block] = shares.argmax(axis=0)
            weights = shares**self.m if bezdek else shares
            return np.einsum("ij,ij->", difference, difference), weights @ lifted[:, block].T

        for iteration in range(1, self.max_iter + 1):
            tell(f"Fuzzy c-means: iteration {iteration}")
            centres = following
            changes, sums = zip(*side_by_side(update, blocks, threads), strict=True)
            change, following = sum(changes), _means(np.sum(sums, axis=0), centres)
            moved = change**0.5 if bezdek else np.linalg.norm(following - centres, axis=1).max()
            yield labels
            if moved < self.tol:
                break
        self.n_iter_, self.converged_ = iteration, bool(moved < self.tol)
        self.cluster_centers_ = (centres if bezdek else following) + mean
        self.memberships_, self.labels_ = memberships.T, labels
        self.objective_ = sum(
            float((memberships[:, block] ** self.m * _squares(lifted[:, block], centres)).sum())
            for block in blocks
        )

    def predict_proba(self, X: Any) -> Floats:
        """The memberships of any objects in the fitted clusters, (objects, clusters)."""
        check_is_fitted(self)
        X = validate_data(self, X, dtype=np.float64, reset=False)
        return self._shares(cdist(self.cluster_centers_, X, "sqeuclidean")).T

    def predict(self, X: Any) -> Codes:
        return np.asarray(self.predict_proba(X).argmax(axis=1), np.int32)

    def summary(self, **options: Any) -> MembershipSummary:
        """Overlapping clusters, and typical and ambiguous objects. Takes `summarise`'s options."""
        check_is_fitted(self)
        return summarise(self.memberships_, **options)

    def _start(self, lifted: Floats, mean: Floats) -> tuple[Floats, Floats]:
        """The memberships before the first iteration, if any, and its centres."""
        points, k = lifted[:-2].T, self.n_clusters
        none = np.zeros((k, len(points)))
        if isinstance(self.init, str):
            checks.require_option("init", self.init, ("k-means++", "random"))
            random = check_random_state(self.random_state)
            if self.init == "random":
                return none, points[random.choice(len(points), k, replace=False)]
            return none, kmeans_plusplus(points, k, random_state=random)[0]
        given = check_array(self.init, dtype=np.float64)
        if given.shape == (k, len(mean)):
            return none, given - mean
        if given.shape != (len(points), k) or given.min() < 0 or not given.any(axis=1).all():
            raise InputError(
                f"init has shape {given.shape}, but must be centres of shape {(k, len(mean))} or "
                f"memberships of shape {(len(points), k)}, none negative and no row all zeros."
            )
        shares = np.ascontiguousarray(given.T / given.sum(axis=1))
        weights = shares**self.m if self.update == "bezdek" else shares
        return shares, _means(weights @ lifted.T, np.zeros((k, len(mean))))

    def _shares(self, squares: Floats) -> Floats:
        """Memberships from squared distances, in place."""
        least = squares.min(axis=0)
        if not least.all():
            # An object that sits on centres shares its membership among them.
            on = least == 0
            squares[:, on] = np.where(squares[:, on] == 0, 1, np.inf)
            least[on] = 1
        # Ratios up to 1 cannot overflow, however near m is to 1.
        shares: Floats = np.divide(least, squares, out=squares)
        power = (1 if self.update == "bezdek" else 0.5) / (self.m - 1)
        if power != 1:
            shares **= power
        shares *= 1 / shares.sum(axis=0)
        return shares


def _lifted(X: Floats, mean: Floats) -> Floats:
    """A column an object: its centred features, 1 and its squared length.

    Then one matrix product gives the squared distances, and another the sums and their weights.
    """
    lifted = np.ones((len(mean) + 2, len(X)))
    np.subtract(X.T, mean[:, None], out=lifted[:-2])
    lifted[-1] = np.einsum("ij,ij->j", lifted[:-2], lifted[:-2])
    return lifted


def _squares(lifted: Floats, centres: Floats) -> Floats:
    """Squared distances, (clusters, objects)."""
    factors = np.column_stack([-2 * centres, (centres**2).sum(axis=1), np.ones(len(centres))])
    squares: Floats = factors @ lifted
    near = np.flatnonzero(squares.min(axis=0) <= CANCELLED * lifted[-1])
    if len(near):
        squares[:, near] = cdist(centres, lifted[:-2, near].T, "sqeuclidean")
    return squares


def _means(sums: Floats, centres: Floats) -> Floats:
    """A centre with no weight stays where it is."""
    masses = sums[:, -2:-1]
    means: Floats = np.divide(sums[:, :-2], masses, out=centres.copy(), where=masses > 0)
    return means
