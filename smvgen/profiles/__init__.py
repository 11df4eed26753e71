"""Clusters in use: what each one is, and where a new row goes."""

from smvgen.profiles.describing import Profile, Summary, describe, meaningful_columns
from smvgen.profiles.rules import Rule

__all__ = ["Profile", "Rule", "Summary", "describe", "meaningful_columns"]
