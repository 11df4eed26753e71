"""Stability against R's `fpc::clusterboot`, and its cost in plain fits.

    python -m benchmarks.stability [FOLDER]

FOLDER holds datasets as for benchmarks.accuracy. The comparison needs `Rscript` and fpc.
"""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.base import clone
from sklearn.cluster import DBSCAN, AgglomerativeClustering, Birch, KMeans, MiniBatchKMeans
from sklearn.datasets import make_blobs
from sklearn.mixture import GaussianMixture

import smvgen
from benchmarks.harness import Row, cost, seconds
from benchmarks.protocol import Dataset, load
from smvgen.geometry import Space
from smvgen.stability import resample

LARGEST_FOR_R = 2_000
# Prints the partition, and then each cluster's mean over 100 half-samples.
CLUSTERBOOT = """
given <- commandArgs(TRUE); X <- as.matrix(read.table(given[1])); k <- as.integer(given[3])
method <- switch(given[2],
  kmeans = list(clustermethod = fpc::kmeansCBI, krange = k, runs = 10),
  list(clustermethod = fpc::hclustCBI, k = k, method = given[2], scaling = FALSE))
found <- do.call(fpc::clusterboot,
  c(list(X, B = 100, bootmethod = "subset", seed = 1, count = FALSE), method))
cat(found$partition, "\\n", found$subsetmean, "\\n")
"""
PEERS = {
    "kmeans": partial(KMeans, n_init=10, init="random"),
    "ward.D2": AgglomerativeClustering,
    "average": partial(AgglomerativeClustering, linkage="average"),
}


def clusterboot(dataset: Dataset, method: str) -> tuple[np.ndarray, np.ndarray]:
    with tempfile.TemporaryDirectory() as folder:
        script, points = Path(folder, "boot.R"), Path(folder, "points")
        script.write_text(CLUSTERBOOT)
        np.savetxt(points, dataset.points)
        command = ["Rscript", script, points, method, str(dataset.k)]
        printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    labels, means = printed.splitlines()
    return np.array(labels.split(), int), np.array(means.split(), float)


def against_fpc(folder: Path) -> Iterator[Row]:
    """Both judge fpc's own partition, each by refitting its library's form of the algorithm."""
    datasets = [each for each in load(folder) if len(each.points) <= LARGEST_FOR_R]
    for method, build in PEERS.items():
        gaps = []
        for dataset in datasets:
            labels, theirs = clusterboot(dataset, method)
            trace = smvgen.Trace.from_labels([labels], dataset.points)
            ours = resample(replace(trace, estimator=build(n_clusters=dataset.k))).stability
            gaps += abs(ours - theirs)[theirs > 0.85].tolist()
        close = np.mean(np.array(gaps) <= 0.05)
        measured = (
            f"{close:.1%} of {len(gaps)} clusters within 0.05; "
            f"mean gap {np.mean(gaps):.3f}, largest {max(gaps):.3f}"
        )
        yield Row(f"stability against fpc, {method}", measured, "within 0.05", max(gaps) <= 0.05)


def afresh(trace: smvgen.Trace) -> None:
    """Without the work that an earlier call left in the Space."""
    resample(replace(trace, space=Space(trace.space.points)))


def measure() -> Iterator[Row]:
    for objects, features, k, estimator in [
        (20_000, 2, 5, KMeans(5, random_state=0)),
        (20_000, 50, 20, KMeans(20, random_state=0)),
        (20_000, 384, 100, KMeans(100, random_state=0)),
        (200_000, 10, 10, KMeans(10, random_state=0)),
        (1_000_000, 2, 10, KMeans(10, random_state=0)),
        (20_000, 10, 10, MiniBatchKMeans(10, random_state=0)),
        (20_000, 10, 10, GaussianMixture(10, random_state=0)),
        (20_000, 2, 5, DBSCAN(0.3, min_samples=10)),
        (20_000, 2, 5, Birch(n_clusters=5)),
    ]:
        X, _ = make_blobs(objects, features, centers=k, random_state=0)
        trace = smvgen.record(estimator, X)
        ours, plain = seconds(partial(afresh, trace)), seconds(partial(clone(estimator).fit, X))
        work = f"stability of {type(estimator).__name__}, {objects:,} x {features}, k = {k}"
        yield cost(work, ours, plain, "a plain fit", 4)


if __name__ == "__main__":
    for row in against_fpc(Path(sys.argv[1])) if sys.argv[1:] else measure():
        print(row, flush=True)
