"""Adds one period to a lineage, without going back over the earlier ones."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from smvgen import limits
from smvgen.arrays import NOISE, Codes, Rows
from smvgen.errors import InputError
from smvgen.profiles.clusterwise import cluster_moments
from smvgen.traces import Trace
from smvgen.traces.history import Name
from smvgen.tracking import members
from smvgen.tracking.drift import Drift
from smvgen.tracking.members import ABSENT, Packed
from smvgen.tracking.periods import Cluster, Event, Kind, Lineage, Period, Standing, Turnover
from smvgen.tracking.places import closest_pairs, groups_by_place
from smvgen.tracking.pool import Group, Pool
from smvgen.tracking.shared import groups_by_ids
from smvgen.tracking.snapshot import in_one_space, snapshot_of

MOST_CLUSTERS = 1_000
# A cluster that comes back has to be much like it was, in one of the latest periods with a loss.
RETURNING = 0.7
REMEMBERED_PERIODS = 8


@dataclass(frozen=True, eq=False)
class Observed:
    """One period's run."""

    name: str
    key: str
    trace: Trace
    standings: Sequence[Standing]
    """For each final cluster that has objects, in the order of their codes."""


def extended(lineage: Lineage, observed: Observed) -> Lineage:
    try:
        return _Step(lineage, observed).lineage()
    except InputError as error:
        raise type(error)(f"Period {observed.name}: {error}") from error


