"""Adds one period to a lineage, without going back over the earlier ones."""

from collections.abc import Iterator

import numpy as np

from smvgen.arrays import NOISE
from smvgen.errors import InputError
from smvgen.profiles.clusterwise import cluster_moments
from smvgen.traces import Trace
from smvgen.traces.history import Name
from smvgen.tracking.arrival import Arrival, Observed
from smvgen.tracking.events import events_of
from smvgen.tracking.members import Packed
from smvgen.tracking.names import lasting_names
from smvgen.tracking.periods import Cluster, Lineage, Period
from smvgen.tracking.snapshot import Snapshot
from smvgen.tracking.turnover import with_turnover

# A cluster is known again if it left in one of this many latest periods with a loss.
REMEMBERED_PERIODS = 8


def extended(lineage: Lineage, observed: Observed) -> Lineage:
    try:
        arrival = Arrival(lineage, observed.trace)
        groups = arrival.groups()
    except InputError as error:
        raise type(error)(f"Period {observed.name}: {error}") from error
    names = lasting_names(arrival, groups)
    every_name = tuple(dict.fromkeys([*lineage.names, *names]))
    places = {name: place for place, name in enumerate(every_name)}
    lasting = np.array([*map(places.__getitem__, names), NOISE], np.int32)[arrival.codes]
    ids = {} if arrival.ids is None else {"id": arrival.ids}
    facts = zip(names, arrival.own_names, arrival.sizes.tolist(), observed.standings, strict=True)
    period = Period(
        name=observed.name,
        key=observed.key,
        n_objects=len(lasting),
        clusters=tuple(Cluster(*each) for each in facts),
        inertia=_inertia(arrival, observed.trace),
        members=Packed.of(cluster=lasting, **ids),
        has_ids=bool(ids),
        events=events_of(arrival, groups, names),
        notes=(*observed.warnings, *_notes(arrival, observed.trace)),
        reading=tuple(observed.reading),
    )
    if arrival.overlap:
        period = with_turnover(period, arrival.overlap, lasting, every_name)
    return _with_period(arrival, period, every_name)


def _with_period(arrival: Arrival, period: Period, every_name: tuple[Name, ...]) -> Lineage:
    """Only the samples that a later period may be compared with are kept."""
    past, now = arrival.past, arrival.place
    renewed = {name for event in period.events for name in event.after}
    anchors = {
        name: now if name in renewed else past.anchors.get(name, now) for name in period.names
    }
    last_seen = {**past.departed, **{cluster.name: now - 1 for cluster in arrival.earlier}}
    departed = {name: place for name, place in last_seen.items() if name not in anchors}
    remembered = sorted(set(departed.values()))[-REMEMBERED_PERIODS:]
    departed = {name: place for name, place in departed.items() if place in remembered}
    needed = {*anchors.values(), *remembered}
    snapshots = {place: sample for place, sample in past.snapshots.items() if place in needed}
    if arrival.snapshot:
        snapshots[now] = arrival.snapshot
    return Lineage((*past.periods, period), every_name, anchors, departed, snapshots)


def _inertia(arrival: Arrival, trace: Trace) -> float | None:
    if not (trace.space.has_coordinates and arrival.own_names):
        return None
    _, variances = cluster_moments(trace.space.points, arrival.codes, len(arrival.sizes))
    return float(arrival.sizes @ variances.sum(axis=1))


def _notes(arrival: Arrival, trace: Trace) -> Iterator[str]:
    if dropped := len(trace.source.dropped):
        yield f"Rows with gaps were dropped ({dropped:,}), and count as absent."
    if arrival.ids is not None and arrival.ids.null_count:
        yield f"Rows with a blank or repeated id are not followed ({arrival.ids.null_count:,})."
    before, after = arrival.past.snapshots.get(arrival.place - 1), arrival.snapshot
    if before and after and _scaling(before) != _scaling(after):
        yield (
            f"It is {_scaling(after)}, and the period before is {_scaling(before)}. "
            "That alone can split and merge clusters: give every period the same scaling."
        )
    if before and after and before.features and after.features:
        pool = arrival.pools.get(arrival.place - 1)
        if lone := sorted({*before.features, *after.features} - set(pool.features if pool else ())):
            yield f"Not compared, since only one of two periods has it: {', '.join(lone[:9])}."


def _scaling(snapshot: Snapshot) -> str:
    if snapshot.logarithm:
        return "on a log scale"
    return "scaled" if snapshot.divisors.any() else "not scaled"
