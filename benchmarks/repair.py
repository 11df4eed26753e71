"""python -m benchmarks.repair REAL [SHAPES]: what repairs gain, and what they harm.

The folders are those of benchmarks.accuracy.
"""

import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs

import smvgen
from benchmarks.generated import generated_tasks
from benchmarks.harness import Row, cost, seconds
from benchmarks.protocol import Task, real_tasks, shape_tasks
from smvgen.api.checking import labelled
from smvgen.geometry import Space
from smvgen.repairing import Obstacle, mend

HARM = 0.05


def agreements(tasks: Iterable[Task]) -> np.ndarray:
    """(runs, 2): the adjusted Rand index with the classes, before and after the repair."""
    found = []
    for task in (task for task in tasks if task.classes.max() > 0):
        space = Space.of(task.points)
        for labels in task.runs.values():
            mended = mend(replace(labelled(labels, task.points), space=space), (), None)
            after = labels if isinstance(mended, Obstacle) else mended.final_labels
            found.append((task.agreement(labels), task.agreement(after)))
    return np.array(found)


def measure() -> Iterator[Row]:
    """A repair, with the check of its result, over the structure check of the same labels."""
    for objects, features, k in ((2_000, 384, 20), (50_000, 16, 10), (1_000_000, 2, 100)):
        points = make_blobs(
            objects, features, centers=k, center_box=(-3 * k, 3 * k), random_state=1
        )[0]
        labels = KMeans(
            k + k // 2, init="random", max_iter=5, n_init=1, random_state=0
        ).fit_predict(points)
        check = partial(smvgen.verify, labels, points, checks=["structure"])
        checking, repairing = seconds(check, 2), seconds(check().repair, 1)
        work = f"`repair`, {objects:,} x {features}, k = {k + k // 2}"
        yield cost(work, repairing, checking, "structure check", 5)


def main(real: Path, shapes: Path | None = None) -> None:
    families = {"real": real_tasks(real), "generated": generated_tasks(seed=3)}
    families |= {"shapes": shape_tasks(shapes)} if shapes else {}
    print(f"| tasks | runs | mean ARI before | after | runs that lose over {HARM} |")
    for family, tasks in families.items():
        before, after = agreements(tasks).T
        harmed = (after < before - HARM).mean()
        means = f"{before.mean():.3f} | {after.mean():.3f}"
        print(f"| {family} | {len(before)} | {means} | {harmed:.1%} |", flush=True)


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    main(*map(Path, sys.argv[1:]))
