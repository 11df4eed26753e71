import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.base import clone
from sklearn.cluster import DBSCAN, KMeans
from sklearn.datasets import make_circles, make_moons
from sklearn.metrics import adjusted_rand_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import smvgen
from smvgen.repairing import Obstacle, mend

QUICK = {"engine": "explicit", "checks": ["process", "structure"]}


def blobs(k=4, size=100, dimensions=2):
    classes = np.repeat(np.arange(k), size)
    points = np.random.default_rng(0).normal(size=(len(classes), dimensions))
    points[:, :2] += 12 * np.column_stack(np.divmod(classes, int(np.ceil(np.sqrt(k)))))
    return points, classes


def spoiled(points, classes):
    """Blob 0 is halved, blobs 1 and 2 are joined, and the others are right."""
    labels = np.where(classes == 2, 1, classes)
    labels[(classes == 0) & (points[:, 0] > 0)] = 2
    return labels


def repair(labels, points, metric=None, **options):
    return smvgen.verify(labels, points, metric=metric, **QUICK).repair(**options)


def actions(report):
    return [change.action for step in report.steps for change in step.changes]


@pytest.mark.parametrize(("size", "dimensions"), [(100, 2), (100, 50), (10_000, 2), (3000, 8)])
def test_parts_are_merged_and_a_mixed_cluster_is_split(size, dimensions):
    points, classes = blobs(5, size, dimensions)
    labels = spoiled(points, classes)
    better = repair(labels, points)
    assert adjusted_rand_score(classes, better.labels) == 1
    assert actions(better) == ["merge", "split"]
    assert (better.labels[classes > 2] == labels[classes > 2]).all()
    assert (better.labels_before == labels).all()
    assert (better.structure.verdict, better.process.verdict) == ("valid", "valid")
    assert better.steps[-1].trust == better.trust
    assert better.repair().unrepaired.startswith("The run is unchanged: every cluster is trusted")


@pytest.mark.parametrize("k", [2, 5])
@pytest.mark.parametrize(
    ("points", "classes"),
    [
        make_moons(500, noise=0.06, random_state=0),
        make_circles(900, noise=0.04, factor=0.5, random_state=0),
    ],
)
def test_straight_cuts_of_curves_are_redrawn(points, classes, k):
    better = smvgen.verify(KMeans(k, random_state=0), points, **QUICK).repair()
    assert adjusted_rand_score(classes, better.labels) > 0.98


@pytest.mark.parametrize("size", [100, 8000])
def test_noise_in_a_crowd_is_settled_and_strays_stay_noise(size):
    points, classes = blobs(4, size)
    labels = np.r_[np.where(np.arange(len(classes)) % 3, classes, -1), -1, -1]
    better = repair(labels, np.vstack([points, [[60, 60], [-50, 6]]]))
    assert (better.labels[:-2] == classes).mean() > 0.95
    assert set(better.labels[:-2] - classes) <= {0, -1, -2, -3, -4}
    assert better.labels[-2:].tolist() == [-1, -1]
    assert "settle" in actions(better)


def test_objects_in_the_wrong_cluster_are_moved():
    points, classes = blobs()
    labels = np.where(np.arange(400) % 4, classes, (classes + 1) % 4)
    assert (repair(labels, points).labels == classes).all()


@pytest.mark.parametrize("label", [-1, 0])
def test_clusters_are_found_where_the_run_had_none(label):
    points, classes = blobs(6)
    assert adjusted_rand_score(classes, repair(np.full(600, label), points).labels) > 0.95


def test_a_rare_distant_group_is_split_off():
    points, classes = blobs(2, 20_000)
    points[:25, 0] -= 60
    better = repair(classes, points)
    assert set(better.labels[:25]) == {2} and (better.labels[25:] == classes[25:]).all()


@pytest.mark.parametrize("dimensions", [1, 2, 10])
def test_no_groups_are_invented_in_one_cloud(dimensions):
    points = np.random.default_rng(0).random((1000, dimensions))
    report = smvgen.verify(KMeans(4, random_state=0), points, **QUICK)
    same = report.repair()
    assert (same.labels == report.labels).all() and same.steps == ()
    assert "no gaps" in same.unrepaired and same.unrepaired in " ".join(repr(same).split())


def test_pinned_clusters_stay_and_a_cap_holds():
    points, classes = blobs(5)
    labels = spoiled(points, classes)
    pinned = repair(labels, points, pin=[0])
    assert ((pinned.labels == 0) == (labels == 0)).all() and actions(pinned) == ["split"]
    capped = repair(labels, points, max_clusters=4)
    assert capped.n_clusters == 4 and actions(capped) == ["merge"]
    assert "max_clusters=2 cannot be met" in repair(labels, points, max_clusters=2).unrepaired


@pytest.mark.parametrize("options", [{"pin": 9}, {"max_clusters": 1}, {"max_clusters": "3"}])
def test_bad_limits_are_refused(options):
    with pytest.raises(smvgen.InputError, match=r"no cluster '9'|whole number"):
        repair(*blobs()[::-1], **options)


