import json
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.spatial.distance import cdist
from sklearn.base import BaseEstimator, ClusterMixin, clone
from sklearn.cluster import DBSCAN, AgglomerativeClustering, Birch, KMeans, SpectralClustering
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_iris
from sklearn.decomposition import PCA
from sklearn.ensemble import IsolationForest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from smvgen.errors import InputError
from smvgen.recorders import record, register_recorder, reseeded
from smvgen.tables import read_table
from smvgen.traces import Trace

pytestmark = pytest.mark.filterwarnings("error::UserWarning")
X = load_iris().data
FRAME = pd.DataFrame(X, columns=list("abcd"))


@pytest.mark.parametrize("fitted", [False, True])
def test_the_estimator_its_generator_and_the_data_are_untouched(fitted):
    random = np.random.RandomState(4)
    estimator = make_pipeline(
        StandardScaler(copy=False), KMeans(3, copy_x=False, random_state=random)
    )
    if fitted:
        estimator.fit(X.copy())
    data = X.copy()
    before = pickle.dumps((estimator, data))
    record(estimator, data)
    record(estimator[-1], data)
    assert pickle.dumps((estimator, data)) == before


def test_an_unfitted_generator_gives_the_run_that_the_user_would_get():
    estimator = KMeans(5, random_state=np.random.RandomState(4))
    trace = record(estimator, X)
    assert not trace.origin.final_only
    np.testing.assert_array_equal(trace.final_labels, estimator.fit_predict(X))


def test_a_missing_seed_is_zero_and_said():
    trace = record(KMeans(5), X)
    np.testing.assert_array_equal(trace.labels, record(KMeans(5, random_state=0), X).labels)
    assert trace.origin.seed == 0
    assert "No seed" in trace.origin.notes[0]


@pytest.mark.parametrize(
    ("estimator", "data", "reason"),
    [
        (KMeans(3).fit(X), X, "random_state"),
        (KMeans(3, random_state=np.random.RandomState(0)).fit(X), X, "random_state"),
        (KMeans(5, random_state=0).fit(X), X[::-1], "other data"),
        (KMeans(5, random_state=0).fit(X).set_params(random_state=1), X, "parameters"),
        (Birch().fit(X), X * 3, "other data"),
        (DBSCAN().fit(X), X * 3, "other data"),
    ],
)
def test_another_run_is_never_passed_off_as_a_fitted_one(estimator, data, reason):
    trace = record(estimator, data)
    np.testing.assert_array_equal(trace.labels, [estimator.labels_])
    assert reason in trace.origin.final_only


def test_a_fit_on_other_objects_is_checked_by_its_predictions():
    estimator = KMeans(3, random_state=0).fit(X[::2])
    trace = record(estimator, X)
    np.testing.assert_array_equal(trace.labels, [estimator.predict(X)])
    assert "75 objects" in trace.origin.final_only


def test_only_a_subclass_that_fits_as_its_parent_gets_its_recorder():
    class Preset(KMeans):
        def __init__(self):
            super().__init__(3, random_state=0)

    class Squared(KMeans):
        def fit(self, X, y=None, sample_weight=None):
            return super().fit(X**2)

    assert len(record(Preset(), X)) > 1
    trace = record(Squared(3, random_state=0), X)
    np.testing.assert_array_equal(trace.labels, [Squared(3, random_state=0).fit_predict(X)])
    assert "overrides fit" in trace.origin.final_only


@pytest.mark.parametrize("frame", [FRAME, FRAME.astype("f4"), pl.DataFrame(X, list("abcd"))])
def test_a_frame_gives_the_estimator_of_a_plain_fit(frame):
    trace, plain = record(KMeans(3, random_state=0), frame), KMeans(3, random_state=0).fit(frame)
    assert trace.source.columns == tuple("abcd")
    np.testing.assert_array_equal(trace.estimator.cluster_centers_, plain.cluster_centers_)
    np.testing.assert_array_equal(trace.estimator.predict(frame), plain.labels_)


def test_a_fitted_estimator_picks_its_own_columns():
    estimator = KMeans(3, random_state=0).fit(FRAME[["d", "b"]])
    trace = record(estimator, FRAME)
    assert (trace.source.columns, trace.origin.final_only) == (("d", "b"), "")
    assert trace.estimator.feature_names_in_.tolist() == ["d", "b"]


@pytest.mark.parametrize("fitted", [False, True])
def test_a_pipeline_gets_the_raw_frame_and_is_checked_where_it_clusters(fitted):
    frame = FRAME.assign(kind=["x", "y"] * 75, a=FRAME.a.mask(FRAME.a > 7.5))
    prepare = make_column_transformer((SimpleImputer(), ["a", "c"]), (OneHotEncoder(), ["kind"]))
    inner = make_pipeline("passthrough", StandardScaler(), KMeans(3, random_state=0))
    pipeline = make_pipeline(prepare, inner)
    plain = clone(pipeline).fit(frame)
    trace = record(plain if fitted else pipeline, frame)
    assert not trace.origin.final_only
    assert trace.source.columns[-1] == "onehotencoder__kind_y"
    np.testing.assert_allclose(trace.space.points.std(axis=0), np.ones(4))
    np.testing.assert_array_equal(trace.final_labels, plain[-1][-1].labels_)
    np.testing.assert_array_equal(trace.estimator.predict(frame), trace.final_labels)


