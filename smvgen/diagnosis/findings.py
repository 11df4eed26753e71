"""What a diagnosis says. Iterations count from 1, objects from 0."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from smvgen.diagnosis.objects import Violation
from smvgen.structure import Finding


class Verdict(StrEnum):
    VALID = "valid"
    INVALID = "invalid"
    INCONCLUSIVE = "inconclusive"

    def __repr__(self) -> str:
        return repr(self.value)


@dataclass(frozen=True)
class Path:
    """A counterexample, in the run's own terms."""

    iterations: list[int]
    """Those that it passes through. It shows the fault in the last; with none, at the start."""
    reaches_end: bool
    """It goes on into the `done` state."""
    objects: list[int]
    """Those that moved in its last iteration: into or out of the clusters that the spec names."""
    seed: int | None
    restart: int


@dataclass(frozen=True)
class SpecResult:
    name: str
    formula: str
    holds: bool | None
    """None if the engine did not decide it."""
    meaning: str = ""
    counterexample: Path | None = None


@dataclass(frozen=True)
class Process:
    """Definition 3."""

    verdict: Verdict
    specs: list[SpecResult]
    reason: str = ""
    """Why the verdict is inconclusive."""
    vacuous: bool = False
    violations: list[int] = field(default_factory=list)
    cause: list[int] = field(default_factory=list)
    objects: list[int] = field(default_factory=list, repr=False)
    details: tuple[Violation, ...] = field(default=(), repr=False, compare=False)


@dataclass(frozen=True)
class Structure:
    verdict: Verdict
    specs: list[SpecResult]
    findings: tuple[Finding, ...] = ()


@dataclass(frozen=True)
class Tally:
    """One verdict over all the restarts."""

    some_valid: bool
    every_valid: bool
    witness: int | None
    """The seed of a valid restart."""
    offender: int | None
    """The seed of one that is not."""


@dataclass(frozen=True)
class Diagnosis:
    process: Process | None
    structure: Structure | None
    restarts: Mapping[str, Tally]
    """By check; empty without restarts."""
    specs: list[SpecResult]
    """The users' own."""
    edited: list[str]
    """What differs between the model that was checked and the recorded one."""
