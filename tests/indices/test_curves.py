"""Dunn and diam against brute force."""

import tracemalloc
from contextlib import contextmanager, nullcontext

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.datasets import load_iris

from smvgen.errors import InputError
from smvgen.geometry import Space, distances
from smvgen.geometry.coordinates import Coordinates
from smvgen.indices import (
    curves,
    diameter,
    dunn_score,
    index_curves,
    records,
    separation,
    shadows,
    touching,
)
from smvgen.traces import History

DATA = {
    "uniform": lambda rng, n, d: rng.random((n, d)),
    "blobs": lambda rng, n, d: (
        rng.normal(0, 30, (5, d))[rng.integers(5, size=n)] + rng.normal(size=(n, d))
    ),
    "duplicates": lambda rng, n, d: rng.normal(size=(7, d))[rng.integers(7, size=n)],
    "ties": lambda rng, n, d: rng.integers(1, 4, (n, d)),
    "one-hot": lambda rng, n, d: np.eye(4)[rng.integers(4, size=(n, d))].reshape(n, -1),
    "near ties": lambda rng, n, d: rng.integers(1, 4, (n, d)) + rng.normal(0, 1e-9, (n, d)),
    "float32": lambda rng, n, d: rng.normal(size=(n, d)).astype(np.float32),
    "far from the origin": lambda rng, n, d: 1e12 + rng.normal(size=(n, d)),
    "many scales": lambda rng, n, d: rng.normal(size=(n, d)) * 10.0 ** rng.integers(-9, 9, (n, 1)),
    "huge": lambda rng, n, d: rng.normal(size=(n, d)) * 1e130,
    "tiny": lambda rng, n, d: rng.normal(size=(n, d)) * 1e-130,
    "constant": lambda rng, n, d: np.ones((n, d)),
}


def nearest(X, centres):
    return cdist(X, centres).argmin(axis=1)


def lloyd(rng, X, k, iterations):
    labels = nearest(X, X[rng.integers(len(X), size=k)])
    for _ in range(iterations):
        yield labels
        labels = nearest(X, [X[labels == c].mean(axis=0) for c in np.unique(labels)])


def shuffling(rng, X, k, iterations):
    return rng.integers(-2, k, (iterations, len(X)))


def drifting(rng, X, k, iterations):
    labels = nearest(X, X[rng.integers(len(X), size=k)])
    for _ in range(3 * iterations):
        yield labels.copy()
        labels[rng.integers(len(X), size=2)] = rng.integers(-2, k, 2)


def growing(rng, X, k, iterations):
    *_, labels = lloyd(rng, X, k, iterations)
    labels[rng.random(len(X)) < 0.1] = -1
    return [np.where(labels <= c, labels, -2) for c in range(k)]


def splitting(rng, X, k, iterations):
    centres = X[rng.integers(len(X), size=k)]
    return [nearest(X, centres[: c + 1]) for c in range(k)]


RUNS = (lloyd, shuffling, drifting, growing, splitting)


def all_distances(X, metric):
    X = np.asarray(X, float)
    if metric == "cosine":
        # 1 - cos loses the digits of small distances; half the squared chord does not.
        X = X / abs(X).max(axis=1, keepdims=True)
        X /= np.linalg.norm(X, axis=1, keepdims=True)
        return cdist(X, X, "sqeuclidean") / 2
    return cdist(X, X, {"manhattan": "cityblock"}.get(metric, "euclidean"))


def brute_force(matrix, history):
    counted = history[-1] != -1
    matrix = matrix[np.ix_(counted, counted)]
    for labels in np.maximum(history[:, counted], -1):
        same = labels[:, None] == labels
        diam = matrix[same].max() if counted.any() else np.nan
        if same.all():
            yield np.nan, diam
        elif (gap := matrix[~same].min()) == 0:
            yield 0, diam
        else:
            yield (gap / diam if diam else np.inf), diam


