"""What a timeline knows of each period."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from smvgen.traces.history import Name
from smvgen.tracking.drift import Shift
from smvgen.tracking.members import Packed
from smvgen.tracking.snapshot import Snapshot


class Kind(StrEnum):
    BORN = "born"
    DIED = "died"
    SPLIT = "split"
    MERGED = "merged"
    DRIFTED = "drifted"

    def __repr__(self) -> str:
        return repr(self.value)


class Event(NamedTuple):
    period: int
    """The first that shows it, counting from 1."""
    kind: Kind
    before: list[Name]
    after: list[Name]
    """Lasting names. In a split or a merge, the one that keeps its name comes first."""
    columns: tuple[Shift, ...] = ()
    """What drifted."""
    since: int | None = None
    """The period from which it drifted: the cluster's first, or that of its latest event."""
    recut: bool = False
    """Of a split or a merge: the data there is much as it was, and only the clusters changed."""


class Standing(NamedTuple):
    """What the period's own report says of a cluster. None where it says nothing."""

    trust: float | None = None
    stability: float | None = None
    trusted: bool = False
    rule: str | None = None


class Cluster(NamedTuple):
    name: Name
    """The lasting one."""
    own_name: Name
    """What the period's run called it."""
    size: int
    standing: Standing


class Turnover(NamedTuple):
    """Counts of objects, against the period before."""

    stayed: int
    moved: int
    joined: int
    left: int


@dataclass(frozen=True, eq=False, repr=False)
class Period:
    name: str
    key: str
    """Tells this period's data and run from any other."""
    n_objects: int
    clusters: tuple[Cluster, ...]
    inertia: float | None
    members: Packed
    """`cluster`, as a place among the lasting names, and `id` if the objects have real ones."""
    has_ids: bool
    events: tuple[Event, ...] = ()
    turnover: Turnover | None = None
    """None unless this period and the one before have ids."""
    moves: Packed | None = None
    """`id`, `before` and `after`. None unless the two periods share an object."""
    flows: tuple[tuple[Name, Name, int], ...] = ()
    """How many shared objects went from one cluster to another, or stayed in it."""
    notes: tuple[str, ...] = ()
    reading: tuple[str, ...] = ()
    """Sentences on its features, scaling and distance."""

    def __repr__(self) -> str:
        return f"<Period {self.name}: {self.n_objects} objects, {len(self.clusters)} clusters>"

    @property
    def names(self) -> list[Name]:
        return [cluster.name for cluster in self.clusters]


@dataclass(frozen=True, eq=False)
class Lineage:
    """The periods so far, and all that the next one is compared with."""

    periods: tuple[Period, ...] = ()
    names: tuple[Name, ...] = ()
    """Every lasting name, in the order of their first periods."""
    anchors: Mapping[Name, int] = field(default_factory=dict)
    """For each living cluster, the place of the period from which its drift is measured."""
    departed: Mapping[Name, int] = field(default_factory=dict)
    """For each cluster that would be known if it came back, the place of its last period."""
    snapshots: Mapping[int, Snapshot] = field(default_factory=dict)
    """Of those periods, and of the last."""