def test_a_pipeline_may_start_from_text():
    texts = ["red apple", "green apple", "apple pie", "fast car", "red car", "car park"]
    pipeline = make_pipeline(TfidfVectorizer(), KMeans(2, random_state=0))
    np.testing.assert_array_equal(record(pipeline, texts).final_labels, pipeline.fit_predict(texts))


@pytest.mark.parametrize(
    ("estimator", "data", "metric"),
    [
        (DBSCAN(metric="minkowski", p=2), X, "euclidean"),
        (DBSCAN(metric="minkowski", p=1), X, "manhattan"),
        (DBSCAN(0.01, metric="cosine"), X, "cosine"),
        (DBSCAN(metric="precomputed"), cdist(X, X), "precomputed"),
        (DBSCAN(metric="precomputed"), pd.DataFrame(cdist(X, X)), "precomputed"),
        (AgglomerativeClustering(metric="l1", linkage="average"), X, "manhattan"),
    ],
)
def test_the_space_has_the_estimators_metric(estimator, data, metric):
    assert record(estimator, data).space.metric == metric


def test_parameters_are_strict_json_with_no_addresses():
    for estimator in (
        KMeans(np.int64(3), init=X[:3], random_state=np.random.RandomState(0)),
        KMeans(3, init=lambda X, k, random_state: X[:k], n_init=1),
        Birch(n_clusters=DBSCAN()),
    ):
        assert " at 0x" not in json.dumps(record(estimator, X).origin.parameters, allow_nan=False)


@pytest.mark.parametrize(
    ("estimator", "data", "weights", "cause"),
    [
        (KMeans(151), X, None, "only 150 objects"),
        (KMeans(2), [[0], [np.nan], [1]], None, "NaN"),
        (KMeans(2), [], None, "empty"),
        (KMeans(2, tol=-1), X, None, "'tol'"),
        (KMeans(2, init=X[:3]), X, None, "initial centers"),
        (KMeans(2), X, [1, 2], "150 objects"),
        (KMeans(2).fit(X), X[:, :2], None, "4 features"),
        (DBSCAN().fit(X), X[:9], None, "150 objects"),
        (Birch(), X, np.ones(150), "no sample_weight"),
        (KMeans, X, None, "is a class"),
        ("kmeans", X, None, "not a clusterer"),
        (None, X, None, "not a clusterer"),
        (LogisticRegression(), X, None, "not a clusterer"),
        (IsolationForest(), X, None, "not a clusterer"),
        (make_pipeline(PCA()), X, None, "not a clusterer"),
        (SpectralClustering(affinity="precomputed"), cdist(X, X), None, "affinity"),
    ],
)
def test_bad_input_gets_one_line_that_names_the_cause(estimator, data, weights, cause):
    with pytest.raises(InputError, match=cause) as caught:
        record(estimator, data, sample_weight=weights)
    assert "\n" not in str(caught.value)


class Cuts(ClusterMixin, BaseEstimator):
    def __init__(self, last=5):
        self.last = last

    def fit(self, X, y=None):
        self.labels_ = np.where(X[:, 2] > self.last, 3, 7)
        return self


@register_recorder(Cuts)
def _(estimator, X):
    return Trace.from_labels([X[:, 2] > cut for cut in (4, 4.5, 5)], X)


def test_a_users_recorder_is_held_to_the_plain_fit():
    trace = record(Cuts(), X)
    assert (len(trace), trace.origin.algorithm) == (3, "Cuts")
    np.testing.assert_array_equal(trace.final_labels, Cuts().fit_predict(X))
    wrong = record(Cuts(last=2), X)
    np.testing.assert_array_equal(wrong.labels, [Cuts(last=2).fit_predict(X)])
    assert "plain fit" in wrong.origin.final_only


def test_a_registered_class_needs_nothing_of_scikit_learn():
    class Bare:
        pass

    register_recorder(Bare)(lambda _, X: Trace.from_labels([X[:, 0] > 5] * 2, X, metric="cosine"))
    trace = record(Bare(), X)
    assert (len(trace), trace.space.metric) == (2, "cosine")


def test_reseeded_changes_only_the_last_steps_seed():
    pipeline = make_pipeline(PCA(2, random_state=9), KMeans(3, n_init=5, random_state=0)).fit(X)
    again = reseeded(pipeline, 7)
    assert (again[0].random_state, again[1].random_state, again[1].n_init) == (9, 7, 5)
    assert not hasattr(again[1], "labels_")
    assert pipeline[1].random_state == 0
    with pytest.raises(InputError, match="no random_state"):
        reseeded(DBSCAN(), 1)


def test_a_files_weights_are_used_where_they_can_be(tmp_path):
    path = tmp_path / "weighted.arff"
    path.write_text("@relation r\n@attribute x numeric\n@data\n0\n1, {5}\n9\n")
    table = read_table(path)
    assert record(KMeans(2), table).sample_weight.tolist() == [1, 5, 1]
    assert "no weights" in record(Birch(n_clusters=2), table).origin.notes[0]
