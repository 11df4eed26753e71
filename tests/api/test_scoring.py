import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import DBSCAN, AgglomerativeClustering, KMeans
from sklearn.datasets import make_blobs
from sklearn.mixture import GaussianMixture
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import smvgen

POINTS, CLASSES = make_blobs(600, centers=[[0, 0], [0, 12], [12, 0], [12, 12]], random_state=0)


def test_the_score_is_the_reports_trust():
    labels = np.array(["a", "b", "c", "junk"])[CLASSES]
    report = smvgen.verify(labels, POINTS, metric="cosine", noise="junk", engine="explicit")
    assert smvgen.trust_score(POINTS, labels, metric="cosine", noise="junk") == report.trust
    assert smvgen.trust_score(POINTS, CLASSES * 0) == 0


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("estimator", "parameter", "values"),
    [
        (KMeans(n_init=3, random_state=0), "n_clusters", [2, 4, 7]),
        (GaussianMixture(random_state=0), "n_components", [1, 4, 6]),
        (AgglomerativeClustering(), "n_clusters", [3, 4, 5]),
        (DBSCAN(), "eps", [0.2, 2, 20]),
    ],
)
def test_a_search_finds_the_groups_with_no_engine(estimator, parameter, values, monkeypatch):
    monkeypatch.delattr("subprocess.Popen")
    frame = pd.DataFrame(POINTS, columns=["x", "y"])
    search = GridSearchCV(estimator, {parameter: values}, scoring=smvgen.scorer, cv=2)
    assert search.fit(frame).best_params_[parameter] == values[1]


def test_a_pipeline_is_scored_in_the_space_that_it_clusters():
    pipeline = make_pipeline(StandardScaler(), KMeans(4, n_init=3, random_state=0))
    raw = POINTS * [1e4, 1]
    assert smvgen.scorer(pipeline.fit(raw), raw) > 0.9 > smvgen.trust_score(raw, CLASSES)
