import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from sklearn.base import clone
from sklearn.cluster import KMeans, _kmeans
from threadpoolctl import threadpool_info, threadpool_limits

from smvgen.recorders import record, watching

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
def one_thread():
    """On more than two, scikit-learn's own fits differ from each other in the last digit."""
    with threadpool_limits(1, "openmp"):
        yield


def refitted(estimator, X, weights=None):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(watching, "import_module", lambda _: None)
        return record(estimator, X, sample_weight=weights)


@given(runs())
def test_every_iteration_is_that_of_a_fit_cut_short(run):
    estimator, X, weights = run
    trace = record(estimator, X, sample_weight=weights)
    plain = clone(estimator).fit(X, sample_weight=weights)
    assert not trace.origin.final_only
    assert not trace.origin.notes
    assert len(trace) in (plain.n_iter_, plain.n_iter_ + 1)
    np.testing.assert_array_equal(trace.final_labels, plain.labels_)
    np.testing.assert_array_equal(trace.estimator.cluster_centers_, plain.cluster_centers_)
    for updates, labels in enumerate(trace.labels[1:], 1):
        short = clone(estimator).set_params(max_iter=updates, tol=0).fit(X, sample_weight=weights)
        np.testing.assert_array_equal(labels, short.labels_)


@settings(max_examples=25)
@given(runs())
def test_refitting_finds_the_watched_run_from_its_second_assignment(run):
    estimator, X, weights = run
    estimator.set_params(n_init=3 if isinstance(estimator.init, str) else 1)
    watched, rebuilt = record(estimator, X, sample_weight=weights), refitted(*run)
    assert "cut short" in rebuilt.origin.notes[0]
    assert rebuilt.converged == watched.converged
    later = watched.labels[1:]
    np.testing.assert_array_equal(rebuilt.labels[: len(later)], later)
    np.testing.assert_array_equal(rebuilt.final_labels, watched.final_labels)


def test_a_fit_that_calls_other_names_is_refitted(monkeypatch):
    original = _kmeans._kmeans_single_lloyd
    monkeypatch.setattr(_kmeans, "_kmeans_single_lloyd", lambda *a, **k: original(*a, **k))
    trace = record(KMeans(4, random_state=0), np.random.default_rng(0).random((99, 2)))
    assert "cut short" in trace.origin.notes[0]
    assert len(trace) > 1


def test_scikit_learn_is_untouched_during_a_fit_and_after_it():
    before, pools, seen = dict(vars(_kmeans)), threadpool_info(), []

    def init(X, k, random_state):
        seen.append(vars(_kmeans) == before)
        return X[:k]

    X = np.random.default_rng(0).random((99, 2))
    record(KMeans(4, init=init, n_init=1), X)
    assert seen == [True]
    assert (vars(_kmeans), threadpool_info()) == (before, pools)
    fitted = pickle.loads(pickle.dumps(record(KMeans(4, random_state=0), X).estimator))
    assert vars(fitted).keys() == vars(KMeans(4).fit(X)).keys()


def test_recordings_and_plain_fits_in_other_threads_do_not_mix():
    X = np.random.default_rng(0).random((250, 3))

    def work(seed):
        estimator = KMeans(6, n_init=3, random_state=seed)
        return record(estimator, X).labels if seed % 2 else estimator.fit_predict(X)

    with ThreadPoolExecutor(4) as pool:
        for seed, labels in enumerate(list(pool.map(work, range(24)))):
            np.testing.assert_array_equal(labels, work(seed))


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


def test_many_threads_in_float32_still_give_a_run():
    code = """
import sys, numpy as np
from sklearn.cluster import KMeans
from smvgen.recorders import record
for seed in range(6):
    X = np.random.default_rng(seed).integers(0, 30, (8000, 2)).astype("f4") / 10
    trace = record(KMeans(9, random_state=seed), X)
    assert not trace.origin.final_only and (trace.final_labels == trace.estimator.labels_).all()
assert not {"smvgen.algorithms.som", "smvgen.algorithms.preclustering"} & set(sys.modules)
"""
    environment = os.environ | {"OMP_NUM_THREADS": "5", "OMP_WAIT_POLICY": "passive"}
    subprocess.run([sys.executable, "-c", code], check=True, env=environment)
