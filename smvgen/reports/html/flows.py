"""A series of partitions as rows of bars, with ribbons for the objects that they share.

Positions along a row are percentages of its width.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from smvgen.comparing.runs import Group, Level
from smvgen.traces.history import Name

_GAPS = 8
# Anything narrower could not be seen, and leaving it out bounds the page.
_THINNEST = 0.15


class Bar(NamedTuple):
    group: Group
    left: float
    width: float


class Ribbon(NamedTuple):
    top: float
    bottom: float
    width: float


class Band(NamedTuple):
    level: Level
    bars: list[Bar]
    ribbons: list[Ribbon]
    """From the band above."""


Bars = Mapping[Name | None, Bar]


def flow_chart(levels: Sequence[Level]) -> list[Band]:
    bands: list[Band] = []
    above: Bars = {}
    for level in levels:
        scale = (100 - _GAPS) / sum(group.size for group in level.groups)
        bars = _bars(level, above, scale)
        bands.append(Band(level, list(bars.values()), list(_ribbons(level, above, bars, scale))))
        above = bars
    return bands


def _bars(level: Level, above: Bars, scale: float) -> Bars:
    """Each group stands under the one that gave it most, so that few ribbons cross."""
    under = {
        flow.after: above[flow.before].left
        for flow in reversed(level.flows)
        if flow.before in above
    }
    seen = [group for group in level.groups if group.size * scale >= _THINNEST]
    seen.sort(key=lambda group: (group.name is None, under.get(group.name, 100), -group.size))
    gap = _GAPS / max(len(seen) - 1, 1)
    bars, left = {}, 0.0 if len(seen) > 1 else _GAPS / 2
    for group in seen:
        bars[group.name] = Bar(group, left, group.size * scale)
        left += group.size * scale + gap
    return bars


def _ribbons(level: Level, above: Bars, below: Bars, scale: float) -> Iterator[Ribbon]:
    tops, bottoms = ({name: bar.left for name, bar in bars.items()} for bars in (above, below))
    flows = [flow for flow in level.flows if flow.before in above and flow.after in below]
    flows.sort(key=lambda flow: (tops[flow.before], bottoms[flow.after]))
    for before, after, objects in flows:
        width = objects * scale
        if width >= _THINNEST:
            yield Ribbon(tops[before], bottoms[after], width)
        tops[before] += width
        bottoms[after] += width
