import pickle

import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics import pairwise_distances

from smvgen.errors import InputError
from smvgen.geometry import Space


@pytest.mark.parametrize(
    ("data", "metric", "message"),
    [
        ([[1, 2], [3, np.nan], [np.nan, 1]], "euclidean", "NaN in row 1, column 1"),
        ([[1, 2], [-np.inf, 0]], "euclidean", "-inf in row 1, column 0"),
        ([[1, None]], "euclidean", "row 0, column 1"),
        (np.ma.masked_equal([[1, 2], [3, 9]], 9), "euclidean", "NaN in row 1, column 1"),
        (sparse.csr_array([[0, 0, 0], [1, 0, np.nan]]), "euclidean", "NaN in row 1, column 2"),
        ([], "euclidean", "empty"),
        (np.empty((3, 0)), "euclidean", "empty"),
        ([1, 2, 3], "euclidean", r"reshape\(-1, 1\)"),
        (np.ones((2, 2, 2)), "euclidean", r"not \(2, 2, 2\)"),
        (None, "euclidean", "shape"),
        ([[1, "two\nlines"]], "euclidean", "'two.*' in row 0, column 1"),
        ([[1, 2j]], "euclidean", "real numbers"),
        (np.array([[1, 2j]], object), "euclidean", "2j in row 0, column 1"),
        (sparse.csr_array([[1, 2j]]), "euclidean", "real numbers"),
        (np.array([["2020-01-01"]], "datetime64[D]"), "euclidean", "real numbers"),
        ([[1, 2], [3]], "euclidean", "differ in length"),
        ([[1], [-1e200]], "euclidean", "row 1, column 0.*too large"),
        ([[0], [1e-200]], "euclidean", "too small"),
        ([[1, 1], [0, 0]], "cosine", "Row 1 is all zeros"),
        (sparse.csr_array(([1, 0], ([0, 1], [0, 0]))), "cosine", "Row 1 is all zeros"),
        (np.zeros((2, 3)), "precomputed", "square"),
        ([[0, 1], [2, 0]], "precomputed", r"not symmetric: \[0, 1\] is 1"),
        (np.eye(600, k=-590), "precomputed", r"not symmetric: \[0, 590\] is 0"),
        ([[0, -1], [-1, 0]], "precomputed", "negative.*row 0, column 1"),
        ([[1, 0.2], [0.2, 1]], "precomputed", "not similarities"),
        ([[0, np.inf], [np.inf, 0]], "precomputed", "inf in row 0, column 1"),
        (sparse.csr_array(1 - np.eye(2)), "precomputed", "sparse"),
        ([[1]], "haming", "did you mean hamming"),
        ([[1]], [], "Unknown metric"),
    ],
)
def test_bad_data_is_refused_in_one_line(data, metric, message):
    with pytest.raises(InputError, match=message) as refusal:
        Space.of(data, metric)
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize(
    ("alias", "metric"), [("l1", "manhattan"), ("cityblock", "manhattan"), ("l2", "euclidean")]
)
def test_aliases(alias, metric):
    assert Space.of([[1]], alias).metric == metric


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_later_edits_do_not_reach_the_features(form):
    data = form([[1.0, 2.0]])
    space = Space.of(data)
    data[0, 0] = 7
    assert space.points[0, 0] == 1


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_scikit_learns_distance_matrices_are_taken_without_a_copy(metric, dtype):
    X = np.random.default_rng(0).normal(50, size=(200, 9)).astype(dtype)
    matrix = pairwise_distances(X, metric=metric)
    assert Space.of(matrix, "precomputed").points is matrix


def test_shared_work_is_done_once_and_not_pickled():
    space = Space.of([[1, 2], [3, 4]], "l1")
    first = space.shared("key", lambda: lambda: "cannot be pickled")
    assert space.shared("key", list) is first
    copy = pickle.loads(pickle.dumps(space))
    assert (copy.metric, copy.points.tolist()) == ("manhattan", [[1, 2], [3, 4]])
    assert copy.shared("key", list) == []
