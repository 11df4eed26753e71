"""The runs of a comparison, and how their clusters relate."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from smvgen.arrays import Codes
from smvgen.diagnosis.findings import Verdict
from smvgen.engines.protocol import EngineInfo
from smvgen.stability import STABLE
from smvgen.traces.history import Name

_NEARLY_ALL = 0.9


@dataclass(frozen=True)
class Candidate:
    title: str
    algorithm: str
    k: int | None
    seed: int | None
    options: str | None
    """What `smvgen verify` needs to repeat it. None for an estimator or labels from Python."""


@dataclass(frozen=True)
class RankedRun(Candidate):
    trust: float
    stability: float
    """That of its least stable cluster. nan if it has none."""
    structure: Verdict
    process: Verdict
    clusters: int
    noise_share: float
    largest_share: float
    """Of the objects, in its largest cluster or in its noise."""
    indices: Mapping[str, float]
    findings: tuple[str, ...]
    """All that `verify` reports, the most important first."""
    warnings: tuple[str, ...]
    """Those of them that make it unfit for use whatever its trust, each with its advice."""
    partition: str
    """A digest that runs with the same clusters share, whatever they call them."""
    engine: EngineInfo

    @property
    def score(self) -> float:
        """What the runs are ranked by."""
        return self.trust

    @property
    def finding(self) -> str:
        return "".join(self.findings[:1])

    @property
    def is_undermined(self) -> bool:
        """Its structure is valid, but for a reason that nobody wants."""
        return self.structure is Verdict.VALID and bool(self.warnings)

    @property
    def is_usable(self) -> bool:
        return self.structure is Verdict.VALID and not self.warnings

    @property
    def makes_segments(self) -> bool:
        """It divides the objects, reproducibly. A few outliers beside all the rest do not."""
        return self.stability >= STABLE and self.largest_share <= _NEARLY_ALL and not self.warnings


@dataclass(frozen=True)
class FailedRun(Candidate):
    error: str


class Group(NamedTuple):
    name: Name | None
    """None for the noise."""
    size: int
    trust: float


class Judgement(NamedTuple):
    run: RankedRun
    clusters: Sequence[Group]
    """Those that have members, in the order of their codes."""


class Flow(NamedTuple):
    """The objects that a group of one level has in common with a group of the next."""

    before: Name | None
    after: Name | None
    objects: int


@dataclass(frozen=True)
class Level:
    """One partition of a series."""

    title: str
    groups: tuple[Group, ...]
    flows: tuple[Flow, ...]
    """From the level before, the largest first, without the trickles."""


def partition_digest(codes: Codes) -> str:
    """Each cluster is renamed after its first object."""
    first = np.full(codes.max(initial=0) + 3, len(codes))
    np.minimum.at(first, codes, np.arange(len(codes)))
    renamed = np.where(codes < 0, codes, first[codes]).astype("<i8")
    return hashlib.sha256(renamed.tobytes()).hexdigest()[:16]
