"""The picture of a timeline: a column of clusters for each period, and ribbons between them."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from smvgen.reports.palette import look_of
from smvgen.reports.phrases import counted
from smvgen.reports.timeline import cluster_text, event_text
from smvgen.traces.history import Name
from smvgen.tracking import Kind, Lineage, Period

WIDTH, HEIGHT, MARGIN = 1_080, 380, 36
PERIODS, CLUSTERS, THIN_RIBBONS = 400, 24, 40
SIGNS = {Kind.BORN: "+", Kind.DIED: "×", Kind.SPLIT: "<", Kind.MERGED: ">", Kind.DRIFTED: "~"}  # noqa: RUF001


class Bar(NamedTuple):
    x: float
    y: float
    height: float
    colour: str
    name: str
    title: str


class Ribbon(NamedTuple):
    path: str
    colour: str
    title: str


class Mark(NamedTuple):
    x: float
    y: float
    text: str
    title: str = ""


class Flows:
    """A bar's height is its cluster's share of the period."""

    width, height = WIDTH, HEIGHT + 44

    def __init__(self, lineage: Lineage) -> None:
        self.lineage, self.periods = lineage, lineage.periods[-PERIODS:]
        self.places = {name: place for place, name in enumerate(lineage.names)}
        self.step = (WIDTH - 2 * MARGIN) / max(len(self.periods) - 1, 1)
        self.roomy = self.step >= 50
        self.bar_width = round(min(26, self.step * (0.35 if self.roomy else 0.5)), 2)
        self.order = self._order()
        self.columns = [self._column(at, period) for at, period in enumerate(self.periods)]
        self.is_whole = len(lineage.periods) <= PERIODS and all(
            len(period.clusters) <= CLUSTERS for period in self.periods
        )

    def bars(self) -> list[Bar]:
        return [bar for column in self.columns for bar in column.values()]

    def names(self) -> list[Name]:
        return list(dict.fromkeys(name for column in self.columns for name in column))

    def ticks(self) -> list[Mark]:
        longest = max(min(len(period.name), 20) for period in self.periods)
        every = int((8 * longest + 16) // self.step) + 1
        return [Mark(self._x(at), HEIGHT + 36, x.name) for at, x in enumerate(self.periods)][
            ::every
        ]

    def marks(self) -> Iterator[Mark]:
        """A sign for each event, beside the cluster that it starts from or leads to."""
        for (before, after), period in zip(pairwise(self.columns), self.periods[1:], strict=True):
            for event in period.events:
                leaves = event.kind in (Kind.DIED, Kind.SPLIT)
                if bar := (before.get(event.before[0]) if leaves else after.get(event.after[0])):
                    aside = min(self.bar_width / 2 + 12, self.step / 2)
                    x, y = bar.x + (aside if leaves else -aside), bar.y + bar.height / 2
                    title = f"{period.name}: {event_text(event, self.lineage)}"
                    yield Mark(round(x, 1), round(y, 1), SIGNS[event.kind], title)

    def ribbons(self) -> Iterator[Ribbon]:
        for at, (earlier, later) in enumerate(pairwise(self.periods)):
            left, right = self.columns[at : at + 2]
            links = [x for x in self._links(earlier, later) if x[0] in left and x[1] in right]
            links.sort(key=lambda link: (self.order[link[0]], self.order[link[1]]))
            tops = [{name: bar.y for name, bar in column.items()} for column in (left, right)]
            for before, after, *shares, title in links:
                thick = left[before].height * shares[0], right[after].height * shares[1]
                ends = tops[0][before], tops[1][after]
                tops[0][before], tops[1][after] = ends[0] + thick[0], ends[1] + thick[1]
                yield Ribbon(self._path(at, ends, thick), left[before].colour, title)

    def _links(
        self, earlier: Period, later: Period
    ) -> Iterator[tuple[Name, Name, float, float, str]]:
        """With the share of each end that takes part. Without ids, those follow from the sizes."""
        was, now = ({x.name: x.size for x in period.clusters} for period in (earlier, later))
        shared = sum(count for *_, count in later.flows)
        if self.roomy and 2 * shared >= min(sum(was.values()), sum(now.values())):
            largest = sorted(later.flows, key=lambda flow: -flow[2])[: CLUSTERS + THIN_RIBBONS]
            for before, after, count in largest:
                title = f"{counted(count, 'object')} from cluster {before} to {after}"
                yield before, after, count / was[before], count / now[after], title
            return
        groups = {name: ([name], [name]) for name in was if name in now}
        for event in later.events:
            if event.kind is Kind.MERGED:
                groups[event.after[0]][0][:] = event.before
            elif event.kind is Kind.SPLIT:
                groups[event.before[0]][1][:] = event.after
        for sources, targets in groups.values():
            totals = sum(map(was.__getitem__, sources)), sum(map(now.__getitem__, targets))
            for before in sources:
                for after in targets:
                    yield before, after, now[after] / totals[1], was[before] / totals[0], ""

    def _path(self, at: int, tops: tuple[float, float], thick: tuple[float, float]) -> str:
        start, end = self._x(at) + self.bar_width / 2, self._x(at + 1) - self.bar_width / 2
        (a, b), (c, d) = tops, (tops[0] + thick[0], tops[1] + thick[1])
        if not self.roomy:
            return f"M{start:.1f} {a:.0f}L{end:.1f} {b:.0f}V{d:.0f}L{start:.1f} {c:.0f}z"
        middle = (start + end) / 2
        upper = f"M{start:.1f} {a:.1f}C{middle:.1f} {a:.1f} {middle:.1f} {b:.1f} {end:.1f} {b:.1f}"
        return f"{upper}V{d:.1f}C{middle:.1f} {d:.1f} {middle:.1f} {c:.1f} {start:.1f} {c:.1f}z"

    def _order(self) -> dict[Name, int]:
        """A piece stands beside the cluster that it split from, so that few ribbons cross."""
        order: list[Name] = []
        for period in self.periods:
            parents = {y: x.before[0] for x in period.events if x.before for y in x.after}
            for name in (name for name in period.names if name not in set(order)):
                beside = parents.get(name) in order
                order.insert(order.index(parents[name]) + 1 if beside else len(order), name)
        return {name: place for place, name in enumerate(order)}

    def _column(self, at: int, period: Period) -> dict[Name, Bar]:
        shown = sorted(period.clusters, key=lambda cluster: -cluster.size)[:CLUSTERS]
        gap, total = min(10, 90 / max(len(shown), 1)), sum(cluster.size for cluster in shown)
        room, y, bars = HEIGHT - (gap + 2) * len(shown), 10.0, {}
        for cluster in sorted(shown, key=lambda cluster: self.order[cluster.name]):
            height, name = 2 + room * cluster.size / total, cluster.name
            colour = look_of(self.places[name]).colour
            title = f"{period.name}, cluster {cluster_text(cluster)}" if self.roomy else ""
            bars[name] = Bar(self._x(at), round(y, 1), round(height, 1), colour, str(name), title)
            y += height + gap
        return bars

    def _x(self, at: int) -> float:
        return round(MARGIN + at * self.step if len(self.periods) > 1 else WIDTH / 2, 2)
