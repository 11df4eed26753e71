import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from sklearn.base import clone
from sklearn.cluster import KMeans

from smvgen.recorders import kmeans, lloyd, record, shortcut

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def awkward(kind, n, features, random):
    return {
        "normal": lambda: random.normal(size=(n, features)),
        "ties": lambda: random.integers(0, 5, (n, features)),
        "repeats": lambda: random.normal(size=(6, features))[random.integers(0, 6, n)],
        "far": lambda: random.random((n, features)) + 1e4,
    }[kind]()


@st.composite
def runs(draw):
    seed = draw(st.integers(0, 10**6))
    random = np.random.default_rng(seed)
    n, features = draw(st.sampled_from([20, 150, 700])), draw(st.sampled_from([1, 2, 5, 9]))
    kind = draw(st.sampled_from(["normal", "ties", "repeats", "far"]))
    X = awkward(kind, n, features, random).astype(draw(st.sampled_from(["f4", "f8"])))
    k = draw(st.integers(2, 8))
    # Centres far from the data leave clusters empty.
    init = draw(st.sampled_from(["k-means++", "random", random.normal(0, 4, (k, features))]))
    estimator = KMeans(
        k,
        init=init,
        n_init=1,
        max_iter=draw(st.sampled_from([1, 3, 12])),
        tol=draw(st.sampled_from([0, 1e-4, 0.02])),
        algorithm=draw(st.sampled_from(["lloyd", "elkan"])),
        random_state=seed,
    )
    X = sparse.csr_matrix(X) if kind != "far" and draw(st.booleans()) else X
    return estimator, X, random.random(n) if draw(st.booleans()) else None


@pytest.fixture(autouse=True, scope="module")
def two_threads():
    """On more, scikit-learn's own fits differ from each other in the last digit."""
    with lloyd.openmp().limit(limits=min(2, lloyd.thread_count())):
        yield


def recorded_without(follower, estimator, X, weights=None):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(kmeans, follower, lambda *_: None)
        return record(estimator, X, sample_weight=weights)


@given(runs())
def test_every_iteration_is_that_of_a_fit_cut_short(run):
    estimator, X, weights = run
    trace = recorded_without("_refitted", estimator, X, weights)
    plain = clone(estimator).fit(X, sample_weight=weights)
    assert not trace.origin.final_only
    assert len(trace) in (plain.n_iter_, plain.n_iter_ + 1)
    np.testing.assert_array_equal(trace.final_labels, plain.labels_)
    np.testing.assert_array_equal(trace.estimator.cluster_centers_, plain.cluster_centers_)
    for updates, labels in enumerate(trace.labels[1:], 1):
        short = clone(estimator).set_params(max_iter=updates, tol=0).fit(X, sample_weight=weights)
        np.testing.assert_array_equal(labels, short.labels_)


@settings(max_examples=25)
@given(runs())
def test_refitting_finds_the_same_run_as_the_replay(run):
    replayed, refitted = recorded_without("_refitted", *run), recorded_without("_replayed", *run)
    np.testing.assert_array_equal(refitted.labels, replayed.labels)
    assert refitted.converged == replayed.converged


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("kind", ["normal", "ties", "repeats", "far"])
def test_the_shortcut_changes_no_label(kind, dtype, monkeypatch):
    X = awkward(kind, 20_000, 2, np.random.default_rng(1)).astype(dtype)
    estimator = KMeans(12, init="random", n_init=1, max_iter=25, tol=0, random_state=0)
    expected = record(estimator, X).labels
    monkeypatch.setattr(shortcut, "FEWEST_DISTANCES", 0)
    np.testing.assert_array_equal(recorded_without("_refitted", estimator, X).labels, expected)


def test_the_run_goes_from_the_seeds_to_a_confirming_repeat():
    X = [[0], [1], [2], [10], [11]]
    trace = record(KMeans(2, init=[[0], [1]]), X)
    assert trace.labels.tolist() == [[0, 1, 1, 1, 1], [0, 0, 0, 1, 1], [0, 0, 0, 1, 1]]
    assert trace.converged


@pytest.mark.parametrize(("max_iter", "converged"), [(1, False), (2, False), (3, True)])
def test_the_iteration_limit_is_not_convergence(max_iter, converged):
    estimator = KMeans(2, init=[[0], [1]], max_iter=max_iter)
    assert record(estimator, [[0], [1], [2], [10], [11]]).converged == converged


@pytest.mark.parametrize("seed", range(5))
def test_the_winner_of_several_starts_is_recorded(seed):
    drawn = []

    def init(X, k, random_state):
        drawn.append(random_state.choice(len(X), k, replace=False, p=np.full(len(X), 1 / len(X))))
        return X[drawn[-1]]

    X = np.random.default_rng(seed).random((200, 2))
    KMeans(7, init=init, n_init=6, random_state=seed).fit(X)
    winner = min(drawn, key=lambda rows: KMeans(7, init=X[rows]).fit(X).inertia_)
    trace = record(KMeans(7, init="random", n_init=6, random_state=seed), X)
    np.testing.assert_array_equal(trace.labels, record(KMeans(7, init=X[winner]), X).labels)


def test_an_init_with_its_own_randomness_is_asked_once_a_start():
    own, drawn = np.random.default_rng(0), []

    def init(X, k, random_state):
        drawn.append(own.choice(len(X), k, replace=False))
        return X[drawn[-1]]

    X = np.random.default_rng(1).random((100, 2))
    trace = record(KMeans(4, init=init, n_init=1), X)
    (rows,) = drawn
    np.testing.assert_array_equal(trace.labels, record(KMeans(4, init=X[rows]), X).labels)
    assert trace.estimator.init is init


def test_many_threads_in_float32_still_give_a_run_and_a_small_job_loads_no_numba():
    code = """
import sys, numpy as np
from sklearn.cluster import KMeans
from smvgen.recorders import record
for seed in range(6):
    X = np.random.default_rng(seed).integers(0, 30, (8000, 2)).astype("f4") / 10
    trace = record(KMeans(9, random_state=seed), X)
    assert not trace.origin.final_only and (trace.final_labels == trace.estimator.labels_).all()
assert not {"numba", "smvgen.algorithms.som", "smvgen.algorithms.valleys"} & set(sys.modules)
"""
    environment = os.environ | {"OMP_NUM_THREADS": "5", "OMP_WAIT_POLICY": "passive"}
    subprocess.run([sys.executable, "-c", code], check=True, env=environment)
