"""What happened to the clusters, given which of two periods are the same."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache

from smvgen.errors import InputError
from smvgen.traces.history import Name
from smvgen.tracking.arrival import Arrival
from smvgen.tracking.drift import Drift
from smvgen.tracking.periods import Event, Kind
from smvgen.tracking.pool import Group

# The least echo of a cluster whose data has not changed.
SAME_DATA = 0.6


def events_of(arrival: Arrival, groups: list[Group], names: list[Name]) -> tuple[Event, ...]:
    if not arrival.place:
        return ()
    return (*_regroupings(arrival, groups, names), *_drifts(arrival, groups))


def _regroupings(arrival: Arrival, groups: list[Group], names: list[Name]) -> Iterator[Event]:
    number, earlier = arrival.place + 1, [cluster.name for cluster in arrival.earlier]
    for group in groups:
        before = [earlier[code] for code in group.before]
        after = [names[code] for code in group.after]
        if len(before) > 1:
            yield Event(number, Kind.MERGED, before, after[:1], recut=_is_recut(arrival, group))
        if len(after) > 1:
            yield Event(number, Kind.SPLIT, before[:1], after, recut=_is_recut(arrival, group))
    continued = {code for group in groups for code in group.before}
    for code, name in enumerate(earlier):
        if code not in continued:
            yield Event(number, Kind.DIED, [name], [])
    continuing = {code for group in groups for code in group.after}
    for code, name in enumerate(names):
        if code not in continuing:
            yield Event(number, Kind.BORN, [], [name])


def _is_recut(arrival: Arrival, group: Group) -> bool:
    pool = arrival.pools.get(arrival.place - 1)
    if pool is None:  # only ids link the two periods
        return False
    involved = [*group.before, *(pool.n_before + code for code in group.after)]
    return bool(pool.echoes[involved].min() >= SAME_DATA)


def _drifts(arrival: Arrival, groups: list[Group]) -> Iterator[Event]:
    """Measured from a cluster's latest event, so that a slow drift adds up."""
    drift_since = cache(lambda place: Drift(arrival.pool_with(place)))
    for before, after in sorted(groups):
        if len(before) == len(after) == 1:
            name = arrival.earlier[before[0]].name
            place = arrival.past.anchors[name]
            code_then = arrival.past.periods[place].names.index(name)
            with suppress(InputError):  # only ids link the two periods
                if moved := drift_since(place).shifts(code_then, after[0]):
                    yield Event(arrival.place + 1, Kind.DRIFTED, [name], [name], moved, place + 1)
