import math

import numpy as np
import pytest
from scipy.spatial.distance import pdist
from scipy.stats import rice
from sklearn.datasets import make_circles
from sklearn.metrics import adjusted_rand_score

from benchmarks.algorithms import STRAYS, gaussian_clusters, with_strays
from smvgen.algorithms import PreClustering, mosorov

PAPER_RULES = ["mosorov", "modified"]


def two_groups(sizes, gap, sigma, seed, features=2):
    X = np.random.default_rng(seed).normal(0, sigma, (sum(sizes), features))
    X[sizes[0] :, 0] += gap * sigma
    return X


@pytest.mark.parametrize("rule", [*PAPER_RULES, "valley"])
@pytest.mark.parametrize(
    ("sizes", "gap", "clusters"),
    [((59, 0), 0, 1), ((39, 7), 20, 2), ((20, 20), 10, 2), ((27, 32), 0, 1), ((20, 20), 2, 1)],
    ids=["A", "B", "C", "D", "C too close"],
)
def test_the_papers_cases(rule, sizes, gap, clusters):
    for sigma in range(1, 9):
        fitted = PreClustering(rule).fit(two_groups(sizes, gap, sigma, seed=sigma))
        assert (fitted.n_clusters_, fitted.has_structure_) == (clusters, clusters > 1)


def test_the_published_rule_uses_the_mean_pairwise_distances():
    X = two_groups((39, 7), 20, 1, seed=0)
    d1, d2, d12 = PreClustering("mosorov").fit(X).distances_
    assert sorted([d1, d2]) == pytest.approx(sorted([pdist(X[:39]).mean(), pdist(X[39:]).mean()]))
    assert d12 == pytest.approx(pdist(X).mean())


@pytest.mark.parametrize("features", [2, 10])
@pytest.mark.parametrize(("sizes", "gap"), [((780, 140), 8), ((400, 400), 5), ((400, 400), 0)])
def test_the_modified_distances_match_a_simulation(sizes, gap, features):
    first, second = np.split(two_groups(sizes, gap, 3, 0, features), sizes[:1])
    measured = mosorov.measured(first, second, None)
    assert mosorov.modelled(first, second) == pytest.approx(measured, rel=0.02)


@pytest.mark.parametrize("gap", [0, 1, 6, 30])
def test_in_the_plane_the_distance_across_is_a_rice_mean(gap):
    assert mosorov.gaussian_distance(gap, 1, 2) == pytest.approx(rice(gap).mean())


def test_the_papers_coefficient_and_the_limits():
    assert mosorov.gaussian_distance(0, 2, 2) == pytest.approx(math.sqrt(math.pi))
    assert mosorov.gaussian_distance(5, 0, 2) == 5
    below, above = (mosorov.gaussian_distance(math.sqrt(950 + e), 1, 50) for e in (-1e-6, 1e-6))
    assert below == pytest.approx(above, rel=1e-5)


def test_the_default_sees_what_the_published_rule_cannot():
    X = two_groups((100, 100), 8, 1, seed=0, features=50)
    assert [PreClustering(rule).fit(X).n_clusters_ for rule in ("mosorov", "valley")] == [1, 2]


@pytest.mark.parametrize("strays", STRAYS)
@pytest.mark.parametrize(("k", "features"), [(2, 2), (7, 10), (20, 2), (20, 50)])
def test_gaussian_clusters_are_counted_and_labelled(k, features, strays):
    random = np.random.default_rng(k + features)
    X, truth = gaussian_clusters(random, np.full(k, 60), features, "packed")
    fitted = PreClustering().fit(with_strays(random, X, strays))
    assert fitted.n_clusters_ == k
    assert adjusted_rand_score(truth, fitted.labels_[: len(X)]) > 0.98
    assert f"{k} groups" in fitted.reason_


@pytest.mark.parametrize("features", [1, 2, 50])
@pytest.mark.parametrize("cloud", ["normal", "uniform", "exponential", "ratings"])
def test_one_cloud_has_no_structure(cloud, features):
    random = np.random.default_rng(features)
    shape = (600, features)
    X = random.integers(1, 11, shape) if cloud == "ratings" else getattr(random, cloud)(size=shape)
    assert not PreClustering().fit(with_strays(random, X, "none")).has_structure_


def test_rounded_clusters_and_repeated_points_are_counted():
    X, _ = gaussian_clusters(np.random.default_rng(0), np.full(3, 500), 2, "packed")
    assert PreClustering().fit(X.round()).n_clusters_ == 3
    assert PreClustering().fit(np.repeat([[0, 0], [1, 1], [3, 3]], 30, axis=0)).n_clusters_ == 3


def test_it_sees_the_gap_that_the_structure_check_sees():
    X, rings = make_circles(600, noise=0.04, factor=0.5, random_state=0)
    fitted = PreClustering().fit(X)
    assert adjusted_rand_score(rings, fitted.labels_) == 1
    assert (fitted.predict(X) == fitted.labels_).all()


def test_small_wide_clusters_are_not_strays():
    random = np.random.default_rng(0)
    X = np.r_[random.normal(0, 1, (3_000, 2)), random.normal(60, 4, (80, 2))]
    assert PreClustering().fit(X).n_clusters_ == 2


def test_a_sample_stands_for_large_data():
    X = two_groups((15_000, 5_000), 8, 1, seed=0)
    fitted = PreClustering(max_samples=1_000).fit(X)
    assert np.bincount(fitted.labels_) == pytest.approx([15_000, 5_000], abs=5)
    assert PreClustering("mosorov").fit(X).distances_.d1 == pytest.approx(math.pi**0.5, rel=0.03)


def test_a_few_marks_place_the_objects_that_were_not_sampled():
    sizes = np.array([6_000, 5_000, 200])
    X, truth = gaussian_clusters(np.random.default_rng(0), sizes, 8, "packed")
    found = PreClustering().fit(X.astype(np.float32))
    assert (found.labels_ == truth).mean() > 0.995
    assert (found.predict(X) == truth).mean() > 0.995
    assert len(found._marks) < 1_200
