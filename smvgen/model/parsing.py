"""Text in NuSMV's syntax, with atoms about the data -> Formula.

Only a printed tree ever reaches a model, so a spec cannot carry other SMV statements with it.
"""

import difflib
import re
from collections.abc import Collection
from typing import NoReturn

from smvgen import limits
from smvgen.errors import LimitError, SpecError
from smvgen.model.formulas import (
    BINDING,
    CONSTANTS,
    CTL,
    CTL_UNARY,
    CTL_UNTIL,
    LTL,
    LTL_BINARY,
    LTL_UNARY,
    Atom,
    Bounds,
    Formula,
    Term,
)

COMPARISONS = ("=", "!=", "<", "<=", ">", ">=")
LARGEST_BOUND = 10_000
LTL_STEPS = 32
"""The bounds of an LTL spec are written out step by step, and each step is a state variable."""
_PREFIXES = ("!", *CTL_UNARY, *LTL_UNARY)
_BOUNDED = {"EBF": "EF", "ABF": "AF", "EBG": "EG", "ABG": "AG"}
# How often an operand is repeated when these are written with the bounds that NuSMV can explain.
_COPIES = {"AF": 2, "EG": 2, "AU": 4}
_NUMBER = r"-?(?:\d+(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d+)?"
_QUOTED = r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'"""
_TOKEN = re.compile(
    rf"(?P<name>[A-Za-z_]\w*)(?:\s*\[\s*(?P<index>\d+|{_QUOTED})\s*\])?"
    rf"|<->|->|[<>!=]=|\.\.|{_NUMBER}|{_QUOTED}|\S",
    re.ASCII,
)


def parse(text: str, known: Collection[str] | None = None) -> Formula:
    """A user's spec, with NuSMV's precedence. With `known`, any other proposition is an error."""
    limits.require_within(len(text), limits.SPEC_LENGTH, "characters in a spec")
    formula = _Parser(text, known, limits.SPEC_NESTING).whole()
    operators = {part.op for part in formula.parts()}
    if (branching := operators & {*CTL}) and (linear := operators & {*LTL}):
        raise SpecError(
            f"A spec is CTL or LTL, but this one has both {min(branching)} and {min(linear)}: "
            f"{formula}"
        )
    steps, size = _written_out(formula)
    if steps > LTL_STEPS or size > limits.SPEC_LENGTH:
        raise LimitError(
            f"Bounded operators are written out, to at most {limits.SPEC_LENGTH:,} terms and, in "
            f"LTL, {LTL_STEPS} steps. CTL's ABF, ABG and BU go to {LARGEST_BOUND:,} steps."
        )
    return formula


def parse_printed(text: str, known: Collection[str] | None = None) -> Formula:
    """What smvgen or an engine has printed, which rewriting and brackets make longer and deeper."""
    try:
        return _Parser(text, known, nesting=None).whole()
    except RecursionError:
        raise LimitError("A formula is nested too deeply to be read.") from None


def _written_out(formula: Formula) -> tuple[int, int]:
    """The steps that nested LTL bounds add up to, and the terms that all bounds multiply to."""
    low, high = formula.bounds if formula.bounds and formula.op in LTL else (0, 0)
    inner = [_written_out(operand) for operand in formula.operands]
    steps = high + max((steps for steps, _ in inner), default=0)
    copies = _COPIES.get(formula.op, high - low + 1) if formula.bounds else 1
    return steps, 1 + copies * sum(size for _, size in inner)


