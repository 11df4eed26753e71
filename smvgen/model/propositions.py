"""The truth of each proposition in each iteration of one run."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from smvgen.arrays import Flags, Floats, Rows
from smvgen.errors import InputError, SpecError
from smvgen.indices import Curves
from smvgen.model.keywords import RESERVED
from smvgen.traces import Trace

Values = Iterable[Any] | Callable[[Any, NDArray[Any]], Any]
"""A value for each iteration, or a function of (X, labels) that gives one."""


@dataclass(frozen=True)
class Index:
    """A validity index of your own.

    Named `gap`, it yields `gapUp` and `maxGap` if higher is better (`direction="up"`), and
    `gapDown` and `minGap` if lower is better (`direction="down"`).
    """

    values: Values
    direction: Literal["up", "down"] = "up"


class Truth(NamedTuple):
    """Where a proposition holds along one chain of states."""

    steps: Rows
    """The iterations, from 0."""
    meaning: str
    at_start: bool = False
    at_end: bool = False
    """In the initial state, and in the `done` state."""


def lasting(flags: Flags, meaning: str, at_start: bool | None = None) -> Truth:
    """It keeps its last value in the `done` state, and by default has its first in the initial."""
    at_start = bool(flags[0]) if at_start is None else at_start
    return Truth(np.flatnonzero(flags), meaning, at_start, bool(flags[-1]))


def event(flags: Flags, meaning: str) -> Truth:
    """It happens in an iteration, and so neither before the first nor after the last."""
    return Truth(np.flatnonzero(flags), meaning)


def of_process(trace: Trace, curves: Curves, tolerance: float) -> dict[str, Truth]:
    """Definition 3 is judged in the initial state, where no best has been reached yet."""
    deal = trace.deal
    return {
        "conv": lasting(trace.conv, "the algorithm's own stopping test passed", False),
        "deal": lasting(deal, "every object has been handled", False),
        **of_index("Dunn", curves.dunn, "up", tolerance, best_at_start=False),
        **of_index("diam", curves.diam, "down", tolerance, best_at_start=False),
        "ended": lasting(trace.conv & deal, "the run ended well", False),
    }


def of_index(
    name: str, values: Floats, direction: str, tolerance: float, best_at_start: bool | None = None
) -> dict[str, Truth]:
    gain = values if direction == "up" else -values
    defined = ~np.isnan(gain)
    steady = np.r_[True, ~defined[:-1] | _at_least(gain[1:], gain[:-1], tolerance)]
    best = _at_least(gain, np.max(gain, where=defined, initial=-np.inf), tolerance)
    trend, extreme, turn = ("Up", "max", "fall") if direction == "up" else ("Down", "min", "rise")
    return {
        f"{name}{trend}": lasting(steady, f"{name} did not {turn} in this iteration"),
        f"{extreme}{name[0].upper()}{name[1:]}": lasting(
            best, f"{name} is the best of the run", best_at_start
        ),
    }


def of_user(
    trace: Trace, given: Mapping[str, Values | Index], tolerance: float, taken: Iterable[str]
) -> dict[str, Truth]:
    truths: dict[str, Truth] = {}
    for name, definition in given.items():
        if not isinstance(name, str) or not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,99}", name):
            raise SpecError(f"{name!r} cannot name a proposition: use letters, digits and _.")
        for derived, truth in _user_truths(trace, name, definition, tolerance).items():
            if derived in taken or derived in truths or RESERVED.fullmatch(derived):
                raise SpecError(f"The name {derived} is taken by SMV or the model: choose another.")
            truths[derived] = truth
    return truths


def _user_truths(
    trace: Trace, name: str, definition: Values | Index, tolerance: float
) -> dict[str, Truth]:
    if isinstance(definition, Index):
        if definition.direction not in ("up", "down"):
            raise InputError(f"The direction of {name} must be 'up' or 'down'.")
        values = _each_iteration(trace, name, definition.values)
        return of_index(name, values, definition.direction, tolerance)
    values = _each_iteration(trace, name, definition)
    if not np.isin(values, (0, 1)).all():
        raise InputError(f"{name} must be True or False. For numbers, use smvgen.Index(values).")
    return {name: lasting(values == 1, "a proposition of your own")}


def _each_iteration(trace: Trace, name: str, values: Values) -> Floats:
    if callable(values):
        labels = map(trace.history.named, trace.history.assignments())
        values = [values(trace.space.points, assignment) for assignment in labels]
    try:
        numbers = np.array(list(values), np.float64)
    except (TypeError, ValueError):
        raise InputError(f"{name} must give a Boolean or a number for each iteration.") from None
    if numbers.shape != (len(trace),):
        raise InputError(
            f"{name} has shape {numbers.shape}, but the run has {len(trace)} iterations. "
            "A function of (X, labels) fits any run."
        )
    return numbers


def _at_least(values: Floats, bounds: Any, tolerance: float) -> Flags:
    """False wherever a side is undefined."""
    return np.asarray((values >= bounds) | np.isclose(values, bounds, rtol=tolerance, atol=0))
