"""CTL formulas as trees: parsed from NuSMV's syntax, and printed back in it.

Only a printed tree ever reaches a model, so a spec cannot carry other SMV statements with it.
"""

import difflib
import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import NoReturn

from smvgen import limits
from smvgen.errors import LimitError, SpecError

UNARY = ("!", "EX", "AX", "EF", "AF", "EG", "AG")
UNTIL = ("EU", "AU")
CONSTANTS = ("TRUE", "FALSE")
BINDING = {"->": 1, "<->": 2, "|": 3, "xor": 3, "xnor": 3, "&": 4}
_TOKEN = re.compile(r"(?P<name>[A-Za-z_]\w*)(?:\s*\[\s*(?P<index>\d+)\s*\])?|<->|->|\S", re.ASCII)


@dataclass(frozen=True)
class Formula:
    op: str
    """An operator, or the name of a proposition if there are no operands."""
    operands: tuple["Formula", ...] = ()

    def __str__(self) -> str:
        if not self.operands:
            return self.op
        parts = [operand._as_operand(self.op) for operand in self.operands]
        if self.op in UNTIL:
            return f"{self.op[0]} [{parts[0]} U {parts[1]}]"
        if self.op in UNARY:
            return f"!{parts[0]}" if self.op == "!" else f"{self.op} {parts[0]}"
        return f" {self.op} ".join(parts)

    def _as_operand(self, outer: str) -> str:
        temporal_under_not = outer == "!" and self.op in UNARY[1:]
        return f"({self})" if self.op in BINDING or temporal_under_not else str(self)

    def at_half_speed(self) -> "Formula":
        """The same claim about a model that takes two steps for each iteration."""
        slowed = Formula(self.op, tuple(operand.at_half_speed() for operand in self.operands))
        return Formula(self.op, (slowed,)) if self.op in ("EX", "AX") else slowed


def parse(text: str, known: Collection[str] | None = None) -> Formula:
    """Parse with NuSMV's precedence. With `known`, any other proposition is an error."""
    limits.require_within(len(text), limits.SPEC_LENGTH, "characters in a spec")
    parser = _Parser(text, known)
    formula = parser.formula(0)
    parser.expect("", "an operator (&, |, ->, <->, xor) or the end of the spec")
    return formula


class _Parser:
    def __init__(self, text: str, known: Collection[str] | None) -> None:
        self.text = " ".join(text.split())
        self.known = known
        self.tokens = [(_spelling(match), match.start()) for match in _TOKEN.finditer(self.text)]
        self.tokens.append(("", len(self.text)))
        self.position = 0

    @property
    def token(self) -> str:
        return self.tokens[self.position][0]

    def take(self) -> str:
        self.position += 1
        return self.tokens[self.position - 1][0]

    def formula(self, depth: int, binding: int = 1) -> Formula:
        left = self.operand(depth)
        while BINDING.get(self.token, 0) >= binding:
            op = self.take()
            right = self.formula(depth + 1, BINDING[op] + (op != "->"))
            if op in ("&", "|"):
                # Chains are kept flat, so their length adds no depth and grouping makes no odds.
                depth += left.op != op
                left = Formula(op, _chain(op, left) + _chain(op, right))
            else:
                depth += 1
                left = Formula(op, (left, right))
        return left

    def operand(self, depth: int) -> Formula:
        if depth > limits.SPEC_NESTING:
            raise LimitError(f"A spec is nested deeper than the limit of {limits.SPEC_NESTING}.")
        if self.token in UNARY:
            return Formula(self.take(), (self.operand(depth + 1),))
        if self.token == "(":
            self.take()
            inner = self.formula(depth + 1)
            self.expect(")", "')'")
            return inner
        if self.token in ("E", "A"):
            return self.until(depth + 1)
        return self.proposition()

    def until(self, depth: int) -> Formula:
        quantifier = self.take()
        self.expect("[", f"'[', as in {quantifier} [p U q]")
        held = self.formula(depth)
        self.expect("U", "'U'")
        goal = self.formula(depth)
        self.expect("]", "']'")
        return Formula(f"{quantifier}U", (held, goal))

    def proposition(self) -> Formula:
        name = self.token
        if not re.match("[A-Za-z_]", name) or name in (*BINDING, *UNTIL):
            self.fail("Expected a proposition, '(' or one of ! EX AX EF AF EG AG E A")
        if self.known is not None and name not in self.known and name not in CONSTANTS:
            by_lower_case = {known.lower(): known for known in (*self.known, *UNARY, *CONSTANTS)}
            close = difflib.get_close_matches(name.lower(), by_lower_case, 1)
            hint = f" (did you mean {by_lower_case[close[0]]}?)" if close else ""
            self.fail(f"Unknown proposition {name}{hint}", f"Known names: {_listed(self.known)}.")
        return Formula(self.take())

    def expect(self, token: str, description: str) -> None:
        if self.token != token:
            self.fail(f"Expected {description}")
        self.position += 1

    def fail(self, problem: str, *after: str) -> NoReturn:
        column = self.tokens[self.position][1]
        start = max(0, column - 60)
        shown = re.sub(r"[^ -~]", "?", self.text[start : column + 30])
        pointer = [f"  {shown}", f"  {' ' * (column - start)}^"]
        raise SpecError("\n".join([f"{problem} at column {column + 1}:", *pointer, *after]))


def _spelling(match: re.Match[str]) -> str:
    if match["index"] is None:
        return match[0]
    return f"{match['name']}[{match['index'].lstrip('0') or 0}]"


def _chain(op: str, formula: Formula) -> tuple[Formula, ...]:
    return formula.operands if formula.op == op else (formula,)


def _listed(names: Collection[str]) -> str:
    """Long families such as rs[i] are shown by their ends."""
    families: dict[str, list[str]] = {}
    for name in names:
        families.setdefault(name.partition("[")[0], []).append(name)
    return ", ".join(
        ", ".join(family) if len(family) < 4 else f"{family[0]} to {family[-1]}"
        for family in families.values()
    )
