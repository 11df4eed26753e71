import csv
import io
import zipfile

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn import cluster
from sklearn.compose import make_column_transformer
from sklearn.datasets import make_blobs, make_circles
from sklearn.decomposition import PCA
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.mixture import BayesianGaussianMixture, GaussianMixture
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler

import smvgen
from smvgen import InputError, Trace
from smvgen.api.assigning import assign
from smvgen.api.stored import load_predictor
from smvgen.cli import main
from smvgen.profiles import predictor as predicting
from smvgen.profiles.fitted import Fitted

QUICK = {"engine": "explicit", "checks": ["process"]}
POINTS, _ = make_blobs(700, 3, centers=4, cluster_std=2.5, random_state=1)
OWN, NEW = POINTS[:300], POINTS[300:]
KMEANS = cluster.KMeans(3, n_init=3, random_state=0)
PREDICTING = [
    cluster.KMeans(6, random_state=0),
    cluster.MiniBatchKMeans(5, random_state=0),
    cluster.BisectingKMeans(7, random_state=0),
    cluster.Birch(threshold=1.5, n_clusters=5),
    cluster.MeanShift(bandwidth=4, bin_seeding=True),
    smvgen.SOM(4, random_state=0),
    smvgen.FuzzyCMeans(4, random_state=0),
    *(
        GaussianMixture(5, covariance_type=kind, random_state=0)
        for kind in ("full", "tied", "diag", "spherical")
    ),
]
OTHERS = [
    cluster.DBSCAN(1.9, min_samples=7),
    cluster.DBSCAN(0.01),
    cluster.DBSCAN(0.02, metric="cosine"),
    cluster.AgglomerativeClustering(6, linkage="average"),
    cluster.HDBSCAN(copy=True),
    cluster.KMeans(8, max_iter=1, random_state=0),
]


def stored(report, folder):
    report.save(folder)
    return load_predictor(folder)


def of_labels(labels, data, **options):
    return predicting.Predictor(Trace.from_labels([labels], data, **options), Fitted())


@pytest.fixture
def shops():
    random = np.random.default_rng(0)
    group = np.arange(120) % 3
    return pd.DataFrame(
        {
            "id": [f"S{row}" for row in range(120)],
            "spend": random.lognormal(np.array([6, 8, 8])[group], 0.2).round(2),
            "age": random.normal(np.array([30, 30, 60])[group], 3).round(),
            "plan": np.array(["free", "gold", "gold"])[group],
        }
    )


@pytest.mark.parametrize("estimator", PREDICTING, ids=repr)
def test_a_stored_run_predicts_as_its_estimator_does(estimator, tmp_path):
    report = smvgen.verify(estimator, OWN, **QUICK)
    expected = report.estimator.predict(NEW)
    assert (report.predict(NEW) == expected).all()
    assert (assign(stored(report, tmp_path), NEW).labels == expected).all()
    assert (report.predict(OWN) == report.labels).all()


@pytest.mark.parametrize("estimator", OTHERS, ids=repr)
def test_own_rows_get_their_own_labels_and_are_familiar(estimator, tmp_path):
    report = smvgen.verify(estimator, OWN, **QUICK)
    found = assign(stored(report, tmp_path), OWN[::-1])
    assert (found.labels == report.labels[::-1]).all() and not found.unfamiliar.any()


def test_dbscan_calls_a_row_noise_beyond_eps_of_every_core():
    report = smvgen.verify(cluster.DBSCAN(1.9, min_samples=7), OWN, **QUICK)
    beyond = cdist(NEW, report.estimator.components_).min(axis=1) > 1.9
    assert 0 < beyond.mean() < 1 and ((report.predict(NEW) == -1) == beyond).all()


def test_an_unknown_estimator_predicts_for_itself_until_it_is_stored(tmp_path):
    report = smvgen.verify(BayesianGaussianMixture(n_components=8, random_state=0), OWN, **QUICK)
    assert (report.predict(NEW) == report.estimator.predict(NEW)).all()
    assert "nearest object" in assign(stored(report, tmp_path), NEW).method


