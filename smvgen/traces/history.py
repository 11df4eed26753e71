"""The assignments of a run, held as what changed in each iteration."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from smvgen import limits
from smvgen.arrays import NOISE, PENDING, Codes, Flags, Rows

Name = int | str


class Step(NamedTuple):
    """The objects whose cluster changed in one iteration, in rising order, and where they went."""

    rows: Rows
    codes: Codes


class Moves(NamedTuple):
    rows: Rows
    before: Codes
    after: Codes


@dataclass(frozen=True, eq=False)
class History:
    """Every object is pending before the first step."""

    n_objects: int
    steps: tuple[Step, ...]
    names: tuple[Name, ...]
    """What the user calls the cluster with each code."""

    def __post_init__(self) -> None:
        limits.require_within(len(self.steps), limits.ITERATIONS, "iterations")
        limits.require_within(len(self.names), limits.CLUSTERS, "clusters")

    @classmethod
    def of_codes(cls, assignments: Iterable[Codes]) -> "History":
        """From an algorithm that numbers its clusters from 0 and never renumbers them.

        Only one assignment is held at a time, and the caller may reuse its array.
        """
        steps: list[Step] = []
        current = np.empty(0, np.int32)
        for codes in assignments:
            if not steps:
                current = np.full(len(codes), PENDING, np.int32)
            rows = np.flatnonzero(codes != current)
            current[rows] = codes[rows]
            steps.append(Step(rows, current[rows]))
            limits.require_within(len(steps), limits.ITERATIONS, "iterations")
        return cls.of_steps(len(current), steps)

    @classmethod
    def of_steps(cls, n_objects: int, steps: Sequence[Step]) -> "History":
        """Clusters are named by their codes."""
        highest = max((int(step.codes.max(initial=NOISE)) for step in steps), default=NOISE)
        return cls(n_objects, tuple(steps), tuple(range(highest + 1)))

    def __len__(self) -> int:
        return len(self.steps)

    def assignments(self) -> Iterator[Codes]:
        """The codes after each iteration, in one array that is overwritten: copy what you keep."""
        current = np.full(self.n_objects, PENDING, np.int32)
        for step in self.steps:
            current[step.rows] = step.codes
            yield current

    @cached_property
    def final(self) -> Codes:
        *_, last = self.assignments()
        last.flags.writeable = False
        return last

    @cached_property
    def counted(self) -> Flags:
        """Objects that end as noise stay out of the indices and the moves of every iteration."""
        return np.asarray(self.final != NOISE)

    @cached_property
    def digest(self) -> str:
        """The SHA-256 of every step."""
        digest = hashlib.sha256()
        for step in self.steps:
            digest.update(
                np.concatenate([[len(step.rows)], step.rows, step.codes], dtype="<i4").data
            )
        return digest.hexdigest()

    def moves(self) -> Iterator[Moves]:
        """The counted objects that changed cluster in each iteration."""
        current = np.full(self.n_objects, PENDING, np.int32)
        for step in self.steps:
            keep = self.counted[step.rows]
            rows, after = step.rows[keep], step.codes[keep]
            yield Moves(rows, current[rows], after)
            current[rows] = after

    def pending_counts(self) -> list[int]:
        """How many objects, counted or not, are still pending after each iteration."""
        pending = np.ones(self.n_objects, bool)
        counts, count = [], self.n_objects
        for step in self.steps:
            now = step.codes == PENDING
            count += int(np.count_nonzero(now)) - int(np.count_nonzero(pending[step.rows]))
            pending[step.rows] = now
            counts.append(count)
        return counts

    def named(self, codes: Codes) -> NDArray[Any]:
        """Codes as the user's labels: integers, or objects if any name is text."""
        numeric = all(isinstance(name, int) for name in self.names)
        # The negative codes index from the end.
        return np.array([*self.names, PENDING, NOISE], np.int64 if numeric else object)[codes]

    def describe(self, code: int) -> str:
        return {NOISE: "noise", PENDING: "pending"}.get(code) or str(self.names[code])
