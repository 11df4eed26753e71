"""Profiles, new rows and timelines."""

import tempfile
import time
from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from sklearn.cluster import Birch, BisectingKMeans, KMeans
from sklearn.datasets import make_blobs
from sklearn.mixture import GaussianMixture

import smvgen
from benchmarks.harness import Row, cost, seconds
from smvgen.profiles import describe

MILLION, K = 1_000_000, 8
PERIODS, OBJECTS = 365, 100_000


def measure() -> Iterator[Row]:
    yield from new_rows()
    yield from timelines()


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


def days(count: int, objects: int) -> Iterator[smvgen.Trace]:
    """The same customers each day, of whom one in a hundred changes group."""
    random = np.random.default_rng(0)
    centres, groups = random.normal(0, 4, (K, 10)), random.integers(0, K, objects)
    ids = pd.Index([f"C{number}" for number in range(objects)], name="customer")
    for _ in range(count):
        groups = np.where(random.random(objects) < 0.01, random.integers(0, K, objects), groups)
        frame = pd.DataFrame(centres[groups] + random.normal(size=(objects, 10)), ids)
        yield smvgen.Trace.from_labels([random.permutation(K)[groups]], frame.add_prefix("x"))


def timelines(count: int = PERIODS) -> Iterator[Row]:
    periods = days(count + 1, OBJECTS)
    start = time.perf_counter()
    timeline = smvgen.track(next(periods) for _ in range(count))
    whole = time.perf_counter() - start
    work = f"{count} periods of {OBJECTS:,} objects"
    yield Row(f"`track`, {work}, with their trust", f"{whole:.0f} s, {len(timeline.events)} events")
    last = next(periods)
    ours = seconds(lambda: smvgen.track([timeline, last]), 2)
    yield cost(f"Adding a period to {work}", ours, whole / count, "a period's share of all", 3)
    with tempfile.TemporaryDirectory() as folder:
        timeline.save(folder)
        ours = seconds(lambda: smvgen.track([folder, last]).save(folder), 1)
    yield Row("The same, from and to a folder", f"{ours:.1f} s")