@pytest.mark.parametrize("form", ["dense", "sparse", "manhattan", "precomputed", "sampled"])
def test_labels_made_elsewhere_keep_their_shape(form, monkeypatch):
    points, ring = make_circles(900, noise=0.02, factor=0.5, random_state=0)
    labels = np.array(["outer", "inner"])[ring]
    if form == "sampled":
        monkeypatch.setattr(predicting, "LANDMARKS", 200)
        points = np.c_[points, np.zeros((900, 8))]
    rows = np.vstack([points, np.zeros(points.shape[1])])
    rows = {"sparse": sparse.csr_array(rows), "precomputed": cdist(rows, rows[:600])}.get(
        form, rows
    )
    metric = form if form in ("manhattan", "precomputed") else "euclidean"
    found = assign(of_labels(labels[:600], rows[:600], metric=metric), rows)
    assert (found.labels[:-1] == labels).all()
    assert found.unfamiliar[-1] and found.unfamiliar[:-1].mean() < 0.01


def test_own_rows_of_a_large_run_keep_even_random_labels(monkeypatch):
    monkeypatch.setattr(predicting, "LANDMARKS", 100)
    random = np.random.default_rng(0)
    points, labels = random.standard_t(2, size=(3_000, 9)), random.integers(-1, 3, 3_000)
    found = assign(of_labels(labels, points), points)
    assert (found.labels == labels).all() and not found.unfamiliar.any()


@pytest.mark.parametrize("scale", ["standard", "log", "minmax"])
def test_raw_rows_are_matched_by_name_and_prepared(shops, scale):
    table = smvgen.read_table(shops, scale=scale, categorical=["plan"])
    report = smvgen.verify(KMEANS, table, **QUICK)
    shuffled = shops[["plan", "age", "spend"]].assign(extra=1.5)
    assert (report.predict(shuffled) == report.labels).all()
    assert report.predict(shuffled[7:8]) == report.labels[7]
    with pytest.raises(InputError, match="no column 'age'"):
        report.predict(shops.drop(columns="age"))
    with pytest.raises(InputError, match="silver"):
        report.predict(shops.assign(plan="silver"))


@pytest.mark.parametrize("piped", [False, True])
def test_rows_may_come_as_json_does(shops, piped):
    report = smvgen.verify(KMEANS, smvgen.read_table(shops, categorical=["plan"]), **QUICK)
    if piped:
        columns = make_column_transformer((StandardScaler(), ["spend", "age"]))
        report = smvgen.verify(make_pipeline(columns, KMEANS), shops, **QUICK)
    with pytest.raises(InputError, match="do not make a table"):
        report.predict({"spend": [1, 2], "age": [30]})
    one = shops.iloc[0]
    for rows in (shops.to_dict("records"), shops.to_dict("list"), one.to_dict(), one):
        found = report.assign(rows).to_frame()
        assert found.cluster.tolist() == report.labels[: len(found)].tolist()


def test_a_new_topic_is_unfamiliar_in_many_dimensions():
    random = np.random.default_rng(0)
    topics = np.arange(1_200) % 6
    spreads = random.uniform(0.3, 1.3, (1_200, 1))
    points = random.normal(size=(6, 200))[topics] + spreads * random.normal(size=(1_200, 200))
    seen = (np.arange(1_200) < 900) & (topics > 0)
    predictor = of_labels(topics[seen], points[seen], metric="cosine")
    unfamiliar = assign(predictor, points).unfamiliar
    assert unfamiliar[topics == 0].mean() > 0.9 and unfamiliar[topics > 0].mean() < 0.01


def test_a_value_far_out_of_range_is_unfamiliar_even_in_a_small_column(shops):
    report = smvgen.verify(KMEANS, shops[["spend", "age"]], **QUICK)
    rows = pd.DataFrame({"spend": [400, 400, 1e6], "age": [31, 150, 30]}, index=[*"abc"])
    assert report.assign(rows).to_frame().unfamiliar.to_dict() == {"a": 0, "b": 1, "c": 1}


def test_predict_never_drops_a_row(shops):
    report = smvgen.verify(KMEANS, smvgen.read_table(shops, missing="drop"), **QUICK)
    with pytest.raises(InputError, match=r"age.*That is for `assign`"):
        report.predict(shops.assign(age=shops.age.mask(shops.index == 4)))