class _Step:
    """Here a code is a place among one period's clusters, and a Group holds such places."""

    def __init__(self, past: Lineage, observed: Observed) -> None:
        self.past, self.observed, self.place = past, observed, len(past.periods)
        final, names = observed.trace.history.final, observed.trace.history.names
        sizes = np.bincount(final[final >= 0], minlength=len(names))
        self.sizes = sizes[sizes > 0]
        limits.require_within(len(self.sizes), MOST_CLUSTERS, "clusters in a period")
        self.own_names = [names[code] for code in np.flatnonzero(sizes)]
        self.codes: Codes = np.append(np.cumsum(sizes > 0) - 1, [NOISE] * 2).astype(np.int32)[final]
        self.snapshot = snapshot_of(observed.trace, self.codes) if len(self.sizes) else None
        self.ids = members.real_ids(observed.trace.source)
        self.earlier = past.periods[-1].clusters if past.periods else ()
        self._pools: dict[int, Pool | None] = {}

    def lineage(self) -> Lineage:
        groups = self._groups()
        names = self._lasting_names(groups)
        events = [*self._events(groups, names), *self._drifts(groups)] if self.place else []
        every_name = tuple(dict.fromkeys([*self.past.names, *names]))
        period = self._period(names, every_name, events)

        renewed = {name for event in events for name in event.after}
        anchors = {
            name: self.place if name in renewed else self.past.anchors.get(name, self.place)
            for name in names
        }
        departed = {**self.past.departed, **{x.name: self.place - 1 for x in self.earlier}}
        departed = {name: place for name, place in departed.items() if name not in anchors}
        remembered = sorted(set(departed.values()))[-REMEMBERED_PERIODS:]
        departed = {name: place for name, place in departed.items() if place in remembered}
        needed = {*anchors.values(), *remembered}
        snapshots = {place: x for place, x in self.past.snapshots.items() if place in needed}
        snapshots |= {self.place: self.snapshot} if self.snapshot else {}
        return Lineage((*self.past.periods, period), every_name, anchors, departed, snapshots)

    def _groups(self) -> list[Group]:
        """Each side has its largest cluster first."""
        if not (self.earlier and len(self.sizes)):
            return []
        n_before = len(self.earlier)
        sizes = np.array([*(cluster.size for cluster in self.earlier), *self.sizes], np.float64)
        groups = []
        if self._shares_objects:
            shared = self._places >= 0
            before = self._earlier_codes()[self._places[shared]]
            groups = groups_by_ids(before, self.codes[shared], sizes, n_before)
        try:
            groups = groups_by_place(self._pool_with(self.place - 1), groups)
        except InputError:
            if not groups:
                raise
        by_size = [[sorted(side, key=lambda code: -sizes[code]) for side in g] for g in groups]
        return [Group(before, [code - n_before for code in after]) for before, after in by_size]

    def _pool_with(self, place: int) -> Pool:
        before = self.past.snapshots.get(place)
        if before is None or self.snapshot is None:
            raise InputError(
                "It cannot be compared with the period before. A distance matrix, or a Pipeline's "
                "unnamed output, means nothing in another period, and no ids link their clusters."
            )
        pool = self._pools[place] = self._pools.get(place) or in_one_space(before, self.snapshot)
        return pool

    def _lasting_names(self, groups: list[Group]) -> list[Name]:
        if not self.past.names:
            return self.own_names
        names = {group.after[0]: self.earlier[group.before[0]].name for group in groups}
        for place in sorted(set(self.past.departed.values()), reverse=True):
            with suppress(InputError):
                names |= self._returning(place, names)
        taken = set(self.past.names)
        for code, own in enumerate(self.own_names):
            if code not in names:
                numbers = [name + 1 for name in taken if isinstance(name, int)]
                # Among words, a number is the cluster's place, as it is in alive[i].
                worded = len(numbers) < len(taken)
                is_free = worded and isinstance(own, str) and own not in taken
                names[code] = own if is_free else max(len(taken) * worded, *numbers, 0)
                taken.add(names[code])
        return [names[code] for code in range(len(self.sizes))]

    def _returning(self, place: int, named: dict[int, Name]) -> dict[int, Name]:
        """The nameless clusters that were last seen in that period."""
        theirs = self.past.periods[place].names
        gone = [
            code
            for code, name in enumerate(theirs)
            if self.past.departed.get(name) == place and name not in named.values()
        ]
        nameless = [len(theirs) + code for code in range(len(self.sizes)) if code not in named]
        if not nameless:
            return {}
        pairs = closest_pairs(self._pool_with(place), Group(gone, nameless), RETURNING)
        return {pair.after[0] - len(theirs): theirs[pair.before[0]] for pair in pairs}

    def _events(self, groups: list[Group], names: list[Name]) -> Iterator[Event]:
        number, earlier = self.place + 1, [cluster.name for cluster in self.earlier]
        for group in groups:
            before = [earlier[code] for code in group.before]
            after = [names[code] for code in group.after]
            if len(before) > 1:
                yield Event(number, Kind.MERGED, before, after[:1])
            if len(after) > 1:
                yield Event(number, Kind.SPLIT, before[:1], after)
        for code in sorted({*range(len(earlier))} - {c for g in groups for c in g.before}):
            yield Event(number, Kind.DIED, [earlier[code]], [])
        for code in sorted({*range(len(names))} - {c for g in groups for c in g.after}):
            yield Event(number, Kind.BORN, [], [names[code]])

    def _drifts(self, groups: list[Group]) -> Iterator[Event]:
        """Measured from a cluster's latest event, so that a slow drift adds up."""
        drifts: dict[int, Drift] = {}
        for before, after in sorted(groups):
            if len(before) == len(after) == 1:
                name = self.earlier[before[0]].name
                place = self.past.anchors[name]
                with suppress(InputError):  # only ids link the two periods
                    drift = drifts[place] = drifts.get(place) or Drift(self._pool_with(place))
                    if moved := drift.shifts(self.past.periods[place].names.index(name), after[0]):
                        yield Event(self.place + 1, Kind.DRIFTED, [name], [name], moved, place + 1)

    def _period(self, names: list[Name], every: tuple[Name, ...], events: list[Event]) -> Period:
        places = {name: place for place, name in enumerate(every)}
        lasting = np.array([*map(places.__getitem__, names), NOISE], np.int32)[self.codes]
        columns = {"cluster": lasting} | ({} if self.ids is None else {"id": self.ids})
        facts = zip(
            names, self.own_names, self.sizes.tolist(), self.observed.standings, strict=True
        )
        period = Period(
            name=self.observed.name,
            key=self.observed.key,
            n_objects=len(self.codes),
            clusters=tuple(Cluster(*each) for each in facts),
            inertia=self._inertia(),
            members=Packed.of(**columns),
            has_ids=self.ids is not None,
            events=tuple(events),
            notes=tuple(self._notes()),
        )
        return self._with_moves(period, lasting, every) if self._both_have_ids else period

    def _with_moves(self, period: Period, now: Codes, names: tuple[Name, ...]) -> Period:
        earlier, places = self._earlier_members, self._places
        was, shared = members.codes_in(earlier), places >= 0
        before = np.where(shared, was[places], ABSENT).astype(np.int32)
        changed = (before != now) & members.valid(self.ids)
        gone = members.valid(earlier["id"])
        gone[places[shared]] = False
        counts = (shared & ~changed, shared & changed, ~shared & changed, gone)
        period = replace(period, turnover=Turnover(*(int(flags.sum()) for flags in counts)))
        if not shared.any():
            return period
        moves = Packed.of(
            id=members.concatenated(self.ids.filter(changed), earlier["id"].filter(gone)),
            before=np.append(before[changed], was[gone]),
            after=np.append(now[changed], np.full_like(was[gone], ABSENT)),
        )
        flowing = (before >= 0) & (now >= 0)
        pairs = before[flowing].astype(np.int64) * len(names) + now[flowing]
        flows = tuple(
            (names[pair // len(names)], names[pair % len(names)], int(count))
            for pair, count in zip(*np.unique(pairs, return_counts=True), strict=True)
        )
        return replace(period, moves=moves, flows=flows)

    def _inertia(self) -> float | None:
        space = self.observed.trace.space
        if not (space.has_coordinates and len(self.sizes)):
            return None
        _, variances = cluster_moments(space.points, self.codes, len(self.sizes))
        return float(self.sizes @ variances.sum(axis=1))

    def _notes(self) -> Iterator[str]:
        if dropped := len(self.observed.trace.source.dropped):
            yield f"Rows with gaps were dropped ({dropped:,}), and count as absent."
        if self.ids is not None and self.ids.null_count:
            yield f"Rows with a blank or repeated id are not followed ({self.ids.null_count:,})."
        before, after = self.past.snapshots.get(self.place - 1), self.snapshot
        if before and after and before.features and after.features:
            compared = pool.features if (pool := self._pools.get(self.place - 1)) else []
            if lone := sorted({*before.features, *after.features} - {*compared}):
                yield f"Not compared, since only one of two periods has it: {', '.join(lone[:9])}."

    @property
    def _both_have_ids(self) -> bool:
        return self.ids is not None and bool(self.place) and self.past.periods[-1].has_ids

    @property
    def _shares_objects(self) -> bool:
        return self._both_have_ids and bool((self._places >= 0).any())

    @cached_property
    def _earlier_members(self) -> Any:
        return self.past.periods[-1].members.unpacked()

    @cached_property
    def _places(self) -> Rows:
        return members.places_among(self.ids, self._earlier_members["id"].combine_chunks())

    def _earlier_codes(self) -> Codes:
        codes = {cluster.name: code for code, cluster in enumerate(self.earlier)}
        lookup = np.array([*(codes.get(name, NOISE) for name in self.past.names), NOISE], np.int32)
        return lookup[members.codes_in(self._earlier_members)]
