"""Labelled states and specs: what the templates render and the explicit engine evaluates.

State 0 is the initial state. Each run follows with a state for each iteration (or period), then its
`done` state, which loops. With several runs, state 0 branches into all of them. Resamples come
last: the first run's `done` state branches into them, and they loop in its place.
"""

import math
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Literal

from smvgen.model.formulas import Formula
from smvgen.model.rewriting import at_half_speed, portable

Ranges = tuple[tuple[int, int], ...]
"""Sorted, inclusive ranges of states."""
Encoding = Literal["compact", "paper"]
Kind = Literal["run", "timeline"]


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
    STABILITY = "stability"
    TIMELINE = "timeline"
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
    written: str = ""
    """As the user wrote it, where `formula` has a proposition in place of each atom."""

    @property
    def text(self) -> str:
        return self.written or str(self.formula)


@dataclass(frozen=True)
class Proposition:
    ranges: Ranges
    meaning: str = ""

    def holds_in(self, states: Sequence[int]) -> list[bool]:
        flags: list[bool] = []
        for low, high in self.ranges:
            flags += [False] * (low - len(flags)) + [True] * (high + 1 - low)
        flags += [False] * (max(states, default=0) + 1 - len(flags))
        return list(map(flags.__getitem__, states))


@dataclass(frozen=True)
class Run:
    """A chain of states: the iterations of a run, or the periods of a timeline."""

    moved: tuple[int, ...]
    dunn: tuple[float, ...] = ()
    diam: tuple[float, ...] = ()
    seed: int | None = None
    labels: tuple[str, ...] = ()
    """What the user calls each state, if not by its number."""
    first: int = 1
    """The state of iteration 1."""
    trust: tuple[float, ...] = ()
    """The partition's, after each iteration of a repair. Empty for any other run."""

    def __len__(self) -> int:
        return len(self.moved)

    @property
    def done(self) -> int:
        return self.first + len(self)

    @property
    def trends(self) -> tuple[str, ...]:
        """The propositions of which one is false in an iteration that breaks the process."""
        return ("trustUp",) if self.trust else ("DunnUp", "diamDown")

    @property
    def why_inconclusive(self) -> str:
        """Empty if the run has a process to judge."""
        if self.trust:
            return ""
        if len(self) == 1:
            return "The run has one iteration, so there is no process to check."
        if math.isnan(self.dunn[-1]):
            return "The run ends with fewer than two clusters, so its Dunn index is undefined."
        return ""


@dataclass(frozen=True)
class Resampling:
    """How each final cluster of the first run fared when the algorithm ran on other samples."""

    clusters: tuple[int | str, ...]
    indices: tuple[int, ...]
    """Each cluster's i in stable[i] and lost[i]."""
    jaccard: tuple[tuple[float, ...], ...]
    """(resamples, clusters); nan where a resample has none of the cluster's objects."""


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
    kind: Kind = "run"
    resampling: Resampling | None = None

    @cached_property
    def resample_states(self) -> range:
        first = self.runs[-1].done + 1
        return range(first, first + (len(self.resampling.jaccard) if self.resampling else 0))

    @property
    def n_states(self) -> int:
        return self.resample_states.stop

    @cached_property
    def junctions(self) -> Mapping[int, Sequence[int]]:
        """The successors of the states that branch or loop. Any other leads to the next number."""
        ends = (*(run.done for run in self.runs), *self.resample_states)
        junctions: dict[int, Sequence[int]] = {state: (state,) for state in ends}
        junctions[0] = tuple(run.first for run in self.runs)
        if self.resample_states:
            junctions[self.runs[0].done] = self.resample_states
        return junctions

    def successors(self, state: int) -> Sequence[int]:
        return self.junctions.get(state) or (state + 1,)

    def paths(self, start: int = 0) -> Iterator[list[int]]:
        """Every path from the state, up to the state in which it stays for ever."""
        last = start if start in self.junctions else self.runs[self.run_of(start)].done
        stretch = list(range(start, last + 1))
        for successor in self.junctions[last]:
            for rest in self.paths(successor) if successor != last else [[]]:
                yield stretch + rest

    def run_of(self, state: int) -> int:
        """The position of the state's run. The initial state and the resamples give 0."""
        if state == 0 or state in self.resample_states:
            return 0
        return bisect_right(self.runs, state, key=lambda run: run.first) - 1

    def counters(self, state: int) -> tuple[int, int]:
        """The state in SMV: `step`, and `resample_number`, which counts from 1.

        A resample keeps the step that it branches from, so that steps are written in the same way
        with and without resamples.
        """
        if state in self.resample_states:
            return self.runs[0].done, state - self.runs[-1].done
        return state, 0

    def by_counter(self, ranges: Ranges) -> tuple[Ranges, Ranges]:
        """As ranges of each of the two counters."""
        last = self.runs[-1].done
        steps = tuple((low, min(high, last)) for low, high in ranges if low <= last)
        return steps, tuple(
            (max(low - last, 1), high - last) for low, high in ranges if high > last
        )

    def differences(self, other: "Model") -> list[str]:
        """The propositions of both that differ in some iteration of their runs."""
        states = [state for run in self.runs for state in range(run.first, run.done)]
        theirs = other.propositions
        return [
            name
            for name, mine in self.propositions.items()
            if name in theirs
            and mine.ranges != theirs[name].ranges
            and mine.holds_in(states) != theirs[name].holds_in(states)
        ]

    def encoded(self, formula: Formula) -> Formula:
        """The formula as the SMV text states it. The paper's form compares, then allocates."""
        return at_half_speed(portable(formula)) if self.encoding == "paper" else portable(formula)
