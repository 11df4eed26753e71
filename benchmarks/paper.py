"""python -m benchmarks.paper FOLDER: the experiment of Huang et al. (2014), on labelled datasets.

Every run goes through `smvgen.verify`, so the verdicts are the engine's.
"""

import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from pathlib import Path

import numpy as np

import smvgen
from benchmarks.protocol import Dataset, load, ten_runs
from smvgen.indices import THRESHOLDS, external_indices

ALGORITHMS = {"kmeans": "K-Means", "dbscan": "DBSCAN", "birch": "BIRCH", "som": "SOM"}
# The paper makes one run of each algorithm on each dataset.
PAPERS_RUNS = ("kmeans k-means++ 0", "dbscan middle", "birch", "som")
BETTER = {"dunn": 1, "davies_bouldin": -1, "rmsstd": -1}


@dataclass(frozen=True)
class Outcome:
    dataset: str
    run: str
    good: bool
    passes: dict[str, bool]
    """Both verdicts, and each external index against the paper's threshold."""
    indices: dict[str, float]
    named: np.ndarray
    misassigned: np.ndarray
    invalid: bool


def outcomes(dataset: Dataset) -> Iterator[Outcome]:
    counted = dataset.classes != 0
    runs = ten_runs(dataset) | {"som": smvgen.SOM(dataset.k, random_state=0)}
    for name, estimator in runs.items():
        report = smvgen.verify(estimator, dataset.points)
        labels = report.labels
        external = external_indices(dataset.classes[counted], labels[counted].astype(np.int32))
        passes = {
            "process verdict": report.process.verdict == "valid",
            "structure verdict": report.structure.verdict == "valid",
            **{index: limit.passes(external[index]) for index, limit in THRESHOLDS.items()},
        }
        named = np.isin(np.flatnonzero(counted), report.process.objects)
        yield Outcome(
            dataset.name,
            name,
            dataset.is_good(labels),
            passes,
            dict(report.indices),
            named,
            dataset.misassigned(labels),
            report.process.verdict == "invalid",
        )


def print_table(runs: list[Outcome], rows: dict[str, Callable[[list[Outcome]], float]]) -> None:
    groups = [[run for run in runs if run.run.startswith(prefix)] for prefix in ALGORITHMS]
    print(f"| | {' | '.join(ALGORITHMS.values())} | all |\n{'| --- ' * 6}|")
    for name, score in rows.items():
        print(f"| {name} | {' | '.join(f'{score(group):.2f}' for group in [*groups, runs])} |")


def mean(values: Iterable[float]) -> float:
    return float(np.mean(list(values) or [np.nan]))


def balanced_accuracy(runs: list[Outcome], judge: str) -> float:
    return mean(
        mean(r.passes[judge] == good for r in runs if r.good == good) for good in (True, False)
    )


def print_orderings(runs: list[Outcome], is_good: Callable[[Outcome], bool]) -> None:
    """A relative index has no threshold: it can only put two runs on one dataset in order."""
    pairs = [
        (a, b) if is_good(a) else (b, a)
        for a, b in combinations(runs, 2)
        if a.dataset == b.dataset and is_good(a) != is_good(b)
    ]
    for index, sign in BETTER.items():
        values = np.array([[sign * run.indices[index] for run in pair] for pair in pairs])
        good, bad = np.nan_to_num(values, nan=-np.inf).T
        share = mean((good > bad) + (good == bad) / 2)
        print(f"{index} prefers the good run in {share:.2f} of {len(pairs)} good and bad pairs")


def pooled(runs: list[Outcome], hits: str, among: str | None) -> float:
    flags = np.concatenate([getattr(run, hits) for run in runs] or [[]])
    return mean(
        flags[np.concatenate([getattr(r, among) for r in runs])] if among and runs else flags
    )


def main(folder: Path) -> None:
    runs = [outcome for dataset in load(folder) for outcome in outcomes(dataset)]
    judges = list(runs[0].passes)
    print(f"Our protocol: balanced accuracy at passing the good runs, of {len(runs)}\n")
    rows = {judge: partial(balanced_accuracy, judge=judge) for judge in judges}
    for judge in judges[:2]:
        rows[f"good runs that the {judge} rejects"] = lambda group, judge=judge: mean(
            not run.passes[judge] for run in group if run.good
        )
    print_table(runs, rows)
    print_orderings(runs, lambda run: run.good)

    single = [run for run in runs if run.run in PAPERS_RUNS]
    print(f"\nThe paper's protocol: agreement with Entropy < 0.25, over {len(single)} runs\n")
    print_table(
        single,
        {
            judge: lambda group, judge=judge: mean(
                r.passes[judge] == r.passes["entropy"] for r in group
            )
            for judge in judges
            if judge != "entropy"
        },
    )
    print_orderings(single, lambda run: run.passes["entropy"])

    invalid = [run for run in runs if run.invalid]
    print(f"\nAlgorithm 3, pooled over the objects of the {len(invalid)} invalid runs\n")
    print_table(
        invalid,
        {
            "precision": partial(pooled, hits="misassigned", among="named"),
            "recall": partial(pooled, hits="named", among="misassigned"),
            "share misassigned": partial(pooled, hits="misassigned", among=None),
        },
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
