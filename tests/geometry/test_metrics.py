import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.spatial import distance
from sklearn.metrics import pairwise, pairwise_distances
from sklearn.neighbors import VALID_METRICS

from smvgen import Trace, index_curves
from smvgen.errors import InputError
from smvgen.geometry import Space, space
from smvgen.geometry.metrics import NAMES, Metric
from smvgen.geometry.reading import space_of

W = [3, 0.5, 1, 2, 0.25, 1, 1, 4, 1, 2]
BOOLEAN = ("dice", "jaccard", "rogerstanimoto", "russellrao", "sokalsneath", "yule")
CASES = [
    *((name, {}) for name in NAMES if name not in ("gower", "prototypes", "precomputed")),
    *(("minkowski", {"p": p, **w}) for p in (0.5, 1, 2, 3) for w in ({}, {"w": W})),
    *((name, {"w": W}) for name in ("cosine", "hamming", "canberra", "sqeuclidean")),
    ("seuclidean", {"V": W}),
    ("mahalanobis", {"VI": np.diag(W) + 0.1}),
]


def sample(name, random):
    X = random.random((60, 10)) * (random.random((60, 10)) < 0.7) + np.eye(10)[0]
    if name == "haversine":
        return random.uniform(-1.5, 1.5, (60, 2))
    if name == "hamming":
        return random.integers(0, random.integers(2, 4), (60, 10)).astype(float)
    if name == "nan_euclidean":
        X[X == 0] = np.nan
    return X


def reference(X, name, options):
    if name in ("haversine", "nan_euclidean"):
        return pairwise_distances(X, metric=name)
    name = {"manhattan": "cityblock"}.get(name, name)
    return distance.squareform(distance.pdist(X != 0 if name in BOOLEAN else X, name, **options))


def indices_of(matrix, labels):
    same = labels[:, None] == labels
    return matrix[~same].min() / matrix[same].max(), matrix[same].max()


def test_every_name_of_scikit_learn_is_known():
    named = {*pairwise._VALID_METRICS, *VALID_METRICS["brute"], *VALID_METRICS["ball_tree"]}
    for name in named - {"pyfunc", "kulsinski"}:
        assert Metric.of(name).name in NAMES


@pytest.mark.parametrize(("name", "options"), CASES)
@settings(max_examples=3, deadline=None)
@given(st.integers(0, 10**6), st.booleans())
def test_blocks_parts_and_indices_agree_with_the_library(name, options, seed, is_sparse):
    random = np.random.default_rng(seed)
    X, history = sample(name, random), random.integers(0, 3, (2, 60))
    wanted, metric = reference(X, name, options), Metric.of(name, options)
    data = sparse.csr_array(X) if is_sparse and name != "nan_euclidean" else X
    whole = Space.of(data, metric)
    rows, inner = random.choice(60, 20, replace=False), np.arange(20)
    for found in (
        whole.between(rows, rows),
        whole.part(rows).between(inner, inner),
        Space.restored(data[rows], whole.distance.as_json()).between(inner, inner),
    ):
        np.testing.assert_allclose(found, wanted[np.ix_(rows, rows)], atol=1e-7)
    expected = np.transpose([indices_of(wanted, labels) for labels in history])
    np.testing.assert_allclose(index_curves(data, history, metric=metric), expected, 1e-9, 1e-12)


def test_euclidean_blocks_keep_their_digits_far_from_the_origin():
    X = np.random.default_rng(0).random((30, 20)) + 1e9
    found = Space.of(X).between(np.arange(10), np.arange(30))
    np.testing.assert_allclose(found, distance.cdist(X[:10], X), atol=1e-9)


MIXED = {"age": [20, 30, 60, 40], "car": ["a", "b", "c", "a"], "zone": [1, 1, 2, 3]}
GOWER = np.array([0, 0.25 + 1 + 0, 1 + 1 + 1, 0.5 + 0 + 1]) / 3


@pytest.mark.parametrize(
    ("data", "metric"),
    [
        (pd.DataFrame(MIXED), "gower(categorical=[2])"),
        (pd.DataFrame(MIXED).astype({"zone": "category"}), "gower"),
        (pl.DataFrame(MIXED), "gower(categorical=2)"),
        (pd.DataFrame(MIXED).to_numpy(), "gower(categorical=[2])"),
        (np.c_[MIXED["age"], [0, 1, 2, 0], MIXED["zone"]], "gower(categorical=[1, 2])"),
    ],
)
def test_gower_is_the_mean_over_columns_in_any_form(data, metric):
    _, found = space_of(data, metric)
    matrix = found.between(np.arange(4), np.arange(4))
    np.testing.assert_allclose(matrix[0], GOWER)
    labels = np.array([0, 0, 1, 0])
    curves = index_curves(data, [labels], metric=metric)
    np.testing.assert_allclose(np.ravel(curves), indices_of(matrix, labels))


def root_of_sum(a, b):
    return np.sqrt(abs(a - b).sum())


@pytest.mark.parametrize("kept", [0, 100])
def test_a_function_is_stored_as_its_distances(kept, monkeypatch, tmp_path):
    monkeypatch.setattr(space, "KEPT_UP_TO", kept)
    X, labels = np.random.default_rng(0).random((25, 3)), np.arange(25) % 2
    wanted = distance.cdist(X, X, root_of_sum)
    curves = index_curves(X, [labels], metric=root_of_sum)
    np.testing.assert_allclose(np.ravel(curves), indices_of(wanted, labels))
    Trace.from_labels([labels], X, metric=root_of_sum).save(tmp_path / "run.npz")
    loaded = Trace.load(tmp_path / "run.npz").space
    assert loaded.metric == "function root_of_sum"
    np.testing.assert_allclose(loaded.part([3, 4]).between([0], [1]), wanted[3, 4])
    with pytest.raises(InputError, match="code is not stored"):
        loaded.distance.between(X, X)


def test_rounding_in_a_matrix_is_no_error():
    matrix = np.array([[-1e-16, 1, -2e-16], [1 + 2e-16, 1e-16, 1], [0, 1, 0]])
    assert Space.of(matrix, "precomputed").points.min() == 0
    assert matrix[0, 0] < 0


@pytest.mark.parametrize(
    ("data", "metric", "cause"),
    [
        ([[52.5, 13.4]], "haversine", r"degrees=True"),
        ([[152.5, 13.4]], "haversine(degrees=True)", "latitude and then"),
        ([[1, 1, 1]], "haversine", "two features"),
        ([[1, 2], [3, 3]], "correlation", "Row 1 is constant"),
        ([[1, -2]], "jensenshannon", "proportions"),
        ([[1, 2]], "minkowski(q=3)", "no option q"),
        ([[1, 2]], "minkowski(p=0)", "above 0"),
        ([[1, 2]], "minkowski(3)", "write it as"),
        ([[1, 2]], "minkowski(p=open('x'))", "write it as"),
        ([[1, 2]], "euclidean(w=[1])", "shape"),
        ([[1, 2]], "euclidean(w=[1, -1])", "negative"),
        ([[1, 2]], "gower(categorical=[2])", "from 0 to 1"),
        ([[1, 2], [2, 0]], np.dot, "not similarities"),
        ([[1, 2], [2, 0]], lambda a, b: a[0] - b[0], "gave -1"),
        ([[1, 2], [2, 0]], lambda a, b: a[5], "IndexError"),
    ],
)
def test_what_cannot_be_measured_is_refused(data, metric, cause):
    with pytest.raises(InputError, match=cause):
        Space.of(data, metric)
