"""Partitions made elsewhere, metrics, warnings, and the command that repeats a run."""

import json
import re
import shlex
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import Birch, KMeans
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score, pairwise_distances

import smvgen
from smvgen.cli import main
from smvgen.reports.divisions import changes

X, TRUTH = make_blobs(150, centers=[[0, 9], [12, 0], [-12, -3]], random_state=0)
CUT = (TRUTH == 2) & (X[:, 0] > np.median(X[TRUTH == 2, 0]))
PARTITIONS = {"coarse": np.minimum(TRUTH, 1), "right": TRUTH, "fine": TRUTH + CUT}


def compare(*arguments, **options):
    return smvgen.compare(*arguments, engine="explicit", **options)


def printed(capsys, *words):
    status = main([*map(str, words), "--engine", "explicit", "--json"])
    return status, json.loads(capsys.readouterr().out)


def assert_repeats(capsys, comparison):
    _, report = printed(capsys, *shlex.split(comparison["command"])[1:])
    assert report["indices"] == comparison["best"]["indices"]
    assert report["structure"]["verdict"] == comparison["best"]["structure"]


@pytest.fixture
def file(tmp_path):
    columns = {"x, cm": X[:, 0], "y": 100 * X[:, 1], "junk": X[::-1, 0], **PARTITIONS}
    pd.DataFrame(columns).to_csv(tmp_path / "my cells.csv", index=False)
    return tmp_path / "my cells.csv"


@pytest.fixture(scope="module")
def given():
    return compare(X, PARTITIONS)


def test_a_mapping_is_ranked(given):
    assert (given.best.title, given.estimator, len(given.runs)) == ("right", None, 3)
    report = smvgen.verify(TRUTH, X, engine="explicit")
    assert given.best.trust == report.trust
    assert given.best.stability == min(cluster.stability for cluster in report.clusters) > 0.95
    assert "stood in" in repr(given)
    assert np.array_equal(given.labels, TRUTH)
    assert "smvgen.verify(comparison.labels, X)" in repr(given)


def test_it_shows_how_the_clusters_divide(given):
    coarse, right, fine = given.divisions
    assert [group.size for group in coarse.groups] == [50, 100]
    assert sorted(right.flows) == [(0, 0, 50), (1, 1, 50), (1, 2, 50)]
    assert changes(fine) == "2 splits into 2 and 3."
    assert "coarse -> right: 1 splits into 1 and 2." in repr(given)


def test_merges_noise_and_strays_are_told_apart():
    later = np.where(TRUTH == 2, "none", "ab")
    later[np.flatnonzero(TRUTH == 0)[:3]] = "none"
    found = compare(X, {"a": TRUTH, "b": later}, noise="none")
    assert changes(found.divisions[1]) == (
        "1 and 0 merge into ab; 2 becomes noise; 3 objects moved otherwise."
    )


def test_a_frame_of_labels_is_matched_by_index():
    shuffled = pd.DataFrame(PARTITIONS).sample(frac=1, random_state=0)
    assert np.array_equal(compare(pd.DataFrame(X), shuffled).labels, TRUTH)


@pytest.mark.parametrize(
    ("partitions", "cause"),
    [({}, "nothing"), ({"short": TRUTH[1:]}, "Partition 'short'"), ([TRUTH], "need names")],
)
def test_bad_partitions_are_refused(partitions, cause):
    with pytest.raises(smvgen.InputError, match=cause):
        compare(X, partitions)


def test_label_columns_are_no_features_here_or_in_the_command(file, capsys, tmp_path):
    table = [file, "--exclude", "junk", "--scale", "standard", "--out", tmp_path / "out"]
    status, found = printed(capsys, "compare", *table, "--labels", "coarse,right,fine")
    assert (status, found["best"]["title"]) == (0, "right")
    assert "Features: x, cm, y." in found["notes"]
    assert_repeats(capsys, found)
    link = re.search(r'<a href="(.*?)"', (tmp_path / "out/comparison.html").read_text("utf-8"))[1]
    assert "my cells.csv" in (tmp_path / "out" / link).read_text("utf-8")


def test_the_command_from_python_reads_the_table_in_the_same_way(file, capsys):
    table = smvgen.read_table(file, columns=["x, cm", "y"], scale="standard", header=True)
    assert_repeats(capsys, compare(table, "agglomerative", 3, metric="minkowski(p=3)").to_dict())


@pytest.mark.parametrize("metric", ["cosine", "precomputed", lambda a, b: abs(a - b).max()])
def test_any_metric_gets_algorithms_that_take_it(metric):
    data = pairwise_distances(X[:60]) if metric == "precomputed" else X[:60]
    found = compare(data, k=3, metric=metric)
    assert found.failures == ()
    assert {run.algorithm for run in found.runs} == {"agglomerative", "dbscan", "louvain"}
    assert adjusted_rand_score(TRUTH[:60], found.labels) == 1
    assert found.report.trace.space.metric != "euclidean"


def test_algorithms_without_k_sweep_their_own_parameter():
    found = compare(X, ["hdbscan", "louvain"])
    settings = [run.title.partition(" ")[2].partition("=")[0] for run in found.runs]
    assert (settings.count("min_cluster_size"), settings.count("resolution")) == (4, 5)
    assert adjusted_rand_score(TRUTH, found.labels) == 1


def test_a_leaked_label_column_is_never_recommended(tmp_path, capsys):
    cloud = pd.DataFrame(np.random.default_rng(0).normal(size=(150, 2)), columns=["x", "y"])
    cloud.assign(segment=10 * TRUTH).to_csv(tmp_path / "leak.csv", index=False)
    status, found = printed(capsys, "compare", tmp_path / "leak.csv", "-a", "kmeans", "-k", "3")
    assert status == 1
    assert "do not rely on it" in found["recommendation"] and "segment" in found["recommendation"]


def test_an_id_column_is_never_recommended():
    ids = np.arange(150) + 1000 * np.sort(TRUTH)
    found = compare(pd.DataFrame({"customer_id": ids, "x": X[:, 0]}), KMeans(), 3)
    assert not found.best.is_usable and "customer_id" in found.recommendation


def test_birch_builds_one_tree_for_every_k(monkeypatch):
    inserted, partial_fit = [], Birch.partial_fit

    def counting(self, X=None):
        inserted.append(0 if X is None else len(X))
        return partial_fit(self, X)

    monkeypatch.setattr(Birch, "partial_fit", counting)
    found = compare(X, Birch(), [2, 3, 4, 5])
    assert sum(inserted) == len(X)
    assert np.array_equal(found.labels, Birch(n_clusters=3).fit_predict(X))
    assert np.array_equal(found.report.estimator.predict(X), found.labels)


def test_in_one_cloud_it_names_segments_that_come_back():
    cloud = np.random.default_rng(0).uniform(size=(400, 2)) * [2, 1]
    given = {"halves": cloud[:, 0] // 1, "one": np.zeros(400), "lot": np.arange(400) % 2}
    found = compare(cloud, given)
    assert [run.title for run in found.runs if run.makes_segments] == ["halves"]
    shaky_first = replace(found, runs=tuple(sorted(found.runs, key=lambda run: run.stability)))
    assert shaky_first.recommendation.endswith("on other samples, take halves.")