def test_rows_of_another_width_are_refused():
    with pytest.raises(InputError, match="2 columns, but the run has 3"):
        smvgen.verify(KMEANS, OWN, **QUICK).predict(NEW[:, :2])


def test_a_pipeline_is_stored_without_pickle_and_fills_its_own_gaps(shops, tmp_path):
    shops.loc[5, "age"] = np.nan
    numbers = make_pipeline(SimpleImputer(), FunctionTransformer(np.log1p), StandardScaler())
    columns = make_column_transformer(
        (numbers, ["spend", "age"]), (OneHotEncoder(handle_unknown="ignore"), ["plan"])
    )
    report = smvgen.verify(make_pipeline(columns, PCA(3), KMEANS), shops, **QUICK)
    new = shops.assign(plan=shops.plan.mask(shops.index == 9, "silver"))[::-1]
    new[["age", "plan", "id", "spend"]].to_csv(tmp_path / "new.csv", index=False)
    found = assign(stored(report, tmp_path / "run"), tmp_path / "new.csv")
    assert (found.labels == report.estimator.predict(new)).all()
    assert (report.predict(new.drop(columns="id")) == found.labels).all()
    assert list(found.source.ids) == list(new.id)
    with pytest.raises(InputError, match="age"):
        report.predict(new.drop(columns="age"))
    steps = zipfile.ZipFile(io.BytesIO(Fitted.read(tmp_path / "run/predictor.npz").stored_steps))
    assert {name.rpartition(".")[2] for name in steps.namelist()} <= {"json", "npy"}


def test_a_pipeline_on_texts_or_a_prepared_table(shops, tmp_path):
    texts = ["red apple pie", "green apple pie", "fast red car", "fast blue car"] * 3
    pipeline = make_pipeline(TfidfVectorizer(), cluster.KMeans(2, n_init=3, random_state=0))
    report = smvgen.verify(pipeline, texts, **QUICK)
    assert [*assign(stored(report, tmp_path), ["car", "pie"]).labels] == [*report.labels[[2, 0]]]
    table = smvgen.read_table(shops, scale="log")
    report = smvgen.verify(make_pipeline(PCA(2), KMEANS), table, **QUICK)
    assert (assign(stored(report, tmp_path), shops).labels == report.labels).all()


def test_a_step_of_ones_own_works_in_memory_and_is_named_once_stored(tmp_path):
    pipeline = make_pipeline(FunctionTransformer(lambda rows: rows**3), KMEANS)
    report = smvgen.verify(pipeline, OWN, **QUICK)
    assert (report.predict(NEW) == report.estimator.predict(NEW)).all()
    with pytest.raises(InputError, match=r"lambda.*code is not stored"):
        assign(stored(report, tmp_path), NEW)


def test_the_command(shops, tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shops.to_csv("shops.csv", index=False)
    main(
        [
            *[
                "verify",
                "shops.csv",
                "-k",
                "3",
                "--scale",
                "log",
                "--engine",
                "explicit",
                "--out",
                "run",
            ]
        ]
    )
    own = pd.read_csv("run/objects.csv").cluster.astype(str)
    lines = ["age,id,spend", "30,=cmd(),400", ",gap,400", "60,old,3000", "30,odd,1e9"]
    (tmp_path / "new.csv").write_text("\n".join(lines))
    assert main(["assign", "run", "new.csv"]) == 2
    assert "Row 3, column 'age'" in capsys.readouterr().err
    assert main(["assign", "run", "new.csv", "--missing", "drop"]) == 0
    printed = capsys.readouterr()
    assert list(csv.reader(printed.out.splitlines())) == [
        ["id", "cluster", "unfamiliar"],
        ["'=cmd()", own[0], "False"],
        ["gap", "", ""],
        ["old", own[2], "False"],
        ["odd", own[1], "True"],
    ]
    assert "1 of them unfamiliar" in printed.err
    for _ in range(2):
        assert main(["assign", "run", "shops.csv", "--out", "out.csv"]) == 0
    assert pd.read_csv("out.csv").cluster.astype(str).equals(own)
    assert main(["assign", "run", "shops.csv", "--out", "shops.csv"]) == 2
