"""python -m benchmarks.accuracy FOLDER: how often the structure verdict is right, in Markdown."""

import sys
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path

import numpy as np
from sklearn.cluster import KMeans
from sklearn.datasets import make_moons
from sklearn.metrics import average_precision_score, silhouette_samples

from benchmarks.harness import Row
from benchmarks.protocol import Dataset, load, sweep, ten_runs
from smvgen.geometry import Space
from smvgen.structure import Evidence, assess
from smvgen.structure.thresholds import DEFAULTS, Thresholds

GAPS = [Thresholds(*gaps) for gaps in product((0.3, 0.4, 0.5), (0.6, 0.72, 0.85))]
AGREEMENTS = np.array([0.7, 0.75, 0.8, 0.85, 0.9])
SILHOUETTES = np.linspace(0, 1, 101)
SILHOUETTE_OBJECTS = 3000
SIZES = (200, 2_000, 20_000, 200_000)
SEEDS = 5


def judge(space: Space, labels: np.ndarray, thresholds: Thresholds = DEFAULTS) -> Evidence:
    return assess(space, labels.astype(np.int32), range(labels.max() + 1), thresholds=thresholds)


def is_valid(space: Space, labels: np.ndarray) -> bool:
    return not any(judge(space, labels).propositions.values())


def mean_silhouette(dataset: Dataset, labels: np.ndarray) -> float:
    rows = np.random.default_rng(0).permutation(len(labels))[:SILHOUETTE_OBJECTS]
    if len(np.unique(labels[rows])) < 2:
        return -1.0
    return float(silhouette_samples(dataset.points[rows], labels[rows]).mean())


def balanced_accuracy(good: np.ndarray, valid: np.ndarray) -> np.ndarray:
    """`good` is (datasets, runs), and `valid` may have one more axis, of settings."""
    return (valid[good].mean(axis=0) + 1 - valid[~good].mean(axis=0)) / 2


def cross_validated(good: np.ndarray, valid: np.ndarray) -> float:
    """Each dataset is judged with the setting that does best on all the others."""
    chosen = []
    for held_out in range(len(good)):
        others = np.arange(len(good)) != held_out
        chosen.append(valid[held_out, :, balanced_accuracy(good[others], valid[others]).argmax()])
    return float(balanced_accuracy(good, np.array(chosen)))


def target(work: str, ours: float, theirs: float, at_least: float) -> Row:
    measured = f"{ours:.3f}, silhouette {theirs:.3f}"
    return Row(work, measured, f"at least {at_least:.2f}", ours >= at_least)


def verdict_rows(datasets: Sequence[Dataset]) -> Iterator[Row]:
    good, valid, by_setting, by_silhouette, precisions = [], [], [], [], []
    for dataset in datasets:
        space, counted = Space.of(dataset.points), dataset.classes != 0
        for name, estimator in ten_runs(dataset).items():
            labels = estimator.fit_predict(dataset.points)
            good.append(dataset.is_good(labels))
            valid.append(is_valid(space, labels))
            agreements = [judge(space, labels, gaps).agreement for gaps in GAPS]
            by_setting.append(np.greater_equal.outer(agreements, AGREEMENTS))
            by_silhouette.append(mean_silhouette(dataset, labels) > SILHOUETTES)
            if name.startswith("kmeans") and (wrong := dataset.misassigned(labels)).any():
                ranks = judge(space, labels).suspicion, -silhouette_samples(dataset.points, labels)
                precisions.append([average_precision_score(wrong, rank[counted]) for rank in ranks])

    good, valid = (np.reshape(flags, (len(datasets), -1)) for flags in (good, valid))
    ours, theirs = (np.reshape(flags, (*good.shape, -1)) for flags in (by_setting, by_silhouette))
    in_sample = float(balanced_accuracy(good, valid)), balanced_accuracy(good, theirs).max()
    yield target("verdict: balanced accuracy", *in_sample, 0.87)
    held_out = cross_validated(good, ours), cross_validated(good, theirs)
    yield target("verdict: the same, cross-validated", *held_out, 0.87)
    yield Row("good runs called valid", f"{valid[good].sum()} of {good.sum()}")
    yield Row("other runs called invalid", f"{(~valid[~good]).sum()} of {(~good).sum()}")
    yield target("suspicion: average precision", *np.mean(precisions, axis=0), 0.68)


def recommendation_rows(datasets: Sequence[Dataset]) -> Iterator[Row]:
    chosen = []
    for dataset in datasets:
        space, runs = Space.of(dataset.points), list(sweep(dataset).values())
        truth = np.array([dataset.agreement(labels) for labels in runs])
        scores = [(judge(space, run).score, mean_silhouette(dataset, run)) for run in runs]
        chosen.append([*truth[np.argmax(scores, axis=0)], truth.max()])
    ours, theirs, best = np.mean(chosen, axis=0)
    yield target("recommendation: mean adjusted Rand index", ours, theirs, theirs + 0.1)
    yield Row("the best run of each sweep", f"{best:.3f}")


def good_runs(size: int, seed: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Right partitions of separate, touching, wide, integer, one-hot, skewed and curved data."""
    random = np.random.default_rng(seed)
    classes = random.integers(0, 3, size)
    corners, spread = (
        np.array([[0, 0], [1, 0], [0.5, 0.87]])[classes],
        random.normal(size=(size, 16)),
    )
    plane = 8 * corners + spread[:, :2]
    yield plane, classes
    touching = 4.5 * corners + spread[:, :2]
    yield touching, KMeans(3, n_init=3, random_state=0).fit_predict(touching)
    yield np.column_stack([plane, spread[:, 2:]]), classes
    yield plane.round(), classes
    yield np.column_stack([plane, np.eye(3)[random.integers(0, 3, size)]]), classes
    yield np.exp(plane / 4), classes
    yield make_moons(size, noise=0.06, random_state=seed)


def cut_clouds(size: int, seed: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    random = np.random.default_rng(seed)
    for draw, features in product((random.normal, random.uniform), (1, 2, 10)):
        points = draw(size=(size, features))
        yield points, KMeans(2 + seed, n_init=1, random_state=0).fit_predict(points)


def false_alarm_rows() -> Iterator[Row]:
    for size in SIZES:
        good, cut = (
            [
                is_valid(Space.of(points), labels)
                for seed in range(SEEDS)
                for points, labels in family(size, seed)
            ]
            for family in (good_runs, cut_clouds)
        )
        alarms = f"{good.count(False)} of {len(good)} right partitions fail"
        yield Row(f"{size:,} objects", f"{alarms}, {sum(cut)} of {len(cut)} cuts of a cloud pass")


if __name__ == "__main__":
    if len(sys.argv) != 2 or len(labelled := list(load(Path(sys.argv[1])))) < 2:
        sys.exit("Usage: python -m benchmarks.accuracy FOLDER, with two or more NAME.data.gz in it")
    print("| measure | result | target | met |\n| --- | --- | --- | --- |", flush=True)
    for rows in (verdict_rows(labelled), recommendation_rows(labelled), false_alarm_rows()):
        for row in rows:
            print(row, flush=True)
