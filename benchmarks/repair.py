"""python -m benchmarks.repair REAL [SHAPES]: what repairs gain, and what they harm.

The folders are those of benchmarks.accuracy.
"""

import sys
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.generated import generated_tasks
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
