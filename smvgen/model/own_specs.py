"""Users' specs as they write them: with or without a name, one at a time or in a file."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from smvgen.errors import InputError, SpecError
from smvgen.model.formulas import Formula
from smvgen.model.keywords import RESERVED
from smvgen.model.parsing import parse

_KEYWORD = r"(?:CTL|LTL|INVAR)?SPEC\b"
_STATEMENT = re.compile(rf"({_KEYWORD})?(.*?);?", re.DOTALL)
_NAMED = re.compile(r"\s*(?:NAME\s+)?([^\s:\"'()]+)\s*:=?(.*)", re.DOTALL)
# Up to a comment, which does not start within quotes.
_CODE = re.compile(r"""(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|(?!--|#).)*+""")


class OwnSpec(NamedTuple):
    name: str
    """Empty if it has none."""
    formula: Formula


def read_spec(text: str, known: Collection[str] | None = None) -> OwnSpec:
    """`formula` or `name: formula`, or either as a statement of SMV."""
    statement = _STATEMENT.fullmatch(text.strip())
    assert statement is not None
    name, (keyword, text) = "", statement.groups()
    if named := _NAMED.fullmatch(text):
        name, text = named.groups()
        if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]{0,99}", name) or "--" in name:
            raise SpecError(f"{name!r} cannot name a spec: use letters, digits, _ and -.")
        if RESERVED.fullmatch(name):
            raise SpecError(f"The name {name} is taken by SMV or the model: choose another.")
    try:
        formula = parse(text, known)
    except InputError as error:
        raise type(error)(f"In the spec {name}: {error}" if name else error) from None
    if keyword != "INVARSPEC":
        return OwnSpec(name, formula)
    return OwnSpec(name, Formula("G" if formula.logic == "LTL" else "AG", (formula,)))


def specs_in_file(content: str, where: str) -> list[str]:
    """Each in the form that `read_spec` takes."""
    specs = []
    for line, text in _entries(content):
        try:
            name, formula = read_spec(text)
        except InputError as error:
            raise type(error)(f"{where}, line {line}: {error}") from None
        specs.append(f"{name}: {formula}" if name else str(formula))
    if not specs:
        raise SpecError(f"{where} holds no specs.")
    return specs


def _entries(content: str) -> Iterator[tuple[int, str]]:
    """With its line. An indented line goes on with the spec above, unless it starts a new one."""
    start, parts = 0, list[str]()
    for number, line in enumerate(content.splitlines(), 1):
        code = _CODE.match(line)
        if not code or not (text := code[0].strip()):
            continue
        starts = not line[0].isspace() or _NAMED.fullmatch(text) or re.match(_KEYWORD, text)
        if parts and (starts or parts[-1].endswith(";")):
            yield start, " ".join(parts)
            parts = []
        start = start if parts else number
        parts.append(text)
    if parts:
        yield start, " ".join(parts)
