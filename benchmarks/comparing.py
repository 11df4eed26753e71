"""How good a partition `compare` picks, and what a sweep costs.

    python -m benchmarks.comparing [FOLDER]

FOLDER holds real tasks, each with known classes and ten partitions, and a tasks.py that reads them.
"""

import runpy
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score

import smvgen
from benchmarks.harness import Row, cost, seconds


def picks(folder: Path) -> Iterator[Row]:
    chosen, best, mean = [], [], []
    for task in runpy.run_path(str(folder / "tasks.py"))["tasks"](folder):
        agreements = {
            name: adjusted_rand_score(task.classes, run) for name, run in task.runs.items()
        }
        comparison = smvgen.compare(task.X, task.runs, engine="explicit", n_jobs=1)
        chosen.append(agreements[comparison.best.title])
        best.append(max(agreements.values()))
        mean.append(np.mean(list(agreements.values())))
    picked = float(np.mean(chosen))
    work = f"ARI of the partition that compare picks, over {len(chosen)} tasks"
    yield Row(work, f"{picked:.3f}", "at least 0.75", picked >= 0.75)
    yield Row("ARI of the best partition; of all", f"{np.mean(best):.3f}; {np.mean(mean):.3f}")


def measure() -> Iterator[Row]:
    X, _ = make_blobs(50_000, 4, centers=6, random_state=0)
    for name in ("kmeans", "birch"):
        sweep = partial(smvgen.compare, X, name, n_jobs=1)
        nine, one = seconds(partial(sweep, range(2, 11)), 1), seconds(partial(sweep, 6), 1)
        yield cost(f"compare, {name} at nine values of k, 50,000 x 4", nine, one, "one k", None)


if __name__ == "__main__":
    for row in picks(Path(sys.argv[1])) if sys.argv[1:] else measure():
        print(row, flush=True)
