"""LTL on one path of a Model. There are few of them, and each ends in a state that loops."""

from collections.abc import Iterable

from smvgen.engines.labelling import Evaluation, Values
from smvgen.model.formulas import PAST, TRUE, Formula, apply
from smvgen.model.model import Model
from smvgen.model.rewriting import spelled_out


class OnPath(Evaluation):
    def __init__(self, model: Model, path: list[int], formula: Formula) -> None:
        """For the formula and its parts."""
        # Once it has looped for as long as the formula can look back, no value changes any more.
        memory = sum(max(part.bounds or (1,)) for part in formula.parts() if part.op in PAST)
        super().__init__(model, path + path[-1:] * memory)

    def _temporal(self, formula: Formula) -> Values:
        if (plain := spelled_out(formula)) is not formula:
            return self.values(plain)
        match formula.op, formula.operands:
            case "X", (p,):
                return [*self.values(p)[1:], self.values(p)[-1]]
            case (("Y" | "Z"), (p,)):
                return [formula.op == "Z", *self.values(p)[:-1]]
            case "U", (p, q):
                return _since(reversed(self.values(p)), reversed(self.values(q)))[::-1]
            case "S", (p, q):
                return _since(self.values(p), self.values(q))
            case (("F" | "O"), (p,)):
                return self.values(apply("U" if formula.op == "F" else "S", TRUE, p))
        at_some_time = "F" if formula.op == "G" else "O"
        return self.values(apply("!", apply(at_some_time, apply("!", *formula.operands))))


def _since(held: Iterable[bool], reached: Iterable[bool]) -> Values:
    value = False
    return [value := q or (p and value) for p, q in zip(held, reached, strict=True)]


def violating_path(model: Model, formula: Formula) -> list[int] | None:
    propositions = [model.propositions[leaf.op] for leaf in formula.leaves()]
    tried = set()
    for path in model.paths():
        # Resamples share all of their path but its end, which most specs cannot tell apart.
        look = path[-2], *(proposition.holds_in(path[-1:])[0] for proposition in propositions)
        if look not in tried and not OnPath(model, path, formula).values(formula)[0]:
            return path
        tried.add(look)
    return None
