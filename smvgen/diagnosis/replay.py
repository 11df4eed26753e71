"""Replays a counterexample against the recorded model."""

import re
from dataclasses import dataclass
from itertools import pairwise

from smvgen.engines.protocol import Counterexample
from smvgen.errors import InputError
from smvgen.model.model import Model

_NUMBER = re.compile(r"(?:0u?([bodh])\d*_)?([0-9a-fA-F]{1,64})")
_BASES = {None: 10, "b": 2, "o": 8, "d": 10, "h": 16}


class ReplayError(InputError):
    """The counterexample is not about the recorded model."""


@dataclass(frozen=True)
class Walk:
    """A counterexample as states of the model."""

    run: int
    states: tuple[int, ...]
    """One for each state of the counterexample, so a `compare` or a loop repeats one."""
    edited: frozenset[str]
    """The propositions whose values are not the recorded ones, and `step` if it jumps."""


def watched_names(model: Model) -> frozenset[str]:
    """What a replay reads. Thousands of rs[i] would be slow, and the fingerprint covers them."""
    single = {name for name in model.propositions if "[" not in name}
    return frozenset({"step", "resample_number", *single} - {"changed"})


def replay(model: Model, counterexample: Counterexample) -> Walk:
    counters = counterexample.values("step"), counterexample.values("resample_number")
    states = tuple(_state(model, step, number) for step, number in zip(*counters, strict=True))
    if not states:
        raise ReplayError("A counterexample has no states.")
    edited = set()
    pauses = model.encoding == "paper"
    if states[0] != 0 or not all(
        after in model.successors(before) or (pauses and after == before)
        for before, after in pairwise(states)
    ):
        edited.add("step")
    for name in counterexample.changes[0].keys() & model.propositions.keys():
        printed = [value == "TRUE" for value in counterexample.values(name)]
        if printed != model.propositions[name].holds_in(states):
            edited.add(name)
    return Walk(model.run_of(states[-1]), states, frozenset(edited))


def _state(model: Model, step: str | None, resample_number: str | None) -> int:
    counters = _number(step), _number(resample_number or "0")
    state = model.runs[-1].done + counters[1] if counters[1] else counters[0]
    if not 0 <= state < model.n_states or model.counters(state) != counters:
        there = f" and resample_number = {resample_number}" if counters[1] else ""
        raise ReplayError(
            f"A counterexample has step = {step}{there}, which is no step of this run."
        )
    return state


def _number(value: str | None) -> int:
    found = _NUMBER.fullmatch(value or "")
    try:
        return int(found[2], _BASES[found[1]]) if found else -1
    except ValueError:
        return -1
