"""Lasting names: those that a new period's clusters get, and those that users choose."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from smvgen.errors import InputError
from smvgen.traces.clusters import renamed
from smvgen.traces.history import Name
from smvgen.tracking.arrival import Arrival
from smvgen.tracking.periods import Lineage, Period
from smvgen.tracking.places import closest_pairs
from smvgen.tracking.pool import Group

# A cluster that comes back has to be much like it was.
RETURNING = 0.7


def lasting_names(arrival: Arrival, groups: list[Group]) -> list[Name]:
    past = arrival.past
    if not past.names:
        return list(arrival.own_names)
    names = {group.after[0]: arrival.earlier[group.before[0]].name for group in groups}
    for place in sorted(set(past.departed.values()), reverse=True):
        with suppress(InputError):  # that period cannot be compared with this one
            names |= _returning(arrival, place, names)
    taken = set(past.names)
    for code, own in enumerate(arrival.own_names):
        if code not in names:
            names[code] = _new_name(own, taken)
            taken.add(names[code])
    return [names[code] for code in range(len(arrival.own_names))]


def _new_name(own: Name, taken: set[Name]) -> Name:
    following = [name + 1 for name in taken if isinstance(name, int)]
    if len(following) == len(taken):
        return max(*following, 0)
    if isinstance(own, str) and own not in taken:
        return own
    # A lower number could be another cluster's i in alive[i].
    return max([len(taken), *following])


def _returning(arrival: Arrival, place: int, named: dict[int, Name]) -> dict[int, Name]:
    """The nameless clusters that were last seen in that period."""
    theirs = arrival.past.periods[place].names
    gone = [
        code
        for code, name in enumerate(theirs)
        if arrival.past.departed.get(name) == place and name not in named.values()
    ]
    nameless = [len(theirs) + code for code in range(len(arrival.own_names)) if code not in named]
    if not nameless:
        return {}
    pairs = closest_pairs(arrival.pool_with(place), Group(gone, nameless), RETURNING)
    return {pair.after[0] - len(theirs): theirs[pair.before[0]] for pair in pairs}


def with_names(lineage: Lineage, new: Mapping[Any, Any]) -> Lineage:
    """A name that was given before may be given again, as a nightly command will."""
    now = set(map(str, lineage.names))
    due = {old: name for old, name in new.items() if str(old) in now or str(name) not in now}
    if not due:
        return lineage
    to = dict(zip(lineage.names, renamed(lineage.names, due), strict=True))
    return replace(
        lineage,
        periods=tuple(_period_with_names(period, to) for period in lineage.periods),
        names=tuple(to.values()),
        anchors={to[name]: place for name, place in lineage.anchors.items()},
        departed={to[name]: place for name, place in lineage.departed.items()},
    )


def _period_with_names(period: Period, to: Mapping[Name, Name]) -> Period:
    events = (
        event._replace(before=[to[x] for x in event.before], after=[to[x] for x in event.after])
        for event in period.events
    )
    return replace(
        period,
        clusters=tuple(cluster._replace(name=to[cluster.name]) for cluster in period.clusters),
        events=tuple(events),
        flows=tuple((to[before], to[after], count) for before, after, count in period.flows),
    )
