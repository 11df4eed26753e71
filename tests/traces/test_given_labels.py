"""Labels, classes and weights in the forms that pandas, SciPy and other tools hand over."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform
from sklearn.cluster import HDBSCAN, KMeans
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import smvgen
from smvgen import InputError, Trace
from smvgen.indices import external_indices

LABELS = np.repeat([0, 1, 2], 4)
X = np.c_[10.0 * LABELS + np.tile(range(4), 3), np.ones(12)]


@pytest.fixture(params=[None, list("abcdefghijkl")], ids=["counted", "named"])
def frame(request):
    return pd.DataFrame(X, request.param, ["x", "y"])


def shuffled(values, frame):
    return pd.Series(values, frame.index).sample(frac=1, random_state=0)


def test_one_column_stands_for_labels(frame):
    for column in (LABELS[:, None], shuffled(LABELS, frame).to_frame()):
        assert (Trace.from_labels([column], frame).final_labels == LABELS).all()


def test_a_history_whose_columns_are_the_keys_is_matched(frame):
    history = pd.DataFrame([shuffled(LABELS, frame)] * 2)
    assert (Trace.from_labels(history, frame).labels == LABELS).all()


def test_a_trace_matches_a_series_to_the_frame_that_it_ran_on(frame):
    scaled = make_pipeline(StandardScaler(), KMeans(3))
    traces = [smvgen.record(estimator, frame) for estimator in (KMeans(3), scaled)]
    for trace in (*traces, Trace.from_labels([LABELS], frame)):
        assert (trace.in_order(shuffled(LABELS, frame), "classes") == LABELS).all()


def test_weights_among_the_fit_parameters_are_matched(frame):
    weights = np.arange(1.0, 13)
    trace = smvgen.record(KMeans(3), frame, fit_params={"sample_weight": shuffled(weights, frame)})
    assert (trace.sample_weight == weights).all()


@pytest.mark.parametrize("classes", [[-1, -2, -3], ["noise", "-1", "signal"]])
def test_no_known_class_is_noise(classes):
    truth = np.array(classes)[LABELS]
    assert external_indices(truth, LABELS.astype(np.int32))["adjusted_rand"] == 1


@pytest.mark.parametrize(("name", "is_noise"), [("-1_the_of_and_to", True), ("-1_1", False)])
def test_bertopics_name_for_noise(name, is_noise):
    trace = Trace.from_labels([[name, *map(str, LABELS[1:])]], X)
    assert (trace.final_labels[0] == -1) == is_noise


def test_final_labels_are_not_called_a_history():
    with pytest.raises(InputError, match=r"^The labelling has 11 labels, but the data has 12"):
        Trace.from_labels([LABELS[1:]], X)


def test_condensed_distances_are_taken():
    assert smvgen.dunn_score(pdist(X), LABELS, metric="precomputed") == pytest.approx(7 / 3)


def test_a_matrix_that_is_read_as_features_is_pointed_out():
    matrix = squareform(pdist(X))
    assert 'metric="precomputed"' in Trace.from_labels([LABELS], matrix).source.notes[0]
    assert not Trace.from_labels([LABELS], matrix, metric="precomputed").source.notes
    assert not Trace.from_labels([LABELS], np.triu(matrix)).source.notes


@pytest.mark.parametrize("metric", ["euclidean", "gower"])
def test_a_remedy_says_which_function_takes_it(frame, metric):
    with pytest.raises(InputError, match=r'missing="drop".*smvgen\.read_table'):
        Trace.from_labels([LABELS], frame.mask(frame == 1.0).fillna({"y": 1}), metric=metric)


def test_a_path_is_sent_to_the_reader():
    with pytest.raises(InputError, match=r"read_table\(path\)"):
        smvgen.record(KMeans(3), "data.csv")


@pytest.mark.parametrize("form", [np.array, list, pd.Series])
def test_labels_may_cover_rows_that_were_dropped(frame, form):
    frame.iloc[1, 0], frame.iloc[5, 1] = np.nan, np.inf
    labels = HDBSCAN(3, copy=True).fit(frame).labels_
    assert labels[[1, 5]].tolist() == [-3, -2]
    for data in (frame, frame.to_numpy()):
        table = smvgen.read_table(data, missing="drop")
        assert (Trace.from_labels([form(labels)], table).final_labels == labels[labels > -2]).all()
