import json
import pickle
import subprocess
import sys
from dataclasses import asdict

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.spatial.distance import cdist
from scipy.stats import ortho_group
from sklearn.cluster import KMeans
from sklearn.datasets import load_iris
from sklearn.metrics import adjusted_rand_score

from smvgen.geometry import Space
from smvgen.geometry.neighbours import nearest, neighbours
from smvgen.structure import RULES, assess
from smvgen.structure.faults import Faults

pytestmark = pytest.mark.filterwarnings("error")
IRIS = load_iris().data
seeds = st.integers(0, 2**32 - 1)


def judge(points, labels, metric="euclidean"):
    labels = np.asarray(labels, dtype=np.int32)
    return assess(Space.of(points, metric), labels, [f"c{i}" for i in range(labels.max() + 2)])


@settings(max_examples=200, deadline=None, derandomize=True, database=None)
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
    json.dumps([evidence.score, *map(asdict, evidence.findings)], allow_nan=False)
    assert set(evidence.propositions) == {rule.proposition for rule in RULES}
    assert any(evidence.propositions.values()) == (evidence.agreement < 0.8)
    assert evidence.suspicion.shape == (n,)
    assert ((evidence.suspicion >= 0) & (evidence.suspicion <= 1)).all()
    assert all("cluster ." not in evidence.reason(position) for position in range(n))
    assert len(evidence.findings) <= 14


@pytest.mark.parametrize("k", [2, 3, 6])
@pytest.mark.parametrize("points", [IRIS, IRIS.round()], ids=["iris", "rounded"])
def test_turning_scaling_and_moving_the_data_change_nothing(points, k):
    labels = KMeans(k, random_state=0).fit_predict(points)
    before = judge(points, labels)
    after = judge(points @ ortho_group.rvs(4, random_state=0) * 1000 + 77, labels)
    assert after.findings == before.findings
    np.testing.assert_allclose(after.suspicion, before.suspicion, atol=1e-6)


@pytest.mark.parametrize("k", [3, 6])
def test_row_order_and_cluster_numbers_change_nothing(k):
    labels = KMeans(k, random_state=0).fit_predict(IRIS)
    order = np.random.default_rng(0).permutation(len(IRIS))
    before, after = judge(IRIS, labels), judge(IRIS[order], k - 1 - labels[order])
    assert after.score == pytest.approx(before.score)
    np.testing.assert_allclose(after.suspicion, before.suspicion[order], atol=1e-6)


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


def test_evidence_pickles_without_the_data():
    points = np.random.default_rng(0).normal(size=(500, 100))
    evidence = judge(points, points[:, 0] > 0)
    stored = pickle.dumps(evidence)
    assert len(stored) < points.nbytes / 20
    assert pickle.loads(stored).reason(7) == evidence.reason(7)


def test_runs_on_one_space_do_not_affect_each_other():
    space, labels = Space.of(IRIS), KMeans(6, random_state=0).fit_predict(IRIS)
    assess(space, labels % 2, [0, 1])
    assert assess(space, labels, range(6)).score == judge(IRIS, labels).score


@settings(max_examples=30, deadline=None, derandomize=True, database=None)
@given(seeds)
def test_faults_add_up_to_the_adjusted_rand_index(seed):
    random = np.random.default_rng(seed)
    groups = random.integers(0, 4, 3000)
    labels = np.where(random.random(3000) < random.random(), random.integers(-1, 6, 3000), groups)
    expected = adjusted_rand_score(labels, groups)
    assert Faults.between(labels, groups).agreement == pytest.approx(expected, abs=0.005)


@pytest.mark.parametrize("dimensions", [2, 20])
def test_neighbours_match_a_full_distance_matrix(dimensions):
    points = np.random.default_rng(0).normal(size=(700, dimensions))
    distances = cdist(points, points)
    near, lengths = neighbours(points, 5)
    assert (near == distances.argsort()[:, 1:6]).all()
    np.testing.assert_allclose(lengths, np.sort(distances)[:, 1:6])
    assert (nearest(points[:50], points) == distances[:, :50].argmin(axis=1)).all()


def test_a_small_job_does_not_import_numba():
    script = (
        "import sys, numpy; from smvgen.geometry import Space; from smvgen.structure import assess;"
        "assess(Space.of(numpy.eye(50)), numpy.arange(50) % 2, 'ab');"
        "sys.exit('numba' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
