"""Numbers as people write them."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from smvgen.arrays import Floats
from smvgen.tables.sheet import Cells, Sheet, is_text, matches, to_numpy

# These patterns run in both Python's engine and Arrow's.
GAP = r"|\?|-+|\.|–|—|[-+]?nan|[-+]?inf(?:inity)?|<na>|#n/a|#[a-z/0]+[!?]|\\n"  # noqa: RUF001
GAP_WORD = r"n\.?a\.?|n/a|none|null|nil|missing"
_EXPONENT = r"(?:[eE][-+]?[0-9]+)?"
_SPACED = "[0-9]{1,3}(?:[ '\u2019\u00a0\u202f\u2009][0-9]{3})+"
_PLAIN = {
    mark: rf"[-+]?(?:[0-9]+(?:[{mark}][0-9]*)?|[{mark}][0-9]+){_EXPONENT}" for mark in (".", ",")
}
_DIGITS = {
    ".": rf"(?:{_SPACED}|[1-9][0-9]{{0,2}}(?:(?:,[0-9]{{2}})*,[0-9]{{3}})+)(?:\.[0-9]*)?",
    ",": rf"(?:{_SPACED}|[1-9][0-9]{{0,2}}(?:\.[0-9]{{3}})+)(?:,[0-9]*)?",
}
_MINUS = "-\u2212\u2013"
_MONEY = "[$€£¥₹]|R\\$|USD|EUR|GBP|CHF"
_UNIT = f"{_MONEY}|%|°[CF]?|[kmµ]?g|[kcmµ]?m|ml|lbs?|ms|sec|min|kwh?|[kmg]b"
_SPACE = "[ \u00a0\u202f]?"
_WRITTEN = {
    mark: rf"(\(|[{_MINUS}+])?({_MONEY})?{_SPACE}([{_MINUS}(])?({_DIGITS[mark]}|{_PLAIN[mark]})"
    rf"{_SPACE}({_UNIT})?(\)|-)?"
    for mark in _PLAIN
}
_PARSE = {mark: re.compile(pattern, re.IGNORECASE) for mark, pattern in _WRITTEN.items()}
_IS_GAP = re.compile(f"{GAP}|{GAP_WORD}", re.IGNORECASE)
_WIDE = "[-.0-9\uff0d\uff0e\uff10-\uff19]*[\uff10-\uff19][-.0-9\uff0e\uff10-\uff19]*"
_NUMBER = f"{_WRITTEN['.']}|{_WRITTEN[',']}|{_WIDE}"
_TWO_WAYS = r"[^0-9.,]*[1-9][0-9]{0,2}[%s][0-9]{3}[^0-9.,]*"
_SAMPLE = 2000


@dataclass(frozen=True, eq=False)
class Numbers:
    values: NDArray[Any]
    """Not finite where a cell holds no number."""
    unit: str = ""
    unsure: int | None = None
    """The first cell such as 1,234, if nothing in the table says how to read it."""
    decimal_comma: bool = False


def parse(cell: str, mark: str) -> tuple[float, str] | None:
    """A cell's value and unit, with `mark` as the decimal mark."""
    found = _PARSE[mark].fullmatch(cell) or _PARSE[mark].fullmatch(
        unicodedata.normalize("NFKC", cell)
    )
    if not found:
        return None
    opening, money, inner, digits, unit, closing = found.groups("")
    signs = (opening + inner).replace("+", "") + closing
    if signs not in ("", "()", *_MINUS):
        return None
    value = float(re.sub(f"[^-+0-9eE{mark}]", "", digits).replace(",", "."))
    return -value if signs else value, money + unit


def value_of(cell: str) -> float | None:
    """A cell's value under either decimal mark."""
    parsed = parse(cell, ".") or parse(cell, ",")
    return parsed[0] if parsed else None


def is_gap(cell: str) -> bool:
    return bool(_IS_GAP.fullmatch(cell))


