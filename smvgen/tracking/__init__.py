"""Clusters followed through periods: lasting names, events, and who moved."""

from smvgen.tracking.arrival import Observed
from smvgen.tracking.following import extended
from smvgen.tracking.periods import Cluster, Event, Kind, Lineage, Period, Standing

__all__ = ["Cluster", "Event", "Kind", "Lineage", "Observed", "Period", "Standing", "extended"]
