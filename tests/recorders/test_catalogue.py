import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from smvgen.errors import InputError
from smvgen.recorders import ALGORITHMS, build_estimator, defaults, record, takes_k

TRUTH = np.repeat(np.arange(4), 60)


def blobs(features):
    centres = np.pad([[0, 0], [12, 0], [0, 12], [12, 12]], ((0, 0), (0, features - 2)))
    return centres[TRUTH] + np.random.default_rng(0).normal(size=(len(TRUTH), features))


@pytest.mark.parametrize(("features", "scale"), [(2, 1e-4), (60, 1e5)])
@pytest.mark.parametrize("name", ALGORITHMS)
def test_the_defaults_find_clear_clusters_at_any_scale(name, features, scale):
    X = blobs(features) * scale
    estimator, notes = build_estimator(name, X, None, 0, {})
    assert adjusted_rand_score(TRUTH, record(estimator, X).final_labels) > 0.85
    assert any("k = 4 was chosen by pre-clustering" in note for note in notes) == takes_k(name)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("X", [np.eye(2), np.repeat(np.eye(3), 20, axis=0)])
@pytest.mark.parametrize("name", ALGORITHMS)
def test_the_defaults_survive_tiny_and_repeated_data(name, X):
    estimator, _ = build_estimator(name, X, None, 0, {})
    assert len(record(estimator, X).final_labels) == len(X)


@pytest.mark.parametrize(("name", "setting"), [("dbscan", "eps"), ("birch", "threshold")])
def test_a_default_is_stated_exactly_and_a_setting_replaces_it(name, setting):
    k = 4 if takes_k(name) else None
    estimator, notes = build_estimator(name, blobs(2), k, 0, {})
    assert f"{setting} = {getattr(estimator, setting)}," in " ".join(notes)
    estimator, notes = build_estimator(name, blobs(2), k, 0, {setting: 3})
    assert getattr(estimator, setting) == 3
    assert setting not in " ".join(notes)


@pytest.mark.parametrize(
    ("name", "settings", "clusters"),
    [
        ("kmeans", {"n_clusters": 5}, 5),
        ("kmeans", {"init": [[0, 0], [9, 9]]}, 2),
        ("gmm", {"n_components": 2}, 2),
        ("som", {"grid": [1, 2]}, 2),
        ("agglomerative", {"distance_threshold": 30}, 4),
        ("agglomerative", {"metric": "manhattan"}, 4),
    ],
)
def test_settings_may_decide_the_number_of_clusters(name, settings, clusters):
    estimator, _ = build_estimator(name, blobs(2), None, 0, settings)
    assert len(set(record(estimator, blobs(2)).final_labels)) == clusters


@pytest.mark.filterwarnings("error")
def test_agglomerative_holds_no_matrix_of_many_objects(monkeypatch):
    monkeypatch.setattr(defaults, "ALL_PAIRS", 100)
    estimator, _ = build_estimator("agglomerative", blobs(2), 4, 0, {})
    assert estimator.connectivity is not None
    assert adjusted_rand_score(TRUTH, record(estimator, blobs(2)).final_labels) == 1


def test_birch_keeps_its_tree_small_on_many_objects(monkeypatch):
    monkeypatch.setattr(defaults, "MOST_SUBCLUSTERS", 200)
    monkeypatch.setattr(defaults, "SAMPLE", 500)
    X = np.random.default_rng(0).normal(size=(5_000, 8))
    estimator, _ = build_estimator("birch", X, 3, 0, {})
    assert 3 < len(estimator.fit(X).subcluster_centers_) < 400


def test_dbscan_makes_one_cluster_of_equal_objects():
    X = np.ones((9, 2))
    assert not record(build_estimator("dbscan", X, None, 0, {})[0], X).final_labels.any()


def test_dbscan_refuses_neighbourhoods_that_cannot_fit():
    with pytest.raises(InputError, match="memory"):
        build_estimator("dbscan", np.repeat(np.eye(2), 15_000, axis=0), None, 0, {})


@pytest.mark.parametrize(
    ("name", "k", "settings", "cause"),
    [
        ("means", 2, {}, "kmeans, minibatch"),
        ("kmeans", 2, {"tolerance": 1}, "max_iter"),
        ("kmeans", 2, {"n_clusters": 3}, "give one"),
        ("kmeans", 241, {}, "240 objects"),
        ("dbscan", 2, {}, "leave out k="),
        ("dbscan", None, {"min_samples": "many"}, "min_samples"),
        ("gmm", None, {"n_components": "many"}, "n_components"),
        ("som", None, {"n_clusters": 2.5}, "n_clusters"),
        ("fcm", 2, {"m": 1}, "above 1"),
    ],
)
def test_bad_choices_are_named(name, k, settings, cause):
    with pytest.raises(InputError, match=cause):
        record(build_estimator(name, blobs(2), k, 0, settings)[0], blobs(2))
