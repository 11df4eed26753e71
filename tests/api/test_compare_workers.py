"""Sweeps in real worker processes. Classes are made in functions, so that they travel by value."""

import json
import os
from pathlib import Path

import joblib
import numpy as np
import pytest
import sklearn
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.datasets import make_blobs

import smvgen
from smvgen.cli import main

X, _ = make_blobs(120, centers=[[0, 0], [12, 0], [0, 12]], random_state=0)
IRIS = Path(__file__).parents[2] / "examples/iris.csv"
LOCAL = {
    "host": "127.0.0.1",
    "dashboard_address": None,
    "scheduler_kwargs": {"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    "silence_logs": 50,
}


def halves(before_fitting):
    class Halves(ClusterMixin, BaseEstimator):
        def fit(self, X, y=None):
            before_fitting()
            self.labels_ = (X[:, 0] > 6).astype(int)
            return self

    return Halves()


def sweep(*others, **options):
    return smvgen.compare(X, [*others, "kmeans"], [2, 3, 4], engine="explicit", **options)


def ranking(comparison):
    return [(run.title, run.partition, run.structure, run.process) for run in comparison.runs]


def test_a_small_sweep_starts_no_process():
    seen = []
    sweep(halves(lambda: seen.append(os.getpid())))
    assert set(seen) == {os.getpid()}


def test_a_run_that_kills_its_process_loses_no_other():
    found = sweep(halves(lambda: os._exit(1)), n_jobs=2)
    assert ranking(found) == ranking(sweep())
    assert [run.title for run in found.failures] == ["Halves"]
    assert "worker process died" in found.failures[0].error


def test_a_registered_recorder_reaches_the_workers():
    estimator = halves(lambda: None)

    @smvgen.register_recorder(type(estimator))
    def record(estimator, X):
        return smvgen.Trace.from_labels([np.arange(len(X)) % 2, estimator.fit(X).labels_], X)

    found = sweep(estimator, n_jobs=2)
    assert ranking(found) == ranking(sweep(estimator))
    assert "inconclusive" not in {run.process for run in found.runs}


@pytest.mark.parametrize("backend", ["loky", "multiprocessing", "threading"])
def test_workers_keep_the_configuration_of_scikit_learn(backend):
    def require_configuration():
        assert sklearn.get_config()["working_memory"] == 77

    with sklearn.config_context(working_memory=77), joblib.parallel_config(backend, n_jobs=2):
        found = sweep(halves(require_configuration))
    assert (len(found.runs), found.failures) == (4, ())


@pytest.fixture
def client(cluster_client):
    """The test before may have left its worker restarting."""
    cluster_client.wait_for_workers(1, timeout=120)
    return cluster_client


@pytest.fixture(scope="module")
def cluster_client():
    import dask
    from distributed import Client, LocalCluster

    with (
        dask.config.set({"distributed.scheduler.allowed-failures": 0}),
        LocalCluster(n_workers=1, threads_per_worker=2, **LOCAL) as cluster,
        Client(cluster) as client,
    ):
        yield client


def test_dask_survives_a_killed_worker(client, tmp_path):
    def die_once():
        if not (tmp_path / "died").exists():
            (tmp_path / "died").write_text(str(os.getpid()))
            os._exit(1)

    with joblib.parallel_config(backend="dask"):
        found = sweep(halves(die_once))
    assert int((tmp_path / "died").read_text()) != os.getpid()
    assert found.failures == ()
    assert ranking(found) == ranking(sweep(halves(lambda: None)))


def test_dask_gives_up_only_the_run_that_keeps_killing(client):
    with joblib.parallel_config(backend="dask"):
        found = sweep(halves(lambda: os._exit(1)))
    assert ranking(found) == ranking(sweep())
    assert "worker process died" in found.failures[0].error


def test_the_command_runs_on_a_scheduler(client, capsys):
    from distributed import get_task_stream

    command = ["compare", str(IRIS), "-a", "kmeans", "-k", "2,3", "--engine", "explicit", "--json"]
    with get_task_stream(client) as stream:
        main([*command, "--dask", client.scheduler.address])
    assert len(json.loads(capsys.readouterr().out)["runs"]) == 2
    assert sum(task["key"].startswith("run_task") for task in stream.data) == 2


def test_a_scheduler_without_workers_is_an_error():
    from distributed import Client, LocalCluster

    with (
        LocalCluster(n_workers=0, **LOCAL) as cluster,
        Client(cluster),
        joblib.parallel_config(backend="dask", wait_for_workers_timeout=0.3),
        pytest.raises(smvgen.InputError, match=r"no workers for 0\.3 s"),
    ):
        sweep()
