"""Stability on generated data whose answer is known."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.cluster import DBSCAN, HDBSCAN, AgglomerativeClustering, Birch, KMeans
from sklearn.datasets import make_blobs, make_circles, make_moons
from sklearn.metrics import pairwise_distances
from sklearn.mixture import GaussianMixture
from sklearn.neighbors import kneighbors_graph
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from smvgen import Louvain, Trace, record
from smvgen.stability import STABLE, resample

CENTRES = np.array([[0, 0], [12, 0], [0, 12]])
BLOBS, GROUPS = make_blobs(240, centers=CENTRES, random_state=0)
CLOUD = np.random.default_rng(0).normal(size=(300, 5))


def of_labels(labels, X, metric="euclidean"):
    return Trace.from_labels([labels], X, metric=metric)


@pytest.mark.parametrize(
    "estimator",
    [
        KMeans(3),
        KMeans(3, init=CENTRES),
        GaussianMixture(3, means_init=CENTRES),
        Birch(n_clusters=3),
        DBSCAN(eps=2.5, min_samples=50),
        HDBSCAN(copy=True),
        HDBSCAN(min_cluster_size=60, copy=True),
        AgglomerativeClustering(None, distance_threshold=80),
        AgglomerativeClustering(3, metric="manhattan", linkage="average"),
    ],
    ids=repr,
)
def test_separate_groups_come_back(estimator):
    found = resample(record(estimator, BLOBS))
    assert (found.names, found.stand_in) == ((0, 1, 2), "")
    assert found.stability.min() > 0.95


@pytest.mark.parametrize("estimator", [KMeans(4), KMeans(4, init=CLOUD[:4])], ids=["own", "given"])
def test_arbitrary_cuts_do_not(estimator):
    assert resample(record(estimator, CLOUD)).stability.max() < 0.6


def test_slices_of_a_long_cloud_are_reproducible():
    trace = record(KMeans(2), CLOUD * [6, 1, 1, 1, 1])
    assert resample(trace).stability.min() > 0.85
    assert resample(of_labels(trace.final_labels, trace.space.points)).stability.min() > 0.85


def test_only_the_cut_group_is_unstable():
    X = np.vstack([CLOUD, CLOUD[:60] / 3 + 20])
    trace = record(KMeans(4, n_init=3), X)
    stable = resample(trace).stability >= STABLE
    assert np.flatnonzero(stable).tolist() == [trace.final_labels[-1]]


def test_a_pipeline_is_refitted_on_what_its_last_step_sees():
    X = np.column_stack([GROUPS == 0, GROUPS == 0, 1e4 * CLOUD[:240, 0]]) + CLOUD[:240, 1:4] / 50
    trace = record(make_pipeline(StandardScaler(), KMeans(2, n_init=5)), X)
    assert resample(trace).stability.min() > 0.95


def test_distances_give_the_answer_of_their_features():
    estimator = AgglomerativeClustering(3, metric="precomputed", linkage="average")
    found = resample(record(estimator, pairwise_distances(BLOBS)))
    assert (found.stand_in, found.stability.tolist()) == ("", [1, 1, 1])


def test_a_connectivity_graph_stays_connected_in_a_sample():
    X, _ = make_circles(600, factor=0.4, noise=0.03, random_state=0)
    with pytest.warns(UserWarning, match="connected components"):
        trace = record(
            AgglomerativeClustering(2, connectivity=kneighbors_graph(X, 10), linkage="single"), X
        )
    found = resample(trace)
    assert not found.stand_in and found.stability.min() > 0.95


def test_sparse_rows_are_refitted():
    assert resample(record(KMeans(3), sparse.csr_array(BLOBS))).stability.min() > 0.95


@settings(max_examples=5, deadline=None, derandomize=True)
@given(st.integers(0, 1000), st.sampled_from(["euclidean", "cosine", "precomputed"]))
def test_row_order_and_cluster_names_do_not_matter(seed, metric):
    rng = np.random.default_rng(seed)
    X, order = rng.normal(size=(40, 3)), rng.permutation(40)
    labels = (X[:, 0] > 0).astype(int)

    def measured(labels, X):
        data = pairwise_distances(X) if metric == "precomputed" else X
        return resample(of_labels(labels, data, metric)).jaccard

    np.testing.assert_allclose(measured(labels, X), measured(1 - labels[order], X[order])[:, ::-1])


@pytest.mark.parametrize("estimator", [KMeans(3, random_state=0), DBSCAN(1.3, min_samples=9), None])
def test_counts_give_the_answer_of_the_raw_rows(estimator):
    X, counts = CLOUD[:80, :3], np.random.default_rng(1).integers(1, 5, 80)
    weighted = record(estimator or KMeans(3), X, sample_weight=counts)
    rows = np.random.default_rng(2).permutation(np.repeat(np.arange(80), counts))
    raw = of_labels(weighted.final_labels[rows], X[rows])
    if estimator:
        raw = replace(raw, estimator=estimator)
    else:
        weighted = replace(of_labels(weighted.final_labels, X), sample_weight=counts * 1.0)
    np.testing.assert_array_equal(resample(weighted).jaccard, resample(raw).jaccard)


def test_the_seed_decides_and_the_number_of_jobs_does_not():
    from joblib import parallel_config

    trace = record(KMeans(4), CLOUD)
    with parallel_config(backend="threading"):
        np.testing.assert_array_equal(resample(trace, n_jobs=2).jaccard, resample(trace).jaccard)
    assert not np.array_equal(resample(trace, seed=1).jaccard, resample(trace).jaccard)


def test_a_rare_cluster_is_in_every_bounded_sample():
    sizes = []

    class Counting(KMeans):
        def fit(self, X, y=None, sample_weight=None):
            sizes.append(len(X))
            return super().fit(X, y, sample_weight)

    X, groups = make_blobs(
        [100_000, 100_000, 15], centers=[[0, 0], [12, 0], [900, 0]], random_state=0
    )
    found = resample(replace(of_labels(groups, X), estimator=Counting(3)))
    assert found.stability.min() > 0.9 and not np.isnan(found.jaccard).any()
    assert max(sizes) < 11_000 and sum(sizes) < 2.1 * len(X)


@pytest.mark.parametrize(
    "data",
    [
        make_moons(300, noise=0.05, random_state=0),
        make_circles(400, factor=0.4, noise=0.04, random_state=0),
    ],
    ids=["moons", "rings"],
)
def test_the_stand_in_finds_curved_clusters_and_says_that_it_stood_in(data):
    found = resample(of_labels(data[1], data[0]))
    assert "stood in" in found.stand_in and found.stability.min() > 0.9


def test_the_stand_in_does_not_find_arbitrary_cuts():
    quadrants = (CLOUD[:, 0] > 0) + 2 * (CLOUD[:, 1] > 0)
    assert resample(of_labels(quadrants, CLOUD)).stability.max() < 0.6


def test_a_stored_run_is_refitted_from_its_parameters(tmp_path):
    trace = record(KMeans(4, n_init=2), CLOUD)
    trace.save(tmp_path / "run.npz")
    found = resample(Trace.load(tmp_path / "run.npz"))
    assert found.stand_in == ""
    np.testing.assert_array_equal(found.jaccard, resample(trace).jaccard)


class Fussy(ClusterMixin, BaseEstimator):
    def __init__(self, fewest=0):
        self.fewest = fewest

    def fit(self, X, y=None):
        if len(X) < self.fewest:
            raise RuntimeError("too few rows")
        self.labels_ = np.where(X[:, 0] > 6, "east", "west")
        return self


def test_failed_refits_are_left_out_and_counted():
    found = resample(record(Fussy(115), BLOBS))
    assert found.stand_in == "" and found.stability.tolist() == [1, 1]
    assert found.notes[0].startswith(f"{20 - len(found.jaccard)} of 20 refits failed")


def test_an_estimator_that_cannot_be_refitted_gets_the_stand_in():
    found = resample(record(Fussy(240), BLOBS))
    assert "Fussy could not be refitted (RuntimeError: too few rows)" in found.stand_in


@pytest.mark.parametrize("labels", [[0], [0, 1], [0, 0, 0], [0, -1, 1], [-1, -1], [0, 1, 2, 3]])
def test_the_smallest_inputs(labels):
    found = resample(of_labels(labels, BLOBS[: len(labels)]))
    assert len(found.stability) == len(set(labels) - {-1})
    assert ((found.stability > 0) & (found.stability <= 1)).all()


def test_a_neighbour_graph_is_thinned_with_the_data():
    # In a half-sample, 15 neighbours would reach across groups of 20.
    points, groups = make_blobs(240, 12, centers=12, random_state=0)
    trace = record(Louvain(0.3, random_state=0), points)
    assert len(set(trace.final_labels)) == len(set(groups))
    assert resample(trace).stability.mean() > STABLE
