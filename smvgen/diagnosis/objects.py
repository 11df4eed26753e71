"""Algorithm 3: from the iterations that broke the run to the objects that moved in them."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from smvgen.arrays import PENDING, Flags
from smvgen.traces.history import History, Moves


@dataclass(frozen=True, eq=False)
class Violation:
    iteration: int
    moves: Moves
    named: Flags
    """For each move, whether Algorithm 3 names its object."""


def blame(history: History, iterations: Collection[int]) -> tuple[Violation, ...]:
    violating = set(iterations)
    violations: list[Violation] = []
    unsettled: list[int] = []
    for iteration, moves in enumerate(history.moves() if violating else (), 1):
        if len(moves.rows):
            # If the next moves do no harm, the objects that stay put were rightly moved.
            for position in unsettled if iteration not in violating else ():
                earlier = violations[position]
                named = np.isin(earlier.moves.rows, moves.rows) | (earlier.moves.before == PENDING)
                violations[position] = Violation(earlier.iteration, earlier.moves, named)
            unsettled = []
        if iteration in violating:
            unsettled.append(len(violations))
            violations.append(Violation(iteration, moves, np.ones(len(moves.rows), bool)))
    return tuple(violations)


def named_objects(violations: Collection[Violation]) -> list[int]:
    rows = [violation.moves.rows[violation.named] for violation in violations]
    return np.unique(np.concatenate(rows)).tolist() if rows else []
