import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score

from smvgen.algorithms import Louvain
from smvgen.geometry import Space, cells
from smvgen.geometry.communities import communities

X, TRUTH = make_blobs(600, 10, centers=6, random_state=0)


def modularity(graph, labels, resolution):
    degrees = graph.sum(axis=1)
    surplus = graph - resolution * np.outer(degrees, degrees) / degrees.sum()
    return surplus[labels[:, None] == labels].sum() / degrees.sum()


@settings(max_examples=25, deadline=None)
@given(st.integers(0, 10**6), st.sampled_from([0.5, 1, 2]))
def test_communities_are_connected_and_as_modular_as_planted_ones(seed, resolution):
    random = np.random.default_rng(seed)
    planted = random.integers(0, 5, 150)
    links = np.triu(random.random((150, 150)) < np.where(planted[:, None] == planted, 0.4, 0.02), 1)
    graph = (links | links.T).astype(float)
    found = communities(sparse.csr_array(graph), resolution, random)
    assert modularity(graph, found, resolution) >= modularity(graph, planted, resolution) - 0.02
    assert connected_components(graph * (found[:, None] == found))[0] == found.max() + 1
    assert (np.diff(np.bincount(found)) <= 0).all()


@pytest.mark.parametrize(
    ("data", "metric"),
    [(sparse.csr_array(X), "euclidean"), (X, "cosine"), (cdist(X, X), "precomputed")],
)
def test_clear_groups_are_found_in_any_form(data, metric):
    labels = Louvain(metric=metric, random_state=0).fit_predict(data)
    assert adjusted_rand_score(TRUTH, labels) == 1


def test_resolution_divides_and_a_seed_repeats():
    first, again = (Louvain(8, random_state=3).fit(X) for _ in range(2))
    assert first.n_clusters_ > 6
    np.testing.assert_array_equal(first.labels_, again.labels_)


def test_cells_find_nearly_all_true_neighbours(monkeypatch):
    monkeypatch.setattr(cells, "EXACT_UP_TO", 0)
    near = cells.close_neighbours(Space.of(X), 10, np.random.default_rng(0))
    exact = cdist(X, X).argsort(axis=1)[:, :11]
    assert np.mean([len({*a} & {*b}) for a, b in zip(near, exact, strict=True)]) > 10.5


def test_a_pile_of_copies_is_one_cluster():
    labels = Louvain(random_state=0).fit_predict(np.repeat(np.eye(3), 200, axis=0))
    assert adjusted_rand_score(np.repeat(range(3), 200), labels) == 1
