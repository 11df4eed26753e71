"""The stability verdict, from given resamples and from real ones."""

import numpy as np
import pytest
from sklearn.cluster import KMeans

import smvgen
from smvgen.api import modelling
from smvgen.model.storage import model_from_json, model_to_json
from smvgen.stability import Resamples

NAN = float("nan")


@pytest.fixture
def checked(monkeypatch):
    """Checks a run whose clusters 1, 5 and 8 have the given Jaccard indices in each resample."""

    def check(jaccard, restarts=1, **options):
        resamples = Resamples((1, 5, 8), np.array(jaccard, float))
        monkeypatch.setattr(modelling, "resample", lambda *_: resamples)
        trace = smvgen.Trace.from_labels([[1, 5, 5, 8], [1, 1, 5, 8]], [[0], [1], [5], [9]])
        return smvgen.check([trace] * restarts, checks=["process", "stability"], **options)

    return check


@pytest.mark.parametrize("restarts", [1, 3])
def test_the_counterexample_names_the_resample_and_the_cluster(checked, engine, restarts):
    # Cluster 1 is lost once and is still stable, so only resample 2 shows the fault.
    jaccard = [[0.5, 0.8, 1], [1, 0.8, 1], [1, 0.2, NAN], [1, 0.8, 1]]
    specs = ["stable[1] & !stable[5]", "G !lost[8]", "AG !lost[1]", "AG stability(1) > 0.87"]
    report = checked(jaccard, restarts, engine=engine, specs=specs)
    found = report.stability
    assert (found.verdict, found.unstable) == ("invalid", [5])
    assert (found.resample, found.cluster, found.jaccard) == (2, 5, 0.2)
    assert [spec.holds for spec in report.specs] == [True, True, False, True]
    assert report.specs[2].counterexample.resample == 0
    assert "cluster 5 dissolved" in " ".join(str(report).split())


@pytest.mark.parametrize(
    ("jaccard", "verdict"),
    [
        ([[1, 0.5, 1], [1, 1, NAN]], "valid"),
        ([[1, 0.49, 1], [1, 1, NAN]], "invalid"),
        ([[1, 1, NAN]], "inconclusive"),
        ([[1, 0, NAN]], "invalid"),
    ],
)
def test_verdicts(checked, symbolic_engine, jaccard, verdict):
    for encoding in ("compact", "paper"):
        report = checked(jaccard, engine=symbolic_engine, encoding=encoding)
        assert report.stability.verdict == verdict
        assert model_to_json(model_from_json(text := model_to_json(report.model))) == text


def test_the_round_trip_by_hand(checked, by_hand, tmp_path):
    report = checked([[1, 0.8, 1], [1, 0.1, 1]], engine="explicit")
    report.save(tmp_path / "run")
    for options in ([], ["-dcx"]):
        (tmp_path / "out").write_text(by_hand(tmp_path / "run/model.smv", *options))
        assert smvgen.explain(tmp_path / "run", tmp_path / "out").stability == report.stability


def test_real_refits(pynusmv):
    rng = np.random.default_rng(0)
    groups = rng.normal(size=(150, 2)) + np.repeat([[0, 0], [20, 0], [0, 20]], 50, axis=0)
    cloud = rng.normal(size=(150, 5))
    reports = [smvgen.verify(KMeans(3, random_state=0), X, engine=pynusmv) for X in (groups, cloud)]
    assert [report.stability.verdict for report in reports] == ["valid", "invalid"]
    found, resamples = reports[1].stability, reports[1].resamples
    assert resamples.jaccard[found.resample, found.cluster] == found.jaccard < 0.75


def test_no_clusters(engine):
    trace = smvgen.Trace.from_labels([[-1, -1, -1]], [[0], [1], [2]])
    assert smvgen.check(trace, engine=engine).stability.verdict == "inconclusive"