def test_names_are_kept_and_a_matrix_will_do():
    points, classes = blobs(5)
    names = np.array(["a", "b", "c", "T cells", "new 1"])[spoiled(points, classes)]
    better = repair(names, cdist(points, points, "cityblock"), "precomputed")
    assert adjusted_rand_score(classes, better.labels) == 1
    assert {"b", "T cells", "new 1", "new 2"} < set(better.labels)


@settings(max_examples=25)
@given(st.integers(0, 2**32 - 1), st.integers(1, 60), st.none() | st.integers(2, 6))
def test_a_repair_keeps_its_promises(seed, size, cap):
    random = np.random.default_rng(seed)
    points, classes = blobs(int(random.integers(1, 6)), size)
    points = points.round(int(random.integers(0, 3)))
    halves = classes * 2 + (points[:, 0] % 12 < 6)
    labels = random.integers(-1, 6, 12)[halves]
    labels = np.where(
        random.random(len(labels)) < 0.05, random.integers(-1, 6, len(labels)), labels
    )
    labels[0], points[0] = 0, 0.5
    if len(points) < 2:
        return
    report = smvgen.verify(labels, points, **QUICK)
    better = report.repair(max_clusters=cap, pin=0)
    assert ((better.labels == 0) == (labels == 0)).all()
    for cluster in (cluster for cluster in report.clusters if cluster.trust >= 0.8):
        assert (better.labels[labels == cluster.name] == cluster.name).all()
    trusts = [report.trust, *(step.trust for step in better.steps)]
    assert trusts == sorted(trusts) and trusts[-1] == better.trust
    assert bool(better.steps) != bool(better.unrepaired)
    assert not better.steps or better.n_clusters <= (cap or np.inf)
    assert all(step.changes and len(step.objects) for step in better.steps)


def test_the_engine_finds_a_step_that_lowered_the_trust(engine):
    points, classes = blobs(5)
    trace = mend(smvgen.Trace.from_labels([spoiled(points, classes)], points), (), None)
    assert not isinstance(trace, Obstacle)
    forged = replace(trace.origin, parameters={"of": "labels", "trust": [0.3, 0.2, 0.9]})
    process = smvgen.check(replace(trace, origin=forged), engine=engine).process
    assert (process.verdict, process.violations) == ("invalid", [2])


def test_a_repair_places_raw_rows_and_knows_the_truth():
    points, classes = blobs()
    frame = pd.DataFrame(points * [1000, 1], columns=["spend", "visits"])
    pipeline = make_pipeline(StandardScaler(), KMeans(7, random_state=0))
    better = smvgen.verify(pipeline, frame, truth=classes, **QUICK).repair()
    assert better.indices["adjusted_rand"] == 1
    assert (better.predict(frame + 0.01) == better.labels).all()


def test_the_command_stores_both_labels(cli):
    status, out, errors = cli("repair", "examples/shops.csv", "-k", 3, "--out", "run", "--json")
    (step,) = json.loads(out)["steps"]
    assert status == 0 and "holds the data and its ids" in errors
    objects = pd.read_csv("run/objects.csv")
    assert np.flatnonzero(objects.before != objects.cluster).tolist() == step["objects"]
    assert step["changes"][0]["action"] == "split"
    assert smvgen.load("run").to_dict()["steps"] == [step]
    assert cli("recheck", "run")[0] == 0
    status, out, _ = cli("repair", "examples/shops.csv", "-k", 3, "--pin", 1)
    assert status == 1 and "unchanged" in out


def advice(estimator, points):
    return " ".join(smvgen.verify(estimator, points, **QUICK).advice)


@pytest.mark.parametrize("size", [100, 4000])
@pytest.mark.parametrize("k", [2, 9])
def test_the_advised_k_gives_a_valid_run_that_gets_no_advice(k, size):
    points, _ = blobs(4, size)
    assert "Try k = 4" in advice(KMeans(k, n_init=3, random_state=0), points)
    assert advice(KMeans(4, n_init=3, random_state=0), points) == ""


def test_the_advised_eps_gives_a_valid_run():
    points, _ = blobs()
    eps = float(advice(DBSCAN(0.35), points).removeprefix("Try eps = ").partition(":")[0])
    assert smvgen.verify(DBSCAN(eps), points, **QUICK).passed()


def test_no_parameter_is_named_unless_it_helps():
    points, _ = make_moons(500, noise=0.06, random_state=0)
    run = KMeans(3, random_state=0)
    assert advice(run, points).startswith("A repair finds 2 clusters")
    assert advice(clone(run).fit_predict(points), points).startswith("A repair finds 2 clusters")
    assert "none gave" in advice(np.arange(50) % 2, np.ones((50, 2)))
    assert "none gave" in advice(run, np.random.default_rng(0).normal(size=(500, 3)))
