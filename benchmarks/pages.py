"""The HTML report's size, and the time that it takes to write."""

from collections.abc import Iterator
from functools import partial

from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs

import smvgen
from benchmarks.harness import Row, cost, seconds

# (objects, columns, clusters). The clusters overlap, so the wide ones need the neighbour map.
SHAPES = [(400, 2, 4), (2_000, 16, 26), (5_000, 384, 20), (100_000, 16, 12)]


def measure() -> Iterator[Row]:
    for objects, columns, k in SHAPES:
        points, _ = make_blobs(objects, columns, centers=k, cluster_std=4, random_state=0)
        verify = partial(smvgen.verify, KMeans(k, n_init=1, random_state=0), points)
        checking, report = seconds(verify, 2), verify()
        kilobytes = len(report.to_html().encode()) / 1_000
        work = f"`to_html`, {objects:,} x {columns}, k = {k}: {kilobytes:,.0f} kB"
        yield cost(work, seconds(report.to_html), checking, "`verify`", None)
