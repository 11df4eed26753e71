"""Clusters followed through periods: lasting names, events, and who moved."""

from smvgen.tracking.following import Observed, extended
from smvgen.tracking.periods import Cluster, Event, Kind, Lineage, Period, Standing

__all__ = ["Cluster", "Event", "Kind", "Lineage", "Observed", "Period", "Standing", "extended"]
