import json
import shlex
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.cluster import DBSCAN, AgglomerativeClustering, KMeans
from sklearn.compose import make_column_transformer
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import smvgen
from smvgen.api import comparing
from smvgen.cli import main
from smvgen.comparing.runs import partition_digest

X, TRUTH = make_blobs(150, centers=[[0, 0], [12, 0], [0, 12]], random_state=0)
IRIS = Path(__file__).parents[2] / "examples/iris.csv"


def compare(*arguments, **options):
    return smvgen.compare(*arguments, **{"engine": "explicit", **options})


def titles(comparison):
    return sorted(run.title for run in comparison.runs)


@pytest.fixture(scope="module")
def comparison():
    return compare(X, k=[2, 3, 5], seeds=[0, 1], truth=TRUTH)


def test_it_recommends_the_true_clusters(comparison):
    assert adjusted_rand_score(TRUTH, comparison.labels) == 1
    assert comparison.best.indices["adjusted_rand"] == 1
    assert comparison.recommendation.startswith(f"Use {comparison.best.title} (3 clusters)")
    scores = [run.score for run in comparison.runs]
    assert scores == sorted(scores, reverse=True)
    report = smvgen.verify(comparison.estimator, X, engine="explicit")
    assert np.array_equal(report.labels, comparison.labels)
    assert report.process.verdict == comparison.best.process


def test_only_what_has_a_k_or_a_seed_is_run_for_each(comparison):
    counts = comparison.to_frame().algorithm.value_counts().to_dict()
    assert counts == {"kmeans": 6, "birch": 3, "dbscan": 4}


def test_it_says_when_no_run_is_valid():
    cloud = np.random.default_rng(0).normal(size=(300, 4))
    assert compare(cloud, "kmeans", [4, 5]).recommendation.startswith("No run is valid")


def test_an_invalid_leader_is_not_recommended(comparison):
    turned = replace(comparison, runs=comparison.runs[::-1])
    assert "The best valid run is" in turned.recommendation


def test_users_estimators_are_swept_and_left_alone():
    own = KMeans(7, n_init=1, random_state=5)
    others = [GaussianMixture(), AgglomerativeClustering(None, distance_threshold=30), DBSCAN(2)]
    assert titles(compare(X, [own, *others, DBSCAN(3)], [2, 3])) == [
        "AgglomerativeClustering",
        "DBSCAN",
        "DBSCAN #2",
        *(f"{name} k={k}" for name in ("GaussianMixture", "KMeans") for k in (2, 3)),
    ]
    assert vars(own) == vars(KMeans(7, n_init=1, random_state=5))
    kept = compare(X, own, k=None, seeds=None)
    assert np.array_equal(kept.labels, own.fit_predict(X))


def test_pipelines_get_the_data_as_it_was_given():
    frame = pd.DataFrame({"x": X[:, 0], "y": X[:, 1], "kind": TRUTH.astype(str).astype(object)})
    encoded = make_pipeline(make_column_transformer((OneHotEncoder(), ["kind"])), KMeans())
    assert adjusted_rand_score(TRUTH, compare(frame, encoded, 3).labels) == 1
    mixed = compare(X, ["kmeans", make_pipeline(StandardScaler(), KMeans())], 3)
    assert "different steps" in mixed.notes[0]


def test_sparse_data_gives_the_same_clusters():
    found = compare(sparse.coo_array(X), k=3)
    assert {"kmeans", "dbscan"} <= {run.algorithm for run in found.runs}
    assert adjusted_rand_score(TRUTH, found.labels) == 1


def test_a_failing_run_is_listed_and_the_others_stay():
    found = compare(X, ["kmeans", DBSCAN(eps=-1)], [3, 200])
    assert titles(found) == ["kmeans k=3"]
    assert [run.title for run in found.failures] == ["kmeans k=200", "DBSCAN"]
    assert "eps" in found.failures[1].error
    assert "Failed runs" in repr(found)
    assert "Failed runs" in found.to_html()
    assert found.to_frame().error.notna().tolist() == [False, True, True]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"X": np.where(X > 13, np.nan, X)}, "row"),
        ({"algorithms": ["kmeans", "kmens"]}, "kmens"),
        ({"algorithms": []}, "nothing to compare"),
        ({"algorithms": KMeans}, "is a class"),
        ({"k": [2, 0]}, "k must be"),
        ({"k": "2..5"}, "k must be"),
        ({"k": range(2, 10**12)}, "limit"),
        ({"k": range(2, 200), "seeds": range(200)}, "limit"),
        ({"seeds": []}, "seeds must be"),
        ({"truth": [1, 2]}, "2 true classes"),
        ({"n_jobs": 0}, "jobs"),
        ({"timeout": 0}, "time limit"),
        ({"engine": "none"}, "engine"),
        ({"algorithms": "kmeans", "k": [200, 300]}, "Every run failed"),
    ],
)
def test_bad_input_is_one_error(options, cause):
    with pytest.raises(smvgen.InputError, match=cause) as caught:
        compare(**{"X": X, **options})
    assert "\n" not in str(caught.value)


def test_the_runs_share_one_space(monkeypatch):
    spaces = []

    def watched(trace, **options):
        spaces.append(trace.space)
        return smvgen.check(trace, **options)

    monkeypatch.setattr(comparing, "check", watched)
    compare(X, ["kmeans", "birch"], [2, 3])
    assert len(spaces) == 5
    assert len(set(map(id, spaces))) == 1


@given(*[st.lists(st.integers(-1, 2), min_size=4, max_size=4)] * 2)
def test_partitions_are_the_same_whatever_their_names(first, second):
    def groups(codes):
        return {(c < 0, *np.flatnonzero(np.equal(codes, c))) for c in codes}

    digests = [partition_digest(np.array(codes, np.int32)) for codes in (first, second)]
    assert (digests[0] == digests[1]) == (groups(first) == groups(second))


def test_the_command_stores_runs_that_verify_repeats(tmp_path, capsys):
    table = [str(IRIS), "--truth", "species", "--scale", "minmax", "--exclude", "sepal_width"]
    command = ["compare", *table, "-k", "2..3", "--engine", "explicit", "--out", str(tmp_path)]
    status = main([*command, "--json"])
    printed = json.loads(capsys.readouterr().out)
    assert status == (printed["best"]["structure"] != "valid")
    assert json.loads((tmp_path / "comparison.json").read_text()) == printed
    assert printed["best"]["options"] in (tmp_path / "comparison.html").read_text("utf-8")
    main(command)
    line = capsys.readouterr().out.partition("Its whole report: smvgen ")[2].splitlines()[0]
    reading = line.removesuffix(printed["best"]["options"])
    for run in printed["runs"]:
        main([*shlex.split(reading + run["options"]), "--engine", "explicit", "--json"])
        report = json.loads(capsys.readouterr().out)
        assert report["indices"] == run["indices"]
        assert report["process"]["verdict"] == run["process"]
        assert report["structure"]["verdict"] == run["structure"]


def test_the_command_fails_without_a_valid_run():
    assert main(["compare", str(IRIS), "-a", "kmeans", "-k", "1", "--engine", "explicit"]) == 1
