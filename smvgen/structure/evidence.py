"""The rules of the structure verdict, and what an assessment hands to the later stages."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from smvgen.arrays import Codes, Floats
from smvgen.structure.trust import Kind
from smvgen.traces.history import Name


@dataclass(frozen=True)
class Rule:
    proposition: str
    """The SMV name of the fault."""
    spec: str
    meaning: str


TRIVIAL = Rule(
    "trivialPartition",
    "partition_is_not_trivial",
    "There are at least two real clusters, neither one that holds everything nor only specks.",
)
NOISY = Rule("tooMuchNoise", "noise_is_limited", "Few objects are left out of every cluster.")
NO_GAPS = Rule(
    "noGaps", "clusters_have_gaps", "There are clusters to separate, and the data is not one cloud."
)
SPLIT = Rule(
    "shouldSplit", "no_cluster_should_split", "No cluster that matters holds more than one group."
)
MERGE = Rule(
    "shouldMerge", "no_clusters_should_merge", "No group that matters is cut between clusters."
)
RULES = (TRIVIAL, NOISY, NO_GAPS, SPLIT, MERGE)

UNDERMINING = frozenset({"dominant_column", "copied_labels", "id_column"})
"""Findings that say that the clusters are about the wrong thing, whatever their trust."""


@dataclass(frozen=True)
class Finding:
    kind: str
    clusters: tuple[Name, ...]
    evidence: Mapping[str, float | int | str]
    proposition: str | None = None
    """The fault that this finding shows, or None for a warning that fails nothing."""
    message: str = ""
    """The reports add this and the advice."""
    advice: str = ""


@dataclass(frozen=True)
class ClusterTrust:
    name: Name
    size: int
    trust: float
    kind: Kind
    measures: Mapping[str, float]
    """What the trust rests on."""


class Doubt(IntEnum):
    """Why an object is suspect."""

    NONE = 0
    NOISE_IN_CROWD = 1
    OTHER_GROUP = 2
    OTHER_LINKS = 3
    OTHER_SHAPE = 4


@dataclass(frozen=True, eq=False)
class Suspicion:
    """An entry for each object."""

    scores: Floats
    """From 0 to 1: higher is more likely misassigned."""
    doubts: NDArray[np.int8]
    rivals: Codes
    """The code of the cluster that it may belong in, or NOISE."""


@dataclass(frozen=True, eq=False)
class Evidence:
    trust: float
    clusters: tuple[ClusterTrust, ...]
    """Those that have members, in the order of their codes."""
    propositions: Mapping[str, bool]
    """For each rule, whether the partition breaks it."""
    weak: bool
    """It breaks none, but its trust is too low for it to be called valid."""
    findings: tuple[Finding, ...]
    """The most important first."""
    suspicion: Suspicion

    @property
    def could_be_better(self) -> bool:
        flawed = any(cluster.kind in (Kind.MIXED, Kind.PART) for cluster in self.clusters)
        return flawed or self.weak or any(self.propositions.values())
