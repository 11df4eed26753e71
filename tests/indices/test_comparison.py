"""The comparison indices against scikit-learn, SciPy and sums done by hand."""

from math import isnan, log, sqrt

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse, stats
from sklearn import metrics
from sklearn.preprocessing import normalize

from smvgen.errors import InputError
from smvgen.geometry import Space
from smvgen.indices import THRESHOLDS, comparison, external_indices, internal_indices

seeds = st.integers(0, 2**32)


def codes(values):
    return np.array(values, np.int32)


def test_external_indices_by_hand():
    # Clusters {a, a, b} and {b, b, c}: of 15 pairs, 6 share a cluster, 4 a class and 2 both.
    found = external_indices(list("aabbbc"), codes([0, 0, 0, 1, 1, 1]))
    assert found == pytest.approx(
        {
            "purity": 4 / 6,
            "entropy": -(2 / 3 * log(2 / 3) + 1 / 3 * log(1 / 3)) / log(3),
            "rand": (2 + 7) / 15,
            "jaccard": 2 / 8,
            "adjusted_rand": (2 - 24 / 15) / (5 - 24 / 15),
        }
    )


@given(seed=seeds, k=st.integers(1, 9), classes=st.integers(2, 9))
def test_external_indices_equal_scikit_learn_with_noise_as_a_cluster(seed, k, classes):
    rng = np.random.default_rng(seed)
    truth, labels = rng.integers(-1, classes, 60), codes(rng.integers(-2, k, 60))
    table = metrics.cluster.contingency_matrix(truth, labels)
    (_, wrongly_joined), (wrongly_parted, joined) = metrics.pair_confusion_matrix(truth, labels)
    assert external_indices(truth, labels) == pytest.approx(
        {
            "purity": table.max(axis=0).sum() / 60,
            "entropy": stats.entropy(table, base=len(table)) @ table.sum(axis=0) / 60,
            "rand": metrics.rand_score(truth, labels),
            "jaccard": joined / (joined + wrongly_joined + wrongly_parted),
            "adjusted_rand": metrics.adjusted_rand_score(truth, labels),
        }
    )


@pytest.mark.parametrize("labels", [[0], [0, 0, 0], [0, 1, 2], np.arange(300_000) % 2])
def test_a_perfect_match_scores_perfectly(labels):
    perfect = {"purity": 1, "entropy": 0, "rand": 1, "jaccard": 1, "adjusted_rand": 1}
    assert external_indices(labels, codes(labels)) == perfect


def test_truth_of_the_wrong_length_is_refused():
    with pytest.raises(InputError, match="2 true classes for 3 objects"):
        external_indices(["a", "b"], codes([0, 0, 1]))


def test_thresholds_are_strict_and_have_directions():
    passes = {
        name: [threshold.passes(value) for value in (0.2, 0.25, 0.7, 0.8, 0.9, np.nan)]
        for name, threshold in THRESHOLDS.items()
    }
    assert passes == {
        "purity": [False, False, False, False, True, False],
        "entropy": [True, False, False, False, False, False],
        "rand": [False, False, False, True, True, False],
        "jaccard": [False, False, False, True, True, False],
    }


def test_internal_indices_by_hand_without_noise():
    space = Space.of([[0, 0], [2, 0], [10, 0], [10, 4], [99, 99]])
    assert internal_indices(space, codes([0, 0, 3, 3, -1])) == pytest.approx(
        {"davies_bouldin": (1 + 2) / sqrt(9**2 + 2**2), "rmsstd": sqrt((2 + 8) / (2 * 2))}
    )


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@given(seed=seeds, k=st.integers(2, 12), metric=st.sampled_from(["euclidean", "cosine"]))
def test_internal_indices_equal_scikit_learn(seed, k, metric, form):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(50, 6)) * (rng.random((50, 6)) < [1, 1, 0.5, 0.5, 0.5, 0])
    labels = codes(np.arange(50) % k)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(comparison, "BLOCK_VALUES", 30)
        found = internal_indices(Space.of(form(X), metric), labels)
    X = normalize(X) if metric == "cosine" else X
    squares = sum(X[labels == c].var(axis=0).sum() * (labels == c).sum() for c in range(k))
    assert found["davies_bouldin"] == pytest.approx(metrics.davies_bouldin_score(X, labels))
    assert found["rmsstd"] == pytest.approx(sqrt(squares / (6 * (50 - k))))


def test_internal_indices_keep_their_digits_far_from_the_origin():
    X, labels = np.random.default_rng(0).integers(50, size=(90, 3)), codes(np.arange(90) % 7)
    near, far = (internal_indices(Space.of(X + shift), labels) for shift in (0, 1e14))
    assert far == pytest.approx(near, rel=1e-12)


@pytest.mark.parametrize(
    ("metric", "labels", "undefined"),
    [
        ("precomputed", [0, 0, 1], {"davies_bouldin", "rmsstd"}),
        ("euclidean", [-1, -1, -1], {"davies_bouldin", "rmsstd"}),
        ("euclidean", [0, 0, -1], {"davies_bouldin"}),
        ("euclidean", [0, 1, 2], {"rmsstd"}),
    ],
)
def test_undefined_internal_indices_are_nan(metric, labels, undefined):
    found = internal_indices(Space.of(1 - np.eye(3), metric), codes(labels))
    assert {name for name, value in found.items() if isnan(value)} == undefined


def test_clusters_with_one_centre_are_infinitely_bad():
    found = internal_indices(Space.of([[-1], [1], [-2], [2]]), codes([0, 0, 1, 1]))
    assert found["davies_bouldin"] == np.inf
