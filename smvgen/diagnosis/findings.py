"""What a diagnosis says. Iterations count from 1, objects from 0."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from smvgen.diagnosis.objects import Violation
from smvgen.structure import Finding
from smvgen.traces.history import Name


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
    """Those up to the one that breaks the spec. With none, it is broken from the start."""
    reaches_end: bool
    """No single iteration breaks the spec: it goes on into the `done` state."""
    objects: list[int]
    """Those that moved in its last iteration: into or out of the clusters that the spec names."""
    seed: int | None
    restart: int


@dataclass(frozen=True)
class ResamplePath(Path):
    """One that shows the fault in a resample, after the end of the first run."""

    resample: int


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
    """Definition 3, or for a repair, that trust never falls."""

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
class Stability:
    verdict: Verdict
    specs: list[SpecResult]
    unstable: list[Name] = field(default_factory=list)
    """The clusters whose mean Jaccard index is too low, the worst first."""
    resample: int | None = None
    """If invalid: the resample, from 0, in which the counterexample ends."""
    cluster: Name | None = None
    """The unstable cluster that fared worst in that resample."""
    jaccard: float | None = None
    """Its Jaccard index there."""


@dataclass(frozen=True)
class Tally:
    """One verdict over all the restarts."""

    some_valid: bool
    every_valid: bool
    witness: int | None
    """The seed of a valid restart."""
    offender: int | None
    """The seed of one that is not."""


@dataclass(frozen=True, eq=False)
class Diagnosis:
    process: Process | None
    structure: Structure | None
    stability: Stability | None
    restarts: Mapping[str, Tally]
    """By check; empty without restarts."""
    specs: list[SpecResult]
    """The users' own."""
    edited: list[str]
    """What differs between the model that was checked and the recorded one."""
