"""Weka's ARFF, by Weka's rules: commas and spaces both part values, and nothing is guessed."""

import re
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from smvgen.arrays import Flags, Rows
from smvgen.errors import InputError
from smvgen.quoting import shown
from smvgen.tables.sheet import Cells, Sheet, matches, to_numpy

START = re.compile(rb"(?:\s++|%[^\r\n]*+)*+@relation\b", re.IGNORECASE)
_QUOTED_OR_COMMENT = re.compile(r"""'((?:[^'\\\n]|\\.)*+)'?|"((?:[^"\\\n]|\\.)*+)"?|%.*""")
_ESCAPE = re.compile(r"\\([0-3][0-7][0-7]|.)")
_NUMERIC = ("numeric", "real", "integer")
_NUMBER = r"[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|nan|inf(?:inity)?)"


class _Attribute(NamedTuple):
    name: str
    kind: str
    values: set[str | None]


class _Words:
    """The file, with each quoted text set aside behind a word, so that it can be split in bulk."""

    def __init__(self, text: str) -> None:
        numbers: dict[str, int] = {}

        def set_aside(found: re.Match[str]) -> str:
            quoted = found[2] if found[1] is None else found[1]
            return "" if quoted is None else f" '{numbers.setdefault(quoted, len(numbers))} "

        text = _QUOTED_OR_COMMENT.sub(set_aside, text.replace("\r\n", "\n").replace("\r", "\n"))
        self.lines = text.replace(",", " ").replace("{", " { ").replace("}", " } ").split("\n")
        self._quoted = [_ESCAPE.sub(_unescaped, quoted) for quoted in numbers]

    def text(self, word: str) -> str:
        return self._quoted[int(word[1:])] if word.startswith("'") else word

    def texts(self, words: Cells) -> Cells:
        coded = words.dictionary_encode()
        distinct = [word and self.text(word) for word in coded.dictionary.to_pylist()]
        return pa.array(distinct, pa.large_string()).take(coded.indices)


def _unescaped(found: re.Match[str]) -> str:
    code = found[1]
    return (
        chr(int(code, 8)) if len(code) == 3 else {"n": "\n", "r": "\r", "t": "\t"}.get(code, code)
    )


def read_arff(data: bytes) -> Sheet:
    words = _Words(data.decode())
    attributes, start = _declarations(words)
    lines = pc.ascii_trim_whitespace(pa.array(words.lines[start:], pa.large_string()))
    filled = to_numpy(pc.binary_length(lines)) > 0
    lines, rows = lines.filter(filled), np.flatnonzero(filled) + start + 1
    if pc.any(pc.starts_with(lines, "{")).as_py():
        raise InputError("Sparse ARFF is not read: apply Weka's SparseToNonSparse filter first.")
    split = pc.ascii_split_whitespace(lines)
    firsts, counts = to_numpy(split.offsets)[:-1], np.diff(to_numpy(split.offsets))
    # A weight follows the values, as the three words of {5}.
    weighted = matches(lines, r"[^{}]*\{\s+\S+\s+\}")
    width = len(attributes)
    if (wrong := counts - 3 * weighted != width).any():
        raise InputError(
            f"Row {rows[wrong][0]} does not have the {width} values that the file declares. "
            "Write ? for a missing one, and quote one that holds a space, a comma or a %."
        )
    columns = [
        _column(attribute, split.values.take(firsts + place), words, rows)
        for place, attribute in enumerate(attributes)
    ]
    nominal = frozenset(at for at, x in enumerate(attributes) if x.kind not in _NUMERIC)
    weights = _weights(split.values.take(firsts[weighted] + width + 1), weighted, rows)
    return Sheet(columns, [x.name for x in attributes], rows, nominal, weights=weights)


def _declarations(words: _Words) -> tuple[list[_Attribute], int]:
    """The attributes, and the number of the @data line."""
    attributes: list[_Attribute] = []
    for number, line in enumerate(words.lines, 1):
        keyword, *rest = re.findall(r"[^\x00- ]+", line) or [""]
        if keyword.lower() == "@data":
            if not attributes:
                raise InputError("The ARFF file has no @attribute line.")
            return attributes, number
        if keyword.lower() == "@attribute":
            if len(rest) < 2 or rest[1].lower() not in (*_NUMERIC, "{", "string", "date"):
                raise InputError(
                    f"Row {number} declares no numeric, nominal, string or date attribute."
                )
            values = {None, *(words.text(word) for word in rest[2:] if word != "}")}
            attributes.append(_Attribute(words.text(rest[0]), rest[1].lower(), values))
    raise InputError("The ARFF file has no @data line.")


def _column(attribute: _Attribute, cells: Cells, words: _Words, rows: Rows) -> Cells:
    cells = pc.if_else(pc.equal(cells, "?"), None, cells)
    if pc.any(pc.starts_with(cells, "'")).as_py():
        cells = words.texts(cells)
    place = f"column {shown(attribute.name)}"
    if attribute.kind in _NUMERIC:
        return _numbers(cells, rows, place)
    if attribute.kind == "{":
        declared = pc.is_in(cells, pa.array(attribute.values, cells.type))
        _require(to_numpy(declared), cells, rows, place, "among the values that the file declares")
    return cells


def _weights(cells: Cells, weighted: Flags, rows: Rows) -> Any:
    if not weighted.any():
        return None
    given = to_numpy(_numbers(cells, rows[weighted], "weight"))
    _require(np.isfinite(given) & (given >= 0), cells, rows[weighted], "weight", "a weight")
    weights = np.ones(len(rows))
    weights[weighted] = given
    return weights


def _numbers(cells: Cells, rows: Rows, place: str) -> Cells:
    try:
        return cells.cast(pa.float64())
    except pa.ArrowInvalid:
        _require(matches(cells.fill_null("0"), _NUMBER), cells, rows, place, "a number")
        raise


def _require(right: Flags, cells: Cells, rows: Rows, place: str, wanted: str) -> None:
    if not right.all():
        at = int(right.argmin())
        raise InputError(f"Row {rows[at]}, {place}: {shown(cells[at].as_py())} is not {wanted}.")
