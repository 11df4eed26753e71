import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from skfuzzy import cmeans

from smvgen.algorithms import FuzzyCMeans
from smvgen.algorithms.memberships import summarise

SERIES = np.array([1, 2, 3, 4, 6, 8, 9, 10, 11.0])[:, None]


def tutorial(**options):
    return FuzzyCMeans(2, update="tutorial", init=[[2.55], [7.55]], tol=0.1, **options).fit(SERIES)


@given(st.integers(0, 10**6), st.integers(2, 6), st.integers(1, 9), st.sampled_from([1.3, 2, 3]))
def test_the_default_agrees_with_scikit_fuzzy(seed, k, features, m):
    random = np.random.default_rng(seed)
    X, start = random.normal(size=(80, features)), random.dirichlet(np.ones(k), 80)
    centres, memberships, _, _, objectives, iterations, _ = cmeans(
        X.T, k, m, 1e-3, 60, init=start.T
    )
    ours = FuzzyCMeans(k, m=m, init=start, max_iter=60).fit(X)
    assert ours.n_iter_ == iterations
    np.testing.assert_allclose(ours.cluster_centers_, centres, atol=1e-7)
    np.testing.assert_allclose(ours.memberships_, memberships.T, atol=1e-7)
    np.testing.assert_allclose(ours.predict_proba(X), ours.memberships_, atol=1e-7)
    assert ours.objective_ <= objectives[-1] * (1 + 1e-9)


def test_the_tutorials_table_1():
    expected = [0.81, 0.91, 0.91, 0.71, 0.31, 0.08, 0.18, 0.25, 0.29]
    np.testing.assert_allclose(tutorial(max_iter=1).memberships_[:, 0], expected, atol=0.005)


def test_the_tutorials_table_2():
    fitted = tutorial()
    assert (fitted.n_iter_, fitted.converged_) == (9, True)
    np.testing.assert_allclose(fitted.cluster_centers_.ravel(), [5.25, 6.75], atol=0.005)
    expected = [0.58, 0.61, 0.64, 0.71, 0.50, 0.29, 0.36, 0.40, 0.42]
    np.testing.assert_allclose(fitted.memberships_[:, 0], expected, atol=0.01)


@pytest.mark.parametrize(
    ("threshold", "table"),
    [(0.4, [{0, 1, 2, 3, 4, 7, 8}, {0, 1, 4, 5, 6, 7, 8}]), (0.6, [{1, 2, 3}, {5, 6, 7}])],
)
def test_the_tutorials_table_3_but_for_cells_on_the_threshold(threshold, table):
    fitted = tutorial()
    for cluster, rows in enumerate(fitted.summary(threshold=threshold).clusters):
        differing = sorted(set(rows) ^ table[cluster])
        assert (abs(fitted.memberships_[differing, cluster] - threshold) < 0.01).all()


@pytest.mark.parametrize("update", ["bezdek", "tutorial"])
def test_an_object_on_centres_shares_its_membership_among_them(update):
    X = np.array([[0.1, 0.7], [5.3, 1.1], [9.0, 2.0], [1.0, 1.0]])
    fitted = FuzzyCMeans(3, update=update, init=X[[0, 0, 1]], max_iter=1).fit(X)
    assert fitted.memberships_[:2].tolist() == [[0.5, 0.5, 0], [0, 0, 1]]


@pytest.mark.parametrize("m", [1.001, 2])
def test_the_origin_and_the_scale_do_not_matter(m):
    X = np.random.default_rng(0).normal(size=(30_000, 2))
    near, far = (FuzzyCMeans(m=m, init=Y[:3], max_iter=5).fit(Y) for Y in (X, X * 1e-3 + 1e4))
    np.testing.assert_allclose(far.memberships_, near.memberships_, atol=1e-4)
    np.testing.assert_allclose(near.memberships_.sum(axis=1), 1)


def test_the_summary():
    memberships = [[0.8, 0.1, 0.1], [0.42, 0.48, 0.1], [0.9, 0.1, 0], [0.34, 0.33, 0.33]]
    summary = summarise(np.array(memberships), typical=2)
    assert [rows.tolist() for rows in summary.clusters] == [[0, 1, 2], [1], []]
    assert [rows.tolist() for rows in summary.typical] == [[2, 0], [1], []]
    assert (summary.shared.tolist(), summary.unclaimed.tolist()) == ([1], [3])
    assert summary.ambiguous.tolist() == [3, 1]
    assert not len(summarise(np.ones((3, 1))).ambiguous)


def test_threads_change_no_digit(monkeypatch):
    X = np.random.default_rng(0).normal(size=(3_000, 64))
    fits = []
    for threads in (1, 3):
        monkeypatch.setattr("smvgen.algorithms.fuzzy.blas_threads", lambda count=threads: count)
        fits.append(FuzzyCMeans(60, m=1.05, max_iter=4, random_state=0).fit(X).memberships_)
    assert np.array_equal(*fits)
