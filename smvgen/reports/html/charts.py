"""Curves and axes as percentages of their box, so that a page can draw them at any size."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from smvgen.arrays import Floats
from smvgen.reports.axes import Axis, padded
from smvgen.reports.scene import thinned

_COLUMNS = 600
_DOTS = 60
_MARKS = 120


class Tick(NamedTuple):
    at: float
    label: str


class Chart(NamedTuple):
    """Heights count from the top, as in SVG."""

    path: str
    dots: list[tuple[float, float]]
    violations: list[tuple[float, float]]
    """Those that this index caused."""
    across: list[Tick]
    up: list[Tick]
    has_gaps: bool
    thinned: bool
    """Only some of the violations are marked."""


def chart(curve: Sequence[float], violations: Sequence[int], first: int = 1) -> Chart:
    """Infinity is drawn above all other values. An undefined value leaves a gap.

    `first` is the number that the axis gives to iteration 1.
    """
    values = np.array(curve)
    finite, infinite = values[np.isfinite(values)], bool(np.isinf(values).any())
    low, high = padded(finite, 0.1)
    top = 20 if infinite else 0
    x = 100 * (np.arange(len(values)) + 0.5) / len(values)
    y = np.where(np.isinf(values), 5, 100 - (100 - top) * (values - low) / (high - low))
    up = [Tick(round(100 - (1 - top / 100) * at, 2), text) for at, text in ticks(low, high, 6)]
    defined = ~np.isnan(y)
    alone = defined & ~np.r_[False, defined[:-1]] & ~np.r_[defined[1:], False]
    dotted = np.flatnonzero(defined if len(values) <= _DOTS else alone).tolist()

    def places(positions: Sequence[int]) -> list[tuple[float, float]]:
        chosen = thinned(positions, _MARKS)
        return [(round(x[i], 2), round(y[i], 2) if defined[i] else 100) for i in chosen]

    return Chart(
        _path(x, y),
        places(dotted),
        places([iteration - 1 for iteration in violations]),
        ticks(first - 0.5, first + len(values) - 0.5, 6, whole=True),
        (up if len(finite) else []) + [Tick(5, "∞")] * infinite,
        not defined.all(),
        len(violations) > _MARKS,
    )


def axis_ticks(axis: Axis) -> list[Tick]:
    """In the user's own units and categories."""
    if axis.categories:
        return _on_axis(axis, range(len(axis.categories)), axis.categories)
    if axis.logarithmic:
        return _logarithmic_ticks(axis)
    return ticks(*axis.limits, 7, whole=axis.is_stepped)


def _logarithmic_ticks(axis: Axis) -> list[Tick]:
    """Powers of ten, or any round numbers if the axis holds too few of those."""
    powers = [10.0**power for power in range(40)]
    values = sorted([0, *powers, *(-power for power in powers)])
    marks = _on_axis(axis, values, [f"{value:,.7g}" for value in values])
    if len(marks) >= 3:
        return marks
    low, high = np.copysign(np.expm1(np.abs(axis.limits)), axis.limits).tolist()
    even = ticks(low, high, 7)
    values = [low + at / 100 * (high - low) for at, _ in even]
    return _on_axis(axis, values, [label for _, label in even])


def _on_axis(axis: Axis, values: Sequence[float], labels: Sequence[str]) -> list[Tick]:
    places = (100 * axis.place_of(np.array(values, float))).round(2).tolist()
    return [Tick(at, label) for at, label in zip(places, labels, strict=True) if 0 <= at <= 100]


def ticks(low: float, high: float, most: int, whole: bool = False) -> list[Tick]:
    """Round numbers in the range, with just enough digits to tell them apart."""
    power = 10.0 ** math.floor(math.log10((high - low) / most))
    step = next(n * power for n in (1, 2, 5, 10, 20) if n * power * most >= high - low)
    step = max(step, 1) if whole else step
    values = [n * step for n in range(math.ceil(low / step), math.floor(high / step) + 1)]
    digits = max(6, math.ceil(math.log10(max(-low, high) / step)) + 1)
    return [Tick(round(100 * (v - low) / (high - low), 2), f"{v:,.{digits}g}") for v in values]


def _path(x: Floats, y: Floats) -> str:
    """A long curve keeps the highest and lowest point of each column, so no spike is lost."""
    commands, pen = [], "M"
    for column in np.array_split(np.arange(len(y)), min(len(y), _COLUMNS)):
        heights = y[column]
        if np.isnan(heights).all():
            pen = "M"
            continue
        for i in sorted({column[np.nanargmin(heights)], column[np.nanargmax(heights)]}):
            commands.append(f"{pen}{x[i]:.2f} {y[i]:.2f}")
            pen = "L"
    return "".join(commands)