@contextmanager
def as_if_large():
    """With tiny leaves and tiles, a hundred objects take every route that a million do."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(separation, "LEAF_SIDE", 9)
        patch.setattr(separation, "LEAF_PAIRS", 40)
        patch.setattr(separation, "STRIP_ROWS", 4)
        patch.setattr(separation, "PART_SIZE", 8)
        patch.setattr(separation, "MOST_PARTS", 6)
        patch.setattr(touching, "CROWD", 3)
        patch.setattr(touching, "FIRST_BATCH", 2)
        patch.setattr(diameter, "LEAF_SIDE", 6)
        patch.setattr(diameter, "BLOCK_SIDE", 30)
        patch.setattr(distances, "BLOCK_SIDE", 30)
        patch.setattr(distances, "TILE_PAIRS", 400)
        patch.setattr(diameter, "OUTERMOST", 2)
        patch.setattr(records, "FEW", 1)
        patch.setattr(records, "LONG_TRACKS", 4)
        patch.setattr(records, "SPANS_AT_ONCE", 200)
        patch.setattr(distances, "DIRECT_TILE_VALUES", 0)
        yield


def assert_exact(X, history, metric, given_as=None):
    history = np.array(list(history), np.int32)
    matrix = all_distances(X, metric)
    data = matrix if metric == "precomputed" else X if given_as is None else given_as
    found = curves(Space.of(data, metric), History.of_codes(history))
    dunn, diam = np.transpose(list(brute_force(matrix, history)))
    np.testing.assert_allclose(found.diam, diam, rtol=1e-12)
    np.testing.assert_allclose(found.dunn, dunn, rtol=1e-12)


@st.composite
def runs(draw, kinds=tuple(DATA), dimensions=(1, 2, 3, 8, 40)):
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    n = draw(st.sampled_from([90, 140, 40, 13, 3, 2, 1]))
    X = DATA[draw(st.sampled_from(kinds))](rng, n, draw(st.sampled_from(dimensions)))
    run = draw(st.sampled_from(RUNS))
    return X, list(run(rng, X, draw(st.sampled_from([4, 2, 9, 30, 1])), draw(st.integers(1, 7))))


@pytest.mark.parametrize("size", [nullcontext, as_if_large])
@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "precomputed"])
@given(run=runs())
def test_curves_equal_brute_force(run, metric, size):
    with size():
        assert_exact(*run, metric)


@settings(max_examples=60)
@given(run=runs())
def test_the_search_by_cells_equals_brute_force(run):
    with as_if_large(), pytest.MonkeyPatch.context() as patch:
        patch.setattr(separation._Search, "among", lambda *_: False)
        patch.setattr(separation, "FEWEST_DIMENSIONS", 1)
        patch.setattr(distances, "blas_threads", lambda: 3)
        patch.setattr(distances, "THREAD_WORK", 200)
        patch.setattr(separation, "MOST_PAIRS_LEFT", 2)
        assert_exact(*run, "euclidean")


@pytest.mark.parametrize("share", [0.3, 0.8])
@settings(max_examples=60)
@given(run=runs())
def test_the_search_by_shadows_equals_brute_force(share, run):
    with as_if_large(), pytest.MonkeyPatch.context() as patch:
        patch.setattr(separation, "SHADOWS_FROM_PAIRS", 0)
        patch.setattr(shadows, "FEWEST_FEATURES", 1)
        patch.setattr(shadows, "FEWEST_AXES", 1)
        patch.setattr(shadows, "VARIANCE_KEPT", share)
        patch.setattr(shadows, "MOST_AXES_KEPT", 1)
        patch.setattr(shadows, "DIRECT_COST", 1)
        assert_exact(*run, "euclidean")


def test_shadows_keep_every_close_pair_and_few_others():
    rng = np.random.default_rng(0)
    X = 1e6 + rng.normal(size=(600, 128)) / np.arange(1, 129) ** 0.8
    first, second = np.arange(300), np.arange(300, 600)
    apart = cdist(X[first], X[second])
    reach = np.sort(apart, axis=None)[20]
    a, b = shadows.Shadows.of(Coordinates(X, 2)).near(first, second, reach)
    assert (apart[a, b - 300] <= reach).sum() == 21
    assert len(a) < apart.size / 50
    assert shadows.Shadows.of(Coordinates(rng.normal(size=(600, 128)), 2)) is None


def test_sparse_products_on_several_threads_equal_brute_force(monkeypatch):
    monkeypatch.setattr(distances, "blas_threads", lambda: 3)
    rng = np.random.default_rng(0)
    X = rng.random((150, 900)) * (rng.random((150, 900)) < 1 / np.arange(1, 901))
    with as_if_large():
        assert_exact(X, lloyd(rng, X, 4, 3), "euclidean", sparse.csr_array(X))


@pytest.mark.parametrize("size", [nullcontext, as_if_large])
@given(run=runs(("uniform", "blobs", "duplicates", "float32", "huge", "tiny"), (1, 8, 40)))
def test_cosine_curves_equal_brute_force(run, size):
    with size():
        assert_exact(*run, "cosine")


@pytest.mark.parametrize("size", [nullcontext, as_if_large])
@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "cosine"])
@settings(max_examples=8)
@given(
    run=runs(("blobs", "duplicates", "float32", "one-hot"), (8, 40)),
    columns=st.sampled_from([2000, 40]),
)
def test_sparse_curves_equal_brute_force(run, columns, metric, size):
    X, history = run
    X = np.pad(X * (np.median(X, axis=1, keepdims=True) <= X), [(0, 0), (columns, 0)])
    with size():
        assert_exact(X, history, metric, sparse.csr_matrix(X))


@pytest.mark.parametrize("run", RUNS)
@pytest.mark.parametrize(
    ("kind", "d"), [("uniform", 2), ("uniform", 30), ("blobs", 16), ("ties", 9), ("many scales", 3)]
)
def test_larger_runs_equal_brute_force(kind, d, run):
    rng = np.random.default_rng(d)
    X = DATA[kind](rng, 2200, d)
    assert_exact(X, run(rng, X, 4, 3), "euclidean")


@given(run=runs(("near ties", "ties", "uniform")), metric=st.sampled_from(["l2", "l1"]))
def test_a_partition_that_returns_has_the_very_same_values(run, metric):
    X, history = run
    last = history[-1]
    renamed = np.where(last < 0, last, last.max() - last)
    run = History.of_codes(np.array([last, *history, history[0], renamed], np.int32))
    with as_if_large():
        for curve in curves(Space.of(X / 7, metric), run):
            np.testing.assert_array_equal(curve[[0, 0, 1]], curve[[-1, -3, -2]])


def test_the_classic_value_on_iris():
    X = load_iris().data
    labels = KMeans(3, n_init=10, random_state=0).fit_predict(X)
    assert dunn_score(X, labels) == pytest.approx(0.0988074, abs=1e-7)


@pytest.mark.parametrize("names", [(0, 1), (70, 3), ("b", "a"), (2.0, 5.0)])
def test_labels_in_any_spelling(names):
    X, (a, b) = [[0], [1], [2], [10], [12]], names
    dunn, diam = index_curves(X, [[a, a, b, b, b], [b, b, b, a, a]])
    assert (dunn.tolist(), diam.tolist()) == ([0.1, 4], [10, 2])
    assert dunn_score(X, [b, b, b, a, a]) == 4


@pytest.mark.parametrize(
    ("X", "labels", "dunn", "diam"),
    [
        ([0, 1, 5], [0, 0, 0], np.nan, 5),
        ([0, 1, 5], [0, 1, 2], np.inf, 0),
        ([0, 0, 5], [0, 1, 2], 0, 0),
        ([0, 1, 5], [-1, -1, -1], np.nan, np.nan),
        ([0, 1, 2, 5], [0, 0, -1, 1], 4, 1),
        ([0, 1, 2, 5], [0, 0, -2, -2], 1 / 3, 3),
    ],
)
def test_edge_values(X, labels, dunn, diam):
    np.testing.assert_equal(tuple(index_curves(np.c_[X], [labels])), ([dunn], [diam]))


@given(run=runs(("uniform", "ties")))
def test_every_form_of_history_gives_the_same_curves(run):
    X, history = run
    expected = curves(Space.of(X), History.of_codes(history))
    gapped = np.where(np.array(history) < 0, history, np.array(history) * 10**9)
    for form in (history, np.array(history, np.int8), iter(history), gapped, gapped.astype(str)):
        np.testing.assert_allclose(index_curves(X, form), expected, rtol=1e-12)


@pytest.mark.parametrize(
    "history",
    [[], np.zeros((2, 2), int), np.zeros((0, 3), int), np.arange(3), [np.arange(3), np.arange(2)]],
)
def test_a_history_of_the_wrong_shape_is_refused(history):
    with pytest.raises(InputError, match="history"):
        index_curves([[0], [1], [2]], history)


def test_labels_of_the_wrong_length_are_refused():
    with pytest.raises(InputError, match="2 labels"):
        dunn_score([[0], [1], [2]], [0, 1])


def test_memory_stays_far_below_a_distance_matrix():
    rng = np.random.default_rng(0)
    X = rng.random((12_000, 30))
    history = np.array(list(lloyd(rng, X, 2, 3)))
    tracemalloc.start()
    try:
        index_curves(X, history)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < len(X) ** 2 * 8 / 20
