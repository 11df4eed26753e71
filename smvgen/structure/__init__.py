"""Does the final partition fit the data? The evidence behind the structure verdict."""

from smvgen.structure.assessment import assess
from smvgen.structure.evidence import RULES, Evidence, Finding, Rule

__all__ = ["RULES", "Evidence", "Finding", "Rule", "assess"]
