"""The labelling algorithm for CTL, over {EX, EU, AU}, on the Model's own states."""

import math
import operator
from collections.abc import Callable, Sequence
from dataclasses import replace

from smvgen.model.formulas import TRUE, Bounds, Formula, apply
from smvgen.model.model import Model

Values = list[bool]
"""One for each state, or for each position on a path."""
_CONNECTIVES: dict[str, Callable[..., bool]] = {
    "!": operator.not_,
    "&": min,
    "|": max,
    "xor": operator.ne,
    "xnor": operator.eq,
    "<->": operator.eq,
    "->": operator.le,
}


class Evaluation:
    """What CTL on states and LTL on a path share: propositions, connectives and a memory."""

    def __init__(self, model: Model, states: Sequence[int]) -> None:
        self.model, self.states = model, states
        # By identity, because comparing trees would walk them again at every level.
        self._known: dict[int, tuple[Formula, Values]] = {}

    def values(self, formula: Formula) -> Values:
        if id(formula) not in self._known:
            self._known[id(formula)] = formula, self._evaluate(formula)
        return self._known[id(formula)][1]

    def _evaluate(self, formula: Formula) -> Values:
        if formula.op in _CONNECTIVES:
            return list(map(_CONNECTIVES[formula.op], *map(self.values, formula.operands)))
        if formula.operands:
            return self._temporal(formula)
        if formula.op in ("TRUE", "FALSE"):
            return [formula == TRUE] * len(self.states)
        return self.model.propositions[formula.op].holds_in(self.states)

    def _temporal(self, formula: Formula) -> Values:
        raise NotImplementedError


class Labelling(Evaluation):
    def __init__(self, model: Model) -> None:
        super().__init__(model, range(model.n_states))

    def _temporal(self, formula: Formula) -> Values:
        match formula.op, formula.operands:
            case "EX", (p,):
                return self._next(any, self.values(p))
            case (("EU" | "AU"), (p, q)):
                return self._until(formula.op == "EU", p, q, formula.bounds)
        return self.values(adequate(formula))

    def _next(self, quantifier: Callable[..., bool], values: Values) -> Values:
        shifted = [*values[1:], False]
        for state, successors in self.model.junctions.items():
            shifted[state] = quantifier(values[successor] for successor in successors)
        return shifted

    def _until(self, on_some: bool, p: Formula, q: Formula, bounds: Bounds | None) -> Values:
        low, high = bounds or (0, self.model.n_states)
        held, reached = self.values(p), self.values(q)
        nearest_or_farthest = min if on_some else max
        # Successors have higher numbers, so one pass from the end finds every distance.
        steps = [math.inf] * self.model.n_states
        for state in reversed(self.states):
            if reached[state]:
                steps[state] = 0
            elif held[state]:
                steps[state] = 1 + nearest_or_farthest(
                    steps[successor] for successor in self.model.successors(state)
                )
        values = [distance <= high - low for distance in steps]
        for _ in range(low):
            earlier = list(map(operator.and_, held, self._next(any if on_some else all, values)))
            if earlier == values:
                break
            values = earlier
        return values


def adequate(formula: Formula) -> Formula:
    """The same formula with EX, EU, AU or ! as its outermost temporal operator."""
    match formula.op, formula.operands:
        case "AX", (p,):
            return apply("!", apply("EX", apply("!", p)))
        case (("EF" | "AF"), (p,)):
            return replace(formula, op=f"{formula.op[0]}U", operands=(TRUE, p))
        case (("EG" | "AG"), (p,)):
            dual = "AU" if formula.op == "EG" else "EU"
            return apply("!", replace(formula, op=dual, operands=(TRUE, apply("!", p))))
    return formula


def settle(held: Values, reached: Values, bounds: Bounds | None) -> tuple[bool, int | None]:
    """An until on one path, whose last position loops: its value, and the position that decides.

    That is None if `held` never ends and nothing is reached in time.
    """
    last = len(held) - 1
    low, high = bounds or (0, last)
    for step in range(high + 1):
        position = min(step, last)
        if step >= low and reached[position]:
            return True, position
        if not held[position]:
            return False, position
    return False, None