class _Parser:
    def __init__(self, text: str, known: Collection[str] | None, nesting: int | None) -> None:
        self.text, self.known, self.nesting = text.strip(), known, nesting
        self.tokens = [(_spelling(match), match.start()) for match in _TOKEN.finditer(self.text)]
        self.tokens.append(("", len(self.text)))
        self.position = 0
        # Within A [p U q], the U belongs to the brackets.
        self.open_untils = 0

    @property
    def token(self) -> str:
        return self.tokens[self.position][0]

    def take(self) -> str:
        self.position += 1
        return self.tokens[self.position - 1][0]

    def whole(self) -> Formula:
        formula = self.formula(0)
        self.expect("", "an operator (&, |, ->, <->, xor, U) or the end of the spec")
        return formula

    def formula(self, depth: int, binding: int = 1) -> Formula:
        left = self.operand(depth)
        while BINDING.get(self.token, 0) >= binding:
            if self.open_untils and self.token in LTL_BINARY:
                break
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
        if self.nesting and depth > self.nesting:
            raise LimitError(f"A spec is nested deeper than the limit of {self.nesting}.")
        if self.token in _BOUNDED:
            op, bounds = _BOUNDED[self.take()], self.bounds("..")
            return Formula(op, (self.operand(depth + 1),), bounds)
        if self.token in _PREFIXES:
            op = self.take()
            window = self.window() if op in ("F", "G", "O", "H") and self.token == "[" else None
            return Formula(op, (self.operand(depth + 1),), window)
        if self.token == "(":
            self.take()
            inner = self.formula(depth + 1)
            self.expect(")", "')'")
            return inner
        if self.token in ("E", "A"):
            return self.until(depth + 1)
        return self.leaf()

    def until(self, depth: int) -> Formula:
        quantifier = self.take()
        self.expect("[", f"'[', as in {quantifier} [p U q]")
        self.open_untils += 1
        held = self.formula(depth)
        if self.token not in ("U", "BU"):
            self.fail("Expected 'U' or 'BU'")
        bounds = self.bounds("..") if self.take() == "BU" else None
        goal = self.formula(depth)
        self.open_untils -= 1
        self.expect("]", "']'")
        return Formula(f"{quantifier}U", (held, goal), bounds)

    def window(self) -> Bounds:
        self.take()
        bounds = self.bounds(",")
        self.expect("]", "']'")
        return bounds

    def bounds(self, separator: str) -> Bounds:
        example = f"bounds such as 0{separator}3"
        low = self.bound(0, example)
        self.expect(separator, example)
        return low, self.bound(low, example)

    def bound(self, least: int, example: str) -> int:
        if not re.fullmatch(r"[0-9]{1,9}", self.token):
            self.fail(f"Expected {example}")
        if int(self.token) < least or (self.nesting and int(self.token) > LARGEST_BOUND):
            self.fail(f"Expected a bound from {least} to {LARGEST_BOUND:,}")
        return int(self.take())

    def leaf(self) -> Formula:
        start = self.position
        left, text = self.side("a proposition, '(' or an operator such as !, AG or G")
        if self.token in COMPARISONS:
            comparison = self.take()
            right, other = self.side("a number")
            return Formula(f"{text} {comparison} {other}", atom=Atom((left, right), comparison))
        if not isinstance(left, Term):
            self.fail("Expected a comparison")
        if left.arguments:
            return Formula(text, atom=Atom((left,)))
        if self.known is not None and text not in self.known and text not in CONSTANTS:
            self.position = start
            self.refuse_name(self.known)
        return Formula(text)

    def side(self, expected: str) -> tuple[Term | float, str]:
        """With its text."""
        if re.fullmatch(_NUMBER, self.token, re.ASCII):
            return float(self.token), self.take()
        reserved = (*BINDING, *CTL_UNTIL, *_PREFIXES, "BU")
        if not re.match("[A-Za-z_]", self.token) or self.token in reserved:
            self.fail(f"Expected {expected}")
        name, written = self.take(), list[str]()
        while self.token == ("," if written else "("):
            self.take()
            if not re.fullmatch(f"{_NUMBER}|{_QUOTED}", self.token, re.ASCII):
                self.fail("Expected a number, or a name in quotes")
            written.append(self.take())
        if not written:
            return Term(name), name
        self.expect(")", "')'")
        return Term(name, tuple(map(unquoted, written))), f"{name}({', '.join(written)})"

    def refuse_name(self, known: Collection[str]) -> NoReturn:
        by_lower_case = {name.lower(): name for name in (*known, *CTL_UNARY, *CONSTANTS)}
        close = difflib.get_close_matches(self.token.lower(), by_lower_case, 1)
        hint = f" (did you mean {by_lower_case[close[0]]}?)" if close else ""
        self.fail(f"Unknown proposition {self.token}{hint}", f"Known names: {_listed(known)}.")

    def expect(self, token: str, description: str) -> None:
        if self.token != token:
            self.fail(f"Expected {description}")
        self.position += 1

    def fail(self, problem: str, *after: str) -> NoReturn:
        column = self.tokens[self.position][1]
        start = max(0, column - 60)
        shown = re.sub(r"[^ -~]", "?", re.sub(r"\s", " ", self.text[start : column + 30]))
        pointer = [f"  {shown}", f"  {' ' * (column - start)}^"]
        raise SpecError("\n".join([f"{problem} at column {column + 1}:", *pointer, *after]))


def _spelling(match: re.Match[str]) -> str:
    if match["index"] is None:
        return "=" if match[0] == "==" else match[0]
    return f"{match['name']}[{match['index'].lstrip('0') or 0}]"


def unquoted(token: str) -> str:
    return re.sub(r"""\\(["'\\])""", r"\1", token[1:-1]) if token[0] in "\"'" else token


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
