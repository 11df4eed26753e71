"""Which clusters are real? Trust in each, and the evidence behind the structure verdict."""

from smvgen.structure.assessment import assess, evidence_of
from smvgen.structure.evidence import (
    RULES,
    UNDERMINING,
    ClusterTrust,
    Doubt,
    Evidence,
    Finding,
    Rule,
    Suspicion,
)
from smvgen.structure.judgement import judge
from smvgen.structure.trust import TRUSTED, Kind

__all__ = [
    "RULES",
    "TRUSTED",
    "UNDERMINING",
    "ClusterTrust",
    "Doubt",
    "Evidence",
    "Finding",
    "Kind",
    "Rule",
    "Suspicion",
    "assess",
    "evidence_of",
    "judge",
]
