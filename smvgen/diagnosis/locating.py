"""Where along a counterexample a spec is broken.

The counterexample of a response or of any LTL spec goes on for ever, so its end says nothing.
"""

from smvgen.engines.labelling import Labelling, Values, settle
from smvgen.engines.linear import OnPath
from smvgen.model.formulas import CTL, PAST, TRUE, Formula, apply
from smvgen.model.rewriting import spelled_out


def breaking_state(labelling: Labelling, formula: Formula, states: list[int]) -> int | None:
    """`states` start the path. It is the `done` state if no single iteration is to blame.

    None if the recorded model does not break the spec on that path.
    """
    locator = _Locator(labelling, formula, states)
    if locator.values(formula)[0]:
        return None
    return locator.path[min(locator.locate(formula, 0, trigger=None), len(locator.path) - 1)]


class _Locator:
    def __init__(self, labelling: Labelling, formula: Formula, states: list[int]) -> None:
        model = labelling.model
        self.path = states[:-1] + next(model.paths(states[-1]))
        self.done = self.path.index(model.runs[model.run_of(self.path[-1])].done)
        self.labelling = labelling
        self.linear = OnPath(model, self.path, formula) if formula.logic == "LTL" else None

    def values(self, formula: Formula) -> Values:
        """At each position on the path."""
        if self.linear:
            return self.linear.values(formula)
        return list(map(self.labelling.values(formula).__getitem__, self.path))

    def locate(self, formula: Formula, now: int, trigger: int | None) -> int:
        """The position that gives the formula the value that it has now.

        What never comes is blamed on the `trigger`, the position that began the wait.
        """
        values = self.values(formula)
        holds, op = values[now], formula.op
        if op in CTL and holds != (op[0] == "E"):
            return now  # the claim is about all paths, and this one does not show it
        if op in PAST or not formula.operands:
            return now
        if op in ("X", "EX", "AX"):
            then, (operand,) = min(now + 1, len(values) - 1), formula.operands
            shown = self.values(operand)[then] == holds
            return self.locate(operand, then, trigger) if shown else now
        if op == "V":
            return self.locate(spelled_out(formula), now, trigger)
        if op in CTL or op in ("F", "G", "U"):
            return self._wait(formula, now, holds, trigger)
        return self._connective(formula, now, holds, trigger)

    def _connective(self, formula: Formula, now: int, holds: bool, trigger: int | None) -> int:
        op, operands = formula.op, formula.operands
        if op == "->":
            op, operands = "|", (apply("!", operands[0]), operands[1])
        one_decides = op == ("|" if holds else "&")
        deciding = [p for p in operands if not one_decides or self.values(p)[now] == holds]
        return (min if one_decides else max)(self.locate(p, now, trigger) for p in deciding)

    def _wait(self, formula: Formula, now: int, holds: bool, trigger: int | None) -> int:
        """F, G and U, each as an until."""
        held, goal = formula.operands if formula.op[-1] == "U" else (TRUE, *formula.operands)
        if formula.op[-1] == "G":
            goal, holds = apply("!", goal), not holds
        goals = self.values(goal)
        found, steps = settle(self.values(held)[now:], goals[now:], formula.bounds)
        if found != holds:
            return now
        if steps is not None:
            then = now + steps
            # The initial state stands in for iteration 1, which is the one to name if both fail.
            then += then == 0 and found and goals[1] and (formula.bounds or (0, 1))[1] > 0
            return self.locate(goal if found else held, then, trigger=then)
        if trigger is not None:
            return trigger
        if formula.bounds:
            return now + formula.bounds[1]
        never_settles = any(part.op in ("G", "AG") for part in goal.parts())
        if never_settles and now < self.done:
            return self.locate(goal, self.done - 1, trigger=None)
        return max(now, self.done)
