import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline

import smvgen
from smvgen.errors import InputError

X, TRUTH = make_blobs(300, 3, centers=4, random_state=3)


def test_the_report_hands_back_the_users_clustering():
    frame = pd.DataFrame(X, columns=list("abc"), index=[f"n{i}" for i in range(len(X))])
    report = smvgen.verify(KMeans(4, random_state=1), frame, truth=TRUTH)
    assert (report.labels == KMeans(4, random_state=1).fit(X).labels_).all()
    assert (report.estimator.predict(frame) == report.labels).all()
    assert report.indices["purity"] > 0.95
    objects = report.to_frame()
    assert objects["id"].tolist() == frame.index.tolist()
    assert (objects["suspicion"] == report.suspicion).all()


def test_one_check_alone():
    process, structure = (
        smvgen.verify(KMeans(4), X, checks=[name]) for name in ("process", "structure")
    )
    assert process.structure is process.suspicion is structure.process is None
    assert process.passed() == (process.process.verdict == "valid")
    with pytest.raises(InputError, match="not checked"):
        process.passed("structure")


def test_weights_and_float32_are_stored_for_recheck(tmp_path):
    weights = np.random.default_rng(0).random(len(X)) ** 8
    smvgen.verify(KMeans(9), X.astype(np.float32), sample_weight=weights).save(tmp_path)
    assert smvgen.Trace.load(tmp_path / "trace.npz").origin.dtype == "float32"
    assert {stage.same for stage in smvgen.recheck(tmp_path).stages} == {True}


def test_recheck_says_what_it_could_not_repeat(tmp_path):
    smvgen.check(smvgen.Trace.from_labels([TRUTH], X)).save(tmp_path)
    assert "reproduces as far as it could be repeated" in str(smvgen.recheck(tmp_path))


def test_restarts_need_named_seeds_and_one_dataset():
    with pytest.raises(InputError, match="integer random_state"):
        smvgen.verify(KMeans(4, random_state=np.random.RandomState(0)), X, restarts=2)
    with pytest.raises(InputError, match="same data"):
        smvgen.check([smvgen.record(KMeans(4), data) for data in (X, 2 * X)])


def test_sparse_data_gets_defaults_too():
    assert not smvgen.compare(sparse.csr_matrix(X), k=4).failures


def test_a_pipeline_that_fills_gaps_keeps_the_ids():
    frame = pd.DataFrame(X, columns=list("abc"), index=[f"n{i}" for i in range(len(X))])
    frame.iloc[0, 0] = np.nan
    report = smvgen.verify(make_pipeline(SimpleImputer(), KMeans(4)), frame)
    assert report.to_frame()["id"].tolist() == frame.index.tolist()


def test_recheck_does_not_blame_a_run_that_had_no_seed(tmp_path):
    smvgen.verify(KMeans(4).fit(X), X).save(tmp_path)
    assert "without an integer seed" in " ".join(str(smvgen.recheck(tmp_path)).split())


@pytest.mark.parametrize("options", [{"engine": None}, {"specs": [3]}, {"checks": ["both"]}])
def test_bad_options(options):
    with pytest.raises(InputError):
        smvgen.verify(KMeans(4), X, **options)


def test_specs_from_a_generator_are_not_lost():
    report = smvgen.verify(KMeans(4), X, specs=(f"AG !rs[{i}]" for i in range(2)))
    assert [spec.holds for spec in report.specs] == [False, False]
