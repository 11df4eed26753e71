"""A run is judged by the distance that it was made with, or refused."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist, chebyshev, pdist, squareform
from sklearn import config_context
from sklearn.base import BaseEstimator, ClusterMixin, clone
from sklearn.cluster import (
    DBSCAN,
    HDBSCAN,
    OPTICS,
    AffinityPropagation,
    AgglomerativeClustering,
    KMeans,
    MeanShift,
    SpectralClustering,
)
from sklearn.compose import make_column_transformer
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score
from sklearn.metrics.pairwise import cosine_distances
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from smvgen.errors import InputError, LimitError
from smvgen.geometry.reading import space_of
from smvgen.recorders import build_estimator, dbscan, defaults, record

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
X, TRUTH = make_blobs(90, 3, centers=[[9, 0, 0], [0, 9, 0], [0, 0, 9]], random_state=0)
ROWS = np.arange(len(X))
MIXED = pd.DataFrame({"size": X[:, 0], "kind": np.array(list("abc"))[TRUTH], "wide": X[:, 1] * 99})


class Foreign(ClusterMixin, BaseEstimator):
    def __init__(self, distance=None, inner=None):
        self.distance, self.inner = distance, inner

    def fit(self, X, y=None):
        self.labels_ = TRUTH
        return self


def matching_dissim(a, b): ...
def euclidean_dissim(a, b): ...


class Modes(ClusterMixin, BaseEstimator):
    """The interface of the kmodes package."""

    def __init__(self, cat_dissim=matching_dissim, num_dissim=None, gamma=None):
        self.cat_dissim, self.num_dissim, self.gamma = cat_dissim, num_dissim, gamma

    def fit(self, X, y=None, categorical=(0,)):
        self.labels_ = np.unique(X[:, categorical[0]], return_inverse=True)[1]
        self.gamma = self.gamma or 2.5
        return self


@pytest.mark.parametrize(
    ("estimator", "metric", "options"),
    [
        (SpectralClustering(3, affinity="cosine"), "cosine", {}),
        (SpectralClustering(3, affinity="laplacian"), "cityblock", {}),
        (DBSCAN(2, metric="minkowski", p=3), "minkowski", {"p": 3}),
        (DBSCAN(2, metric=chebyshev), "chebyshev", {}),
        (
            DBSCAN(2, metric=lambda a, b, by: by * abs(a - b).max(), metric_params={"by": 1}),
            "cheb",
            {},
        ),
        (DBSCAN(metric="seuclidean", metric_params={"V": np.ones(3)}), "euclidean", {}),
        (OPTICS(p=1), "cityblock", {}),
        (HDBSCAN(metric="braycurtis", copy=True), "braycurtis", {}),
        (AgglomerativeClustering(metric="correlation", linkage="average"), "correlation", {}),
        *(
            (AgglomerativeClustering(metric=function, linkage="average"), "mahalanobis", {})
            for function in (lambda X: squareform(pdist(X, "mahalanobis")), "mahalanobis")
        ),
        (AgglomerativeClustering(metric=cosine_distances, linkage="average"), "cosine", {}),
        (AgglomerativeClustering(metric=lambda a, b: max(abs(a - b)), linkage="single"), "ch", {}),
        (Foreign("canberra"), "canberra", {}),
    ],
)
def test_the_space_measures_as_the_estimator_does(estimator, metric, options):
    data = abs(X)
    wanted = squareform(pdist(data, metric, **options))
    np.testing.assert_allclose(record(estimator, data).space.between(ROWS, ROWS), wanted, atol=1e-9)


@pytest.mark.parametrize(
    "estimator",
    [
        SpectralClustering(3, affinity="poly", degree=2),
        Foreign("dtw"),
        Foreign(inner=make_pipeline(StandardScaler(), KMeans(3))),
        Foreign(inner=DBSCAN(metric="cosine")),
        Modes(cat_dissim=cdist),
    ],
)
def test_an_unknown_distance_is_refused_until_one_is_named(estimator):
    with pytest.raises(InputError, match=r"metric=|Unknown metric"):
        record(estimator, abs(X))
    assert record(estimator, abs(X), metric="cosine").space.metric == "cosine"


def test_an_assumed_distance_is_said():
    assert "Euclidean was used" in record(Foreign(), X).origin.notes[0]
    assert not record(Foreign(), X, metric="euclidean").origin.notes


def test_a_matrix_is_never_read_as_features():
    with pytest.raises(InputError, match="precomputed"):
        record(DBSCAN(metric="precomputed"), cdist(X, X), metric="euclidean")


def test_rounding_below_zero_does_not_stop_the_fit():
    trace = record(DBSCAN(3, metric="precomputed"), cdist(X, X) - 1e-16 * np.eye(len(X)))
    assert adjusted_rand_score(TRUTH, trace.final_labels) == 1


@pytest.mark.parametrize("form", [np.array, pd.DataFrame])
def test_modes_are_judged_by_the_share_of_columns_that_differ(form):
    codes = np.random.default_rng(0).integers(0, 3, (len(X), 4))
    for data in (codes, np.array(list("xyz"))[codes]):
        space = record(Modes(), form(data)).space
        assert space.metric == "hamming"
        np.testing.assert_allclose(space.between(ROWS, ROWS), cdist(codes, codes, "hamming"))


@pytest.mark.parametrize("data", [MIXED, MIXED.to_numpy(), MIXED.assign(kind=TRUTH)])
def test_prototypes_get_their_fit_parameters_and_are_judged_by_their_cost(data):
    estimator = Modes(num_dissim=euclidean_dissim)
    trace = record(estimator, data, fit_params={"categorical": [1]})
    numbers = MIXED[["size", "wide"]]
    cost = cdist(numbers, numbers, "sqeuclidean") + 2.5 * (TRUTH[:, None] != TRUTH)
    np.testing.assert_allclose(trace.space.between(ROWS, ROWS) ** 2, cost)
    np.testing.assert_array_equal(trace.final_labels, TRUTH)
    with pytest.raises(InputError, match="fit_params"):
        record(estimator, data)


@pytest.mark.parametrize("metric", ["gower", "hamming", "mahalanobis", "minkowski(p=3)"])
@pytest.mark.parametrize("name", ["agglomerative", "dbscan", "hdbscan", "louvain"])
def test_named_algorithms_cluster_by_any_metric(name, metric):
    data = {"gower": MIXED, "hamming": MIXED.assign(size=TRUTH // 2, wide=0)}.get(metric, X)
    k = 3 if name == "agglomerative" else None
    estimator, _ = build_estimator(name, data, k, 0, {"metric": metric})
    matrix = space_of(data, metric)[1].between(ROWS, ROWS)
    wanted = clone(estimator).set_params(metric="precomputed").fit_predict(matrix)
    trace = record(estimator, data)
    assert trace.space.metric == metric
    assert adjusted_rand_score(wanted, trace.final_labels) > 0.95


@pytest.mark.parametrize("fitted", [False, True])
@pytest.mark.parametrize("around", [False, True])
def test_a_search_is_judged_by_its_winner_where_that_clusters(around, fitted):
    data, kmeans = X * [1000, 1, 1], KMeans(random_state=0)
    if around:
        grid = {"kmeans__n_clusters": [2, 3]}
        estimator = GridSearchCV(make_pipeline(StandardScaler(), kmeans), grid, cv=2)
    else:
        estimator = make_pipeline(StandardScaler(), GridSearchCV(kmeans, {"n_clusters": [2, 3]}))
    plain = clone(estimator).fit(data)
    trace = record(plain if fitted else estimator, data)
    np.testing.assert_allclose(trace.space.points.std(axis=0), 1)
    np.testing.assert_array_equal(trace.final_labels, plain.predict(data))
    assert (trace.origin.algorithm, trace.origin.final_only) == ("KMeans", "")
    assert "n_clusters = 3" in trace.origin.notes[0]


@pytest.mark.parametrize("routing", [False, True])
def test_weights_reach_the_steps_that_ask_for_them(routing):
    weights = np.where(TRUTH == 0, 50.0, 1)
    with config_context(enable_metadata_routing=routing):
        steps = StandardScaler(), KMeans(5, random_state=0)
        if routing:
            steps = [step.set_fit_request(sample_weight=True) for step in steps]
        others = None if routing else {"standardscaler__sample_weight": weights}
        trace = record(make_pipeline(*steps), X, sample_weight=weights, fit_params=others)
    scaled = StandardScaler().fit(X, sample_weight=weights).transform(X)
    np.testing.assert_allclose(trace.space.points, scaled)
    wanted = KMeans(5, random_state=0).fit_predict(scaled, sample_weight=weights)
    np.testing.assert_array_equal(trace.final_labels, wanted)


@pytest.mark.parametrize("columns", [["size"], [0], [True, False, False]])
def test_columns_that_a_pipeline_drops_are_not_its_input(columns):
    pipeline = make_pipeline(make_column_transformer((StandardScaler(), columns)), KMeans(2))
    trace = record(pipeline, MIXED)
    assert [column.name for column in trace.source.preparation.inputs] == ["size"]
    assert trace.origin.steps == ("ColumnTransformer",)


@pytest.mark.parametrize("fitted", [False, True])
@pytest.mark.parametrize("kind", [AffinityPropagation, MeanShift])
def test_running_out_of_iterations_is_not_convergence(kind, fitted):
    for max_iter, converged in ((1, False), (200, True)):
        estimator = kind(max_iter=max_iter)
        assert record(estimator.fit(X) if fitted else estimator, X).converged == converged


def test_dbscan_refuses_an_eps_that_would_fill_the_memory(monkeypatch):
    monkeypatch.setattr(dbscan, "MOST_NEIGHBOURS", len(X) ** 2 // 2)
    assert record(DBSCAN(3), X).final_labels.max() == 2
    with pytest.raises(LimitError, match="eps below 12"):
        record(DBSCAN(99), X)


@pytest.mark.parametrize("name", ["hdbscan", "agglomerative"])
def test_a_matrix_of_too_many_objects_is_refused(name, monkeypatch):
    monkeypatch.setattr(defaults, "MATRIX_OBJECTS", 50)
    monkeypatch.setattr(defaults, "ALL_PAIRS", 50)
    with pytest.raises(LimitError, match="all pairs"):
        build_estimator(name, X, None, 0, {"metric": "correlation"})


@pytest.mark.parametrize("wild", [99999999, 1e20])
@pytest.mark.parametrize(
    ("name", "k", "setting"),
    [("dbscan", None, "eps"), ("birch", 4, "threshold"), ("gmm", 4, "reg_covar")],
)
def test_a_wild_value_leaves_the_defaults_as_they_were(name, k, setting, wild):
    spoiled = X.copy()
    spoiled[7, 1] = wild
    clean, found = (build_estimator(name, data, k, 0, {})[0].get_params() for data in (X, spoiled))
    assert found[setting] == pytest.approx(clean[setting], rel=0.3)
