"""CTL and LTL formulas as trees, printed in NuSMV's syntax."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

CTL_UNARY = ("EX", "AX", "EF", "AF", "EG", "AG")
CTL_UNTIL = ("EU", "AU")
CTL = (*CTL_UNARY, *CTL_UNTIL)
LTL_UNARY = ("X", "F", "G", "Y", "Z", "O", "H")
LTL_BINARY = ("U", "V", "S", "T")
LTL = (*LTL_UNARY, *LTL_BINARY)
PAST = ("Y", "Z", "O", "H", "S", "T")
CONSTANTS = ("TRUE", "FALSE")
BINDING = {"->": 1, "<->": 2, "|": 3, "xor": 3, "xnor": 3, "&": 4, **dict.fromkeys(LTL_BINARY, 5)}

Bounds = tuple[int, int]
"""The first and the last step that an operator looks at, counted from now."""


class Term(NamedTuple):
    """Something measured in the data, such as size(0)."""

    name: str
    arguments: tuple[str, ...] = ()


class Atom(NamedTuple):
    """A claim about the data: one term, or two sides and their comparison."""

    sides: tuple[Term | float, ...]
    comparison: str = ""


@dataclass(frozen=True)
class Formula:
    op: str
    """An operator. With no operands, the name of a proposition or the text of an atom."""
    operands: tuple["Formula", ...] = ()
    bounds: Bounds | None = None
    atom: Atom | None = field(default=None, compare=False)

    def __str__(self) -> str:
        if not self.operands:
            return self.op
        parts = [operand._as_operand(self.op) for operand in self.operands]
        if self.op in CTL_UNTIL:
            until = "BU {}..{}".format(*self.bounds) if self.bounds else "U"
            return f"{self.op[0]} [{parts[0]} {until} {parts[1]}]"
        if self.op in BINDING:
            return f" {self.op} ".join(parts)
        if self.bounds and self.op in CTL:
            return "{}B{} {}..{} {}".format(*self.op, *self.bounds, *parts)
        if self.bounds:
            return "{} [{},{}] {}".format(self.op, *self.bounds, *parts)
        return f"!{parts[0]}" if self.op == "!" else f"{self.op} {parts[0]}"

    def _as_operand(self, outer: str) -> str:
        prefixed = self.op in CTL_UNARY or self.op in LTL_UNARY
        compared = self.atom is not None and self.atom.comparison
        loose = self.op in BINDING or ((prefixed or compared) and outer in ("!", *LTL_BINARY))
        return f"({self})" if loose else str(self)

    def parts(self) -> Iterator["Formula"]:
        """Itself and every formula inside it."""
        waiting = [self]
        while waiting:
            yield (part := waiting.pop())
            waiting.extend(reversed(part.operands))

    def leaves(self) -> list["Formula"]:
        """Its propositions and atoms, each once."""
        found = (part for part in self.parts() if not part.operands and part.op not in CONSTANTS)
        return list(dict.fromkeys(found))

    def terms(self) -> list[Term]:
        sides = [side for leaf in self.leaves() if leaf.atom for side in leaf.atom.sides]
        return [side for side in sides if isinstance(side, Term)]

    def arguments_of(self, *measures: str) -> set[str]:
        return {each for term in self.terms() if term.name in measures for each in term.arguments}

    @property
    def logic(self) -> str:
        return "LTL" if any(part.op in LTL for part in self.parts()) else "CTL"

    def with_operands(self, change: Callable[["Formula"], "Formula"]) -> "Formula":
        return replace(self, operands=tuple(map(change, self.operands)))


TRUE, FALSE = map(Formula, CONSTANTS)


def apply(op: str, *operands: Formula) -> Formula:
    return Formula(op, operands)
