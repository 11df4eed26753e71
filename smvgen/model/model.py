"""Labelled states and CTL specs: what the templates render and the explicit engine evaluates.

State 0 is the initial state. Each run follows with a state for each iteration, then its `done`
state, which loops. With several runs, state 0 branches into all of them.
"""

import math
from bisect import bisect_right
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Literal

from smvgen.model.ctl import Formula

Ranges = tuple[tuple[int, int], ...]
"""Sorted, inclusive ranges of states."""
Encoding = Literal["compact", "paper"]


def as_ranges(numbers: Iterable[int]) -> Ranges:
    """[5, 7, 8, 9] -> ((5, 5), (7, 9))."""
    ranges: list[tuple[int, int]] = []
    for number in numbers:
        start = ranges.pop()[0] if ranges and ranges[-1][1] == number - 1 else number
        ranges.append((start, number))
    return tuple(ranges)


class Role(StrEnum):
    PROCESS = "process"
    STRUCTURE = "structure"
    GRAPH = "graph"
    RESTARTS = "restarts"
    USER = "user"
    DIAGNOSTIC = "diagnostic"


@dataclass(frozen=True)
class Spec:
    name: str
    formula: Formula
    role: Role
    meaning: str


@dataclass(frozen=True)
class Proposition:
    ranges: Ranges
    meaning: str = ""

    def holds_in(self, states: Iterable[int]) -> list[bool]:
        edges = [edge for low, high in self.ranges for edge in (low, high + 1)]
        return [bisect_right(edges, state) % 2 == 1 for state in states]


@dataclass(frozen=True)
class Run:
    first: int
    """The state of iteration 1."""
    seed: int | None
    dunn: tuple[float, ...]
    diam: tuple[float, ...]
    moved: tuple[int, ...]

    def __len__(self) -> int:
        return len(self.moved)

    @property
    def done(self) -> int:
        return self.first + len(self)

    @property
    def why_inconclusive(self) -> str:
        """Empty if Definition 3 can judge the run."""
        if len(self) == 1:
            return "The run has one iteration, so there is no process to check."
        if math.isnan(self.dunn[-1]):
            return "The run ends with fewer than two clusters, so its Dunn index is undefined."
        return ""


@dataclass(frozen=True)
class Model:
    title: str
    runs: tuple[Run, ...]
    propositions: Mapping[str, Proposition]
    specs: tuple[Spec, ...]
    growing: bool
    """Which program graph the runs are paths of."""
    encoding: Encoding
    fingerprint: str
    """A name made from the data, the runs and their propositions."""

    @property
    def n_states(self) -> int:
        return self.runs[-1].done + 1

    @cached_property
    def _done_states(self) -> frozenset[int]:
        return frozenset(run.done for run in self.runs)

    def successors(self, state: int) -> tuple[int, ...]:
        if state == 0:
            return tuple(run.first for run in self.runs)
        return (state,) if state in self._done_states else (state + 1,)

    def run_of(self, state: int) -> int:
        """The position of the run that the state belongs to. The initial state gives 0."""
        return max(0, bisect_right(self.runs, state, key=lambda run: run.first) - 1)

    def encoded(self, formula: Formula) -> Formula:
        """The formula as the SMV text states it. The paper's form compares, then allocates."""
        return formula.at_half_speed() if self.encoding == "paper" else formula
