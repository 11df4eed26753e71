import json
from dataclasses import asdict

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.spatial.distance import cdist
from scipy.stats import ortho_group
from sklearn.cluster import KMeans
from sklearn.datasets import load_iris, make_blobs

from smvgen.geometry import Space
from smvgen.geometry.graph import Graph
from smvgen.structure import RULES, assess

pytestmark = pytest.mark.filterwarnings("error")
IRIS = load_iris().data
seeds = st.integers(0, 2**32 - 1)


def judge(points, labels, metric="euclidean"):
    labels = np.asarray(labels, dtype=np.int32)
    return assess(Space.of(points, metric), labels, [f"c{i}" for i in range(labels.max() + 2)])


@settings(max_examples=120, deadline=None, derandomize=True, database=None)
@given(
    seeds,
    st.sampled_from([1, 2, 3, 5, 12, 40, 130]),
    st.sampled_from([1, 2, 7, 40, 300]),
    st.sampled_from(["normal", "equal", "tied", "far", "outlier", "tiny", "huge", "piles"]),
    st.sampled_from([1, 2, 5, 1000]),
    st.sampled_from([0, 0, 0.3, 1]),
    st.sampled_from(["euclidean", "manhattan", "cosine", "precomputed", "sparse"]),
)
def test_any_input_gives_plain_finite_evidence(seed, n, dimensions, kind, k, noise, metric):
    random = np.random.default_rng(seed)
    labels = random.integers(0, k, n)
    points = random.normal(size=(n, dimensions))
    points = {
        "normal": points,
        "equal": np.full_like(points, 0.1),
        "tied": points.round() + 9,
        "far": points + 1e8,
        "outlier": points * np.where(np.arange(n) == 0, 1e30, 1)[:, None],
        "tiny": points * 1e-120,
        "huge": points * 1e120,
        "piles": points[labels % n],
    }[kind]
    labels[random.random(n) < noise] = random.choice([-1, -2])
    if metric == "precomputed":
        points = cdist(points, points)
    if metric == "sparse":
        points, metric = sparse.csr_array(points), "euclidean"
    evidence = judge(points, labels, metric)
    json.dumps(
        [evidence.trust, *map(asdict, evidence.findings + evidence.clusters)], allow_nan=False
    )
    assert set(evidence.propositions) == {rule.proposition for rule in RULES}
    assert not (evidence.weak and any(evidence.propositions.values()))
    assert sum(cluster.size for cluster in evidence.clusters) == (labels >= 0).sum()
    scores = evidence.suspicion.scores
    assert scores.shape == (n,)
    for value in (evidence.trust, *scores, *(cluster.trust for cluster in evidence.clusters)):
        assert 0 <= value <= 1
    assert len(evidence.findings) <= 14


@pytest.mark.parametrize("k", [2, 3, 6])
def test_turning_scaling_and_moving_the_data_change_nothing(k):
    points = make_blobs(300, 4, centers=3, cluster_std=3, random_state=0)[0]
    labels = KMeans(k, random_state=0).fit_predict(points)
    before = judge(points, labels)
    after = judge(points @ ortho_group.rvs(4, random_state=0) * 1000 + 77, labels)
    assert after.propositions == before.propositions
    assert after.trust == pytest.approx(before.trust, abs=0.1)


@pytest.mark.parametrize("size", [150, 40_000])
def test_row_order_and_cluster_numbers_change_nothing(size):
    points = make_blobs(size, centers=3, cluster_std=2, random_state=0)[0].round(1)
    labels = KMeans(4, random_state=0).fit_predict(points)
    order = np.random.default_rng(0).permutation(size)
    before, after = judge(points, labels), judge(points[order], 3 - labels[order])
    assert after.trust == pytest.approx(before.trust)
    assert [c.kind for c in after.clusters] == [c.kind for c in before.clusters][::-1]


@pytest.mark.parametrize("decimals", [0, 6])
def test_rows_with_their_counts_are_judged_as_the_raw_rows(decimals):
    points = make_blobs(600, centers=3, random_state=1)[0].round(decimals)
    points = points[np.random.default_rng(0).integers(600, size=3000)]
    labels = KMeans(3, random_state=0).fit_predict(points)
    distinct, first, counts = np.unique(points, axis=0, return_index=True, return_counts=True)
    counted = assess(Space.of(distinct), labels[first], range(3), weights=counts.astype(float))
    assert counted.trust == judge(points, labels).trust > 0.7


@pytest.mark.parametrize("dimensions", [4, 400])
def test_every_form_of_the_data_gives_the_same_verdict(dimensions):
    classes = np.repeat([0, 1, 2], 60)
    points = np.random.default_rng(0).normal(size=(180, dimensions))
    points += 8 * (np.arange(dimensions) % 3 == classes[:, None])
    forms = [(points, metric) for metric in ("euclidean", "manhattan", "cosine")]
    forms += [(sparse.csr_array(points), metric) for metric in ("euclidean", "cosine")]
    forms += [(cdist(points, points, name), "precomputed") for name in ("euclidean", "cityblock")]
    for data, metric in forms:
        assert not judge(data, classes, metric).findings
        assert judge(data, classes // 2, metric).propositions["shouldSplit"]


def test_runs_on_one_space_do_not_affect_each_other():
    space, labels = Space.of(IRIS), KMeans(6, random_state=0).fit_predict(IRIS)
    assess(space, labels % 2, [0, 1])
    assert assess(space, labels, range(6)).trust == judge(IRIS, labels).trust


@pytest.mark.parametrize("dimensions", [2, 20])
def test_neighbours_match_a_full_distance_matrix(dimensions):
    points = np.random.default_rng(0).normal(size=(700, dimensions))
    distances, graph = cdist(points, points), Graph.of(points)
    assert (graph.near[:, :5] == distances.argsort()[:, 1:6]).all()
    assert abs(graph.weights - graph.weights.T).max() == 0
