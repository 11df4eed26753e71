"""Profiles, new rows and timelines.

    python -m benchmarks.using [rows | PERIODS | FOLDER]

FOLDER holds real tasks, as for benchmarks.events, on which unfamiliar rows are counted.
"""

import resource
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.cluster import Birch, BisectingKMeans, KMeans
from sklearn.datasets import make_blobs
from sklearn.mixture import GaussianMixture

import smvgen
from benchmarks.events import tasks
from benchmarks.harness import Row, cost, seconds
from smvgen.profiles import describe

MILLION, K = 1_000_000, 8
OBJECTS = 100_000


def measure() -> Iterator[Row]:
    yield from new_rows()
    yield from timelines(10)


def new_rows() -> Iterator[Row]:
    points, _ = make_blobs(MILLION, 16, centers=K, cluster_std=3, random_state=0)
    frame = pd.DataFrame(points).add_prefix("x")
    kmeans = KMeans(K, n_init=1, random_state=0)
    cases = {
        "K-Means": (kmeans, "none", points),
        "K-Means, scaling the rows too": (kmeans, "standard", points),
        "K-Means, reading and scaling a frame too": (kmeans, "standard", frame),
        "Bisecting K-Means": (BisectingKMeans(K, random_state=0), "none", points),
        "a Gaussian mixture": (GaussianMixture(K, random_state=0), "none", points),
        "BIRCH": (Birch(n_clusters=K, threshold=12), "none", points),
    }
    for name, (estimator, scale, rows) in cases.items():
        table = smvgen.read_table(frame[:20_000], scale=scale)
        report = smvgen.verify(estimator, table, checks=[], engine="explicit")
        own = seconds(partial(report.estimator.predict, table.source.preparation.scaled(points)))
        ours = seconds(partial(report.predict, rows))
        target = None if rows is frame else 2
        yield cost(f"`predict`, 1,000,000 x 16, {name}", ours, own, "its own `predict`", target)
        if name == "K-Means":
            ours = seconds(partial(report.assign, rows))
            yield cost("`assign`, which also marks unfamiliar rows", ours, own, "the same", None)
    trace = smvgen.Trace.from_labels([report.predict(points)], frame)
    ours, fit = seconds(partial(describe, trace)), seconds(partial(kmeans.fit, points), 1)
    yield cost("Profiles of 1,000,000 x 16", ours, fit, "one K-Means fit", None)


def unfamiliar(folder: Path) -> Iterator[Row]:
    """The run lacks one class, and 30% of the objects of the others."""
    shares = defaultdict(list)
    for number, (task, points, classes) in enumerate(tasks(folder)):
        random = np.random.default_rng(number)
        new = classes == random.choice(classes)
        seen = ~new & (random.random(len(new)) < 0.7)
        report = smvgen.verify(classes[seen], points[seen], checks=[], engine="explicit")
        marked = report.assign(points).unfamiliar
        shares[task.split("-")[0]].append((marked[~new & ~seen].mean(), marked[new].mean()))
    for kind, each in shares.items():
        usual, new = np.mean(each, axis=0)
        measured = f"{usual:.1%} of known classes' rows, {new:.0%} of a new class's"
        yield Row(f"unfamiliar, {len(each)} {kind} tasks", measured)


def days(count: int, objects: int) -> Iterator[smvgen.Trace]:
    """The same customers each day, of whom one in a hundred changes group."""
    random = np.random.default_rng(0)
    centres, groups = random.normal(0, 4, (K, 10)), random.integers(0, K, objects)
    ids = pd.Index([f"C{number}" for number in range(objects)], name="customer")
    for _ in range(count):
        groups = np.where(random.random(objects) < 0.01, random.integers(0, K, objects), groups)
        frame = pd.DataFrame(centres[groups] + random.normal(size=(objects, 10)), ids)
        yield smvgen.Trace.from_labels([random.permutation(K)[groups]], frame.add_prefix("x"))


def timelines(count: int) -> Iterator[Row]:
    periods = days(count + 1, OBJECTS)
    start = time.process_time()
    timeline = smvgen.track(next(periods) for _ in range(count))
    whole = time.process_time() - start
    work = f"{count} periods of {OBJECTS:,} objects"
    gigabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    measured = f"{whole:.0f} s of CPU, {gigabytes:.1f} GB, {len(timeline.events)} events"
    yield Row(f"`track`, {work}, with their trust", measured)
    last = next(periods)
    start = time.process_time()
    smvgen.track([timeline, last])
    ours = time.process_time() - start
    yield cost(f"Adding a period to {work}", ours, whole / count, "a period's share of all", 3)
    with tempfile.TemporaryDirectory() as folder:
        timeline.save(folder)
        start = time.process_time()
        smvgen.track([folder, last]).save(folder)
        ours = time.process_time() - start
        megabytes = sum(path.stat().st_size for path in Path(folder).iterdir()) / 1e6
    yield Row("The same, from and to a folder", f"{ours:.1f} s of CPU, {megabytes:.0f} MB")


if __name__ == "__main__":
    (what,) = sys.argv[1:] or ["rows"]
    if what == "rows":
        rows = new_rows()
    else:
        rows = timelines(int(what)) if what.isdecimal() else unfamiliar(Path(what))
    for row in rows:
        print(row, flush=True)
