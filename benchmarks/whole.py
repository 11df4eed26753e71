"""The whole job: `verify` on large inputs, and start-up on a small one."""

import os
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.cluster import KMeans
from sklearn.datasets import load_iris, make_blobs
from sklearn.metrics import silhouette_score

import smvgen
from benchmarks.harness import Row, cost, memory, peak_gigabytes, seconds, speedup

SMVGEN = str(Path(sys.executable).with_name("smvgen"))
IRIS = str(Path(__file__).parents[1] / "examples/iris.csv")


def blobs(n: int, features: int, k: int) -> np.ndarray:
    return make_blobs(n, features, centers=k, center_box=(-50, 50), random_state=7)[0]


def uniform(n: int, features: int, k: int) -> np.ndarray:
    return np.random.default_rng(7).random((n, features))


def kmeans(k: int, init: str = "k-means++") -> KMeans:
    return KMeans(k, init=init, n_init=1, random_state=0)


def _process(X: np.ndarray, estimator: KMeans) -> int:
    return len(smvgen.verify(estimator, X, checks=["process"]).trace)


def _everything(X: np.ndarray, estimator: KMeans) -> None:
    smvgen.verify(estimator, X).to_html()


def _on_fresh(job, data, n: int, features: int, estimator: KMeans) -> None:
    job(data(n, features, estimator.n_clusters), estimator)


def _million() -> Iterator[Row]:
    for data, init, limit in ((blobs, "k-means++", 4), (uniform, "random", 6)):
        X, estimator = data(1_000_000, 2, 100), kmeans(100, init)
        run = f"{data.__name__}, {init} start, {_process(X, estimator)} iterations"
        plain = seconds(partial(kmeans(100, init).fit, X), 2)
        for job, what, factor, gigabytes in (
            (_process, "process check", 1, 1.5),
            (_everything, "both checks and HTML", 2, 2),
        ):
            work = f"`verify`, 1,000,000 x 2, k = 100, {run}, {what}"
            yield cost(
                work, seconds(partial(job, X, estimator), 2), plain, "plain fit", limit * factor
            )
            peak = peak_gigabytes(partial(_on_fresh, job, data, len(X), 2, estimator))
            yield memory("the same: peak memory", peak, gigabytes)


def _wide() -> Iterator[Row]:
    X = blobs(100_000, 64, 50)
    ours = seconds(partial(smvgen.verify, kmeans(50), X), 2)
    theirs = seconds(partial(silhouette_score, X, kmeans(50).fit_predict(X)), 1)
    yield speedup(
        "`verify`, 100,000 x 64, k = 50, both checks", ours, theirs, "`silhouette_score`", 5
    )


def _growth() -> Iterator[Row]:
    for features in (2, 8):
        times, peaks = [], []
        for n in (100_000, 1_000_000):
            X, estimator = blobs(n, features, 20), kmeans(20, "random")
            iterations = _process(X, estimator)
            times.append(seconds(partial(smvgen.verify, estimator, X), 1) / iterations)
            peaks.append(
                peak_gigabytes(partial(_on_fresh, _everything, blobs, n, features, estimator))
            )
        work = f"`verify` from 100,000 to 1,000,000 objects in {features} dimensions"
        yield cost(f"{work}: an iteration", times[1], times[0], "before", 15)
        ratio = peaks[1] / peaks[0]
        yield Row("the same: peak memory", f"{ratio:.2g}x", "at most 10x", ratio <= 10)


def _start_up() -> Iterator[Row]:
    def run(*command: str) -> None:
        subprocess.run(command, capture_output=True, check=True)

    # Without bytecode the baseline is far slower, which would flatter every ratio below.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    baseline = "`import sklearn.cluster`"
    base = seconds(partial(run, sys.executable, "-c", "import sklearn.cluster"), 7)
    verify = partial(run, SMVGEN, "verify", IRIS, "-k", "3")
    warm = seconds(verify, 7)
    yield cost("`smvgen verify examples/iris.csv -k 3`, warm", warm, base, baseline, 1.5)
    yield cost("`smvgen --help`", seconds(partial(run, SMVGEN, "--help"), 7), base, baseline, 0.3)
    again = seconds(partial(smvgen.verify, kmeans(3), load_iris().data), 10)
    yield cost("a second `verify` of Iris in one process", again, base, baseline, 0.03)


def measure() -> Iterator[Row]:
    for part in (_start_up, _million, _wide, _growth):
        yield from part()
