"""What a trace holds. Storage works on this, and `Trace` adds the ways to make and use one."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from smvgen.arrays import Floats
from smvgen.geometry.space import Space
from smvgen.tables import Source
from smvgen.traces.history import History

REPAIR = "repair"
"""The algorithm that a repair's trace names."""


@dataclass(frozen=True)
class Origin:
    """What made the run, as far as it is known."""

    algorithm: str = "imported history"
    parameters: Mapping[str, Any] = field(default_factory=dict)
    """Plain JSON values."""
    seed: int | None = None
    notes: tuple[str, ...] = ()
    """Sentences for the report, such as how a default was chosen."""
    final_only: str = ""
    """Why the trace holds the final labels alone, as a sentence. Empty if it holds the run."""
    dtype: str = "float64"
    """The precision in which the algorithm saw the data."""
    steps: tuple[str, ...] = ()
    """The classes of the Pipeline's steps before the clusterer."""


@dataclass(frozen=True, eq=False, repr=False)
class TraceContent:
    history: History
    space: Space
    converged: bool
    """The algorithm's own stopping test passed in the last iteration."""
    growing: bool = False
    """Each iteration finishes a piece of the work, as in DBSCAN and BIRCH."""
    source: Source = field(default_factory=Source)
    origin: Origin = field(default_factory=Origin)
    memberships: Floats | None = None
    """(objects, clusters), from a fuzzy algorithm."""
    estimator: Any = None
    """The fitted estimator. It is not stored with the trace."""
    sample_weight: Floats | None = None
    """The weights that it was fitted with. The indices ignore them."""
    index: Any = None
    """The keys of the pandas frame that it ran on. They are not stored with the trace."""
