import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.base import clone
from sklearn.cluster import (
    DBSCAN,
    HDBSCAN,
    AgglomerativeClustering,
    Birch,
    BisectingKMeans,
    KMeans,
    MiniBatchKMeans,
    SpectralClustering,
)
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture

from smvgen.algorithms import SOM, FuzzyCMeans
from smvgen.recorders import bisecting, record

pytestmark = pytest.mark.filterwarnings(
    "ignore::sklearn.exceptions.ConvergenceWarning", "ignore::FutureWarning"
)
X = make_blobs(240, centers=5, random_state=3)[0]
FOLLOWED = [
    KMeans(4, random_state=1),
    MiniBatchKMeans(4, batch_size=64, max_iter=6, random_state=1),
    BisectingKMeans(6, n_init=2, random_state=1),
    DBSCAN(0.7),
    Birch(n_clusters=4),
    Birch(n_clusters=None, threshold=1.5, branching_factor=3),
    Birch(n_clusters=KMeans(30, random_state=0), threshold=0.4),
]
OURS = [SOM(grid=(2, 3), random_state=1), FuzzyCMeans(4, random_state=1)]


@pytest.mark.parametrize("fitted", [False, True])
@pytest.mark.parametrize(
    ("estimator", "data"),
    [(estimator, X) for estimator in FOLLOWED + OURS]
    + [(estimator, sparse.csr_matrix(X, dtype="f4")) for estimator in FOLLOWED[:5]],
)
def test_a_run_ends_on_the_plain_fit(estimator, data, fitted):
    plain = clone(estimator).fit(data)
    trace = record(plain if fitted else estimator, data)
    assert not trace.origin.final_only
    assert len(trace) > 1
    assert trace.deal[-1]
    np.testing.assert_array_equal(trace.final_labels, plain.labels_)
    np.testing.assert_array_equal(trace.estimator.labels_, plain.labels_)


@pytest.mark.parametrize("estimator", FOLLOWED[:4])
def test_weights_are_used(estimator):
    weights = np.where(X[:, 0] > np.median(X[:, 0]), 9, 0.1)
    trace = record(estimator, X, sample_weight=weights)
    plain = clone(estimator).fit_predict(X, sample_weight=weights)
    assert not trace.origin.final_only
    np.testing.assert_array_equal(trace.final_labels, plain)
    assert (plain != clone(estimator).fit_predict(X)).any()


@pytest.mark.parametrize(
    "estimator",
    [
        AgglomerativeClustering(3),
        GaussianMixture(3, random_state=0),
        HDBSCAN(),
        SpectralClustering(3, gamma=0.1, random_state=0),
    ],
)
def test_other_clusterers_give_their_final_labels_and_the_reason(estimator):
    trace = record(estimator, X)
    np.testing.assert_array_equal(trace.labels, [clone(estimator).fit_predict(X)])
    assert type(estimator).__name__ in trace.origin.final_only


def test_dbscan_grows_the_largest_cluster_first_and_leaves_noise_to_the_end():
    trace = record(DBSCAN(1.5, min_samples=2), [[90], [30], [31], [0], [1], [10], [11], [12]])
    assert trace.labels.tolist() == [
        [-2, -2, -2, -2, -2, 2, 2, 2],
        [-2, -2, -2, 1, 1, 2, 2, 2],
        [-1, 0, 0, 1, 1, 2, 2, 2],
    ]
    assert trace.conv.all()
    assert trace.deal.tolist() == [False, False, True]


def test_dbscan_may_find_only_noise():
    assert record(DBSCAN(1e-3), X).labels.tolist() == [[-1] * len(X)]


@settings(max_examples=20)
@given(st.integers(0, 10**6), st.sampled_from(["dense", "sparse", "precomputed"]))
def test_dbscan_reveals_equal_clusters_alike_in_any_row_order(seed, form):
    random = np.random.default_rng(seed)
    points = random.random((40, 2))

    def turns(order):
        rows = points[order]
        data = {"dense": rows, "sparse": sparse.csr_array(rows), "precomputed": cdist(rows, rows)}
        metric = "precomputed" if form == "precomputed" else "euclidean"
        trace = record(DBSCAN(0.08, min_samples=1, metric=metric), data[form])
        return (trace.labels == -2).sum(axis=0)[np.argsort(order)]

    np.testing.assert_array_equal(turns(np.arange(40)), turns(random.permutation(40)))


def test_birch_labels_every_object_by_the_tree_so_far():
    trace = record(Birch(n_clusters=4), X)
    assert trace.growing
    assert trace.deal.tolist() == [False] * 9 + [True]
    for batch, labels in enumerate(trace.labels, 1):
        assert adjusted_rand_score(labels, Birch(n_clusters=4).fit(X[: 24 * batch]).predict(X)) == 1


@pytest.mark.parametrize("strategy", ["biggest_inertia", "largest_cluster"])
@pytest.mark.parametrize("unseen", [False, True])
def test_each_bisection_is_a_fit_with_fewer_clusters(strategy, unseen, monkeypatch):
    if unseen:
        monkeypatch.setattr(bisecting, "_watched", lambda job: (job.fit(), []))
    else:
        monkeypatch.delattr(bisecting, "aligned_history")
    estimator = BisectingKMeans(7, bisecting_strategy=strategy, n_init=3, random_state=0)
    trace = record(estimator, X)
    assert len(trace) == 6
    for k, labels in enumerate(trace.labels, 2):
        fewer = clone(estimator).set_params(n_clusters=k).fit_predict(X)
        assert adjusted_rand_score(labels, fewer) == 1
    for before, after in zip(trace.labels, trace.labels[1:], strict=False):
        (split,) = set(before[before != after])
        assert (before != after).sum() <= (after == split).sum()


def test_minibatch_has_an_iteration_an_epoch_and_knows_why_it_stopped():
    estimator = MiniBatchKMeans(4, batch_size=60, max_no_improvement=3, random_state=0)
    trace = record(estimator, X)
    assert trace.converged
    assert len(trace) == trace.estimator.n_iter_
    assert record(estimator.set_params(max_iter=len(trace)), X).converged
    assert not record(estimator.set_params(max_iter=len(trace) - 1), X).converged


@pytest.mark.parametrize("estimator", [Birch(compute_labels=False), FOLLOWED[1]])
def test_an_estimator_that_keeps_no_labels_is_asked_to_predict(estimator):
    trace = record(clone(estimator).set_params(compute_labels=False), X)
    assert not trace.origin.final_only
    np.testing.assert_array_equal(trace.final_labels, trace.estimator.predict(X))


def test_a_fuzzy_run_carries_its_memberships():
    trace = record(FuzzyCMeans(4, max_iter=3), X)
    assert (len(trace), trace.converged, trace.memberships.shape) == (3, False, (240, 4))
    np.testing.assert_array_equal(trace.memberships.argmax(axis=1), trace.final_labels)
