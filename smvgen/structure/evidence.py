"""The rules of the structure verdict, and what an assessment hands to the later stages."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from smvgen.arrays import Floats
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
NO_GAPS = Rule("noGaps", "clusters_have_gaps", "A gap separates at least two clusters.")
SPLIT = Rule(
    "shouldSplit", "no_cluster_should_split", "No large part of a cluster lies beyond a gap."
)
MERGE = Rule(
    "shouldMerge", "no_clusters_should_merge", "No large natural group is cut between clusters."
)
RULES = (TRIVIAL, NOISY, NO_GAPS, SPLIT, MERGE)


@dataclass(frozen=True)
class Finding:
    kind: str
    clusters: tuple[Name, ...]
    evidence: Mapping[str, float | int | str]
    message: str
    advice: str
    proposition: str | None
    """The fault that this finding makes true, or None for a warning that fails nothing."""


@dataclass(frozen=True, eq=False)
class Evidence:
    findings: tuple[Finding, ...]
    """The most important first."""
    suspicion: Floats
    """From 0 to 1 for each object: higher is more likely misassigned."""
    score: float
    """Higher is better, among partitions of the same data."""
    agreement: float
    """The adjusted Rand index of the run and its repair, or 0 where no repair would help."""
    reasons: tuple[str, ...]
    reason_codes: NDArray[np.int32]
    """For each object, its place in `reasons`."""

    @property
    def propositions(self) -> Mapping[str, bool]:
        found = {finding.proposition for finding in self.findings}
        return {rule.proposition: rule.proposition in found for rule in RULES}

    def reason(self, position: int) -> str:
        return self.reasons[int(self.reason_codes[position])]