def read_numbers(sheet: Sheet, decimal: str | None) -> list[Numbers | None]:
    """Each column as numbers, or None if it is no column of numbers."""
    columns, typed = sheet.columns, sheet.typed
    plain = [_cast(cells) for cells in columns]
    # Only what the file holds as text is read as people write numbers.
    written = {
        place: pc.if_else(np.isnan(typed[place]), cells, None) if place in typed else cells
        for place, cells in enumerate(columns)
        if is_text(cells)
        and place not in sheet.nominal
        and (plain[place] is not None or _mostly_numbers(cells))
    }
    parsed_already = sum(len(cells) for cells in columns if pa.types.is_floating(cells.type))
    mark, doubtful = decimal, ""
    if mark is None:
        points = parsed_already if sheet.delimiter else 0
        mark, doubtful = _decimal_mark(written, points, sheet)
    found = [None if values is None else Numbers(values) for values in plain]
    for place, cells in written.items():
        values, unit = plain[place], ""
        if values is None or mark == ",":
            values, unit = _read_written(cells, mark, typed.get(place))
        suspect = doubtful and (plain[place] is None or "." in doubtful)
        unsure = np.flatnonzero(matches(cells, _TWO_WAYS % doubtful)) if suspect else list[int]()
        found[place] = Numbers(values, unit, int(unsure[0]) if len(unsure) else None, mark == ",")
    return found


def _cast(cells: Cells) -> NDArray[Any] | None:
    kind = cells.type
    if cells.null_count == len(cells):
        return None
    if pa.types.is_integer(kind) or pa.types.is_floating(kind):
        return to_numpy(cells)
    if pa.types.is_boolean(kind) or pa.types.is_decimal(kind) or is_text(cells):
        try:
            # A cast runs on past a failure, so text is turned away by its first cells.
            cells[:20].cast(pa.float64())
            values = to_numpy(cells.cast(pa.float64()))
        except pa.ArrowInvalid:
            return None
        return None if np.isnan(values).all() else values
    return None


def _mostly_numbers(cells: Cells) -> bool:
    """Stray words, even many of them, do not make text of a column of numbers."""
    cells = cells.drop_null()
    if len(cells) > _SAMPLE:
        spread = cells.take(np.random.default_rng(0).integers(len(cells), size=_SAMPLE))
        if not matches(spread, f"{GAP}|{GAP_WORD}").all():
            cells = spread
    cells = cells.filter(~matches(cells, f"{GAP}|{GAP_WORD}"))
    number = matches(cells, f"{_NUMBER}|true|false")
    if not number.any():
        return False
    variety = [len(pc.unique(cells.filter(flags))) for flags in (number, ~number)]
    return bool(number.mean() >= 0.5 or variety[0] >= variety[1])


def _decimal_mark(written: dict[int, Cells], points: int, sheet: Sheet) -> tuple[str, str]:
    """The table's decimal mark, and the marks that might as well group thousands."""
    commas = 0
    for cells in written.values():
        marked = cells.filter(pc.invert(pc.ascii_is_decimal(cells)))[: 10 * _SAMPLE]
        if len(marked):
            by_point, by_comma = (matches(marked, _WRITTEN[mark]) for mark in ".,")
            points += int((by_point & ~by_comma).sum())
            commas += int((by_comma & ~by_point).sum())
    if commas > points:
        # One comma may be a slip, which must not multiply every 1.234 by a thousand.
        return ",", "." if points or commas == 1 or sheet.delimiter == "," else ""
    if points:
        return ".", "," if commas else ""
    return ".", ".," if sheet.delimiter == ";" or sheet.comma_expected else ","


def _read_written(cells: Cells, mark: str, typed: Floats | None) -> tuple[NDArray[Any], str]:
    values = np.full(len(cells), np.nan) if typed is None else typed.copy()
    plain = matches(cells, _PLAIN[mark])
    values[plain] = to_numpy(pc.replace_substring(cells.filter(plain), ",", ".").cast(pa.float64()))
    rest = np.flatnonzero(~plain & to_numpy(cells.is_valid()))
    others = cells.take(rest).to_pylist()
    truth = {"true": (1.0, ""), "false": (0.0, "")}
    parsed = {cell: parse(cell, mark) or truth.get(cell.lower()) for cell in set(others)}
    units = Counter(found[1] for cell in others if (found := parsed[cell]))
    units[""] += int(np.isfinite(values).sum())
    unit = units.most_common(1)[0][0]
    # 5 kg and 300 g, or 12% and 0.3, are not on one scale: only the usual unit is read. Zero is.
    if unit:
        values[values != 0] = np.nan
    for position, cell in zip(rest, others, strict=True):
        if (found := parsed[cell]) and found[1] == unit:
            values[position] = found[0]
    return values, unit
