"""Where a table starts among the first rows of a file, and whether it starts with a header."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from smvgen.errors import InputError, option
from smvgen.quoting import shown
from smvgen.tables.numbers import is_gap, value_of
from smvgen.tables.sheet import Dialect

HEAD_ROWS = 40
"""How many rows are looked at, beside comments and empty rows."""
_FIRST_NAME = re.compile(r"[Ii]d|(?i:name|label|sample|index|\w+[ _]id)")  # ID may be Idaho.


class Line(NamedTuple):
    number: int
    cells: list[str]
    quoted: bool = False
    comment: bool = False


class Layout(NamedTuple):
    header: list[str] | None
    skip: int
    """How many rows of the file come before the data."""
    width: int
    notes: tuple[str, ...]


def usual_width(lines: Sequence[Line]) -> int:
    # Of widths that are equally common, the later one is the data's.
    widths = [len(line.cells) for line in reversed(lines) if not line.comment]
    return Counter(widths).most_common(1)[0][0] if widths else 0


def ragged(row: int, cells: int, width: int) -> InputError:
    return InputError(
        f"Row {row} has {cells} cell{'s' * (cells != 1)} where the table has {width}. "
        "Mend or remove that row, quote cells that hold the delimiter, "
        f"or give {option('delimiter')}."
    )


def find_layout(lines: Sequence[Line], dialect: Dialect, spaced: bool = False) -> Layout:
    """`lines` are the first rows that are not empty. `spaced` says that spaces split them."""
    if not usual_width(lines):
        raise InputError("There are no rows of data.")
    head, header = _Head(lines, usual_width(lines)), dialect.header
    top = head.heading(header)
    if top is None:
        top = head.first_row(spaced)
        if header is None:
            header = head.names_columns(top)
        if header is None and not dialect.counted:
            raise InputError(
                f"Row {top.number} could be column names or data: "
                f"give {option('header', True)} or {option('header', False)}."
            )
    elif header is None:
        header = True
    titles = [line for line in lines if line.number < top.number and not line.comment]
    notes = []
    if titles:
        count = f"{len(titles)} row{'s' * (len(titles) > 1)}"
        first = shown(" ".join(titles[0].cells).strip())
        notes.append(f"Skipped {count} above the table, starting with {first}.")
    if not header:
        return Layout(None, top.number - 1, head.width, tuple(notes))
    names = head.aligned(top) or top.cells
    if any(value_of(name) is not None for name in names):
        notes.append(
            f"Row {top.number} was read as column names; {option('header', False)} makes it data."
        )
    return Layout(names, top.number, head.width, tuple(notes))


@dataclass(frozen=True)
class _Head:
    lines: Sequence[Line]
    width: int

    @cached_property
    def full(self) -> list[Line]:
        return [x for x in self.lines if len(x.cells) == self.width and not x.comment]

    @cached_property
    def body(self) -> list[list[str]]:
        """The later rows, which are surely data, column by column."""
        rows = [line.cells for line in self.full[len(self.full) // 2 :]]
        return [[row[place] for row in rows if not is_gap(row[place])] for place in self.places]

    @property
    def places(self) -> range:
        return range(self.width)

    @cached_property
    def numeric(self) -> list[int]:
        return [
            place
            for place, cells in enumerate(self.body)
            if cells
            and 2 * sum(value_of(cell) is not None for cell in cells[-6:]) >= len(cells[-6:])
        ]

    def numbers(self, cells: list[str]) -> dict[int, float]:
        return {at: x for at in self.numeric if (x := value_of(cells[at])) is not None}

    def words(self, cells: list[str]) -> list[str]:
        """What stands in numeric columns and is neither a number nor a gap."""
        found = (cells[place] for place in self.numeric)
        return [cell for cell in found if not is_gap(cell) and value_of(cell) is None]

    def is_filled(self, line: Line) -> bool:
        """More than a title, or a name with a value, padded to the table's width."""
        if line.cells[0].endswith(":"):
            return False
        usual = sum(map(bool, self.body))
        return sum(map(bool, line.cells)) >= min(usual, max(3, usual // 2 + 1))

    def aligned(self, line: Line) -> list[str] | None:
        """The line as a name for each column, if it can be that."""
        cells = line.cells
        if len(cells) >= self.width:
            return None if any(cells[self.width :]) else cells[: self.width]
        if not any(self.body[len(cells) :]):
            return cells + [""] * (self.width - len(cells))
        # R writes no name above the row names.
        first = self.body[0]
        if len(cells) + 1 == self.width and len(set(first)) == len(first) and not line.comment:
            counted = all(map(str.isdecimal, first)) and first == sorted(first, key=float)
            if line.quoted or (len(cells) > 1 and (counted or 0 not in self.numeric)):
                return ["", *cells]
        return None

    def heading(self, header: bool | None) -> Line | None:
        """The row above the first numbers that names the most numeric columns."""
        best, most = None, (False, 0)
        numbers = {line.number for line in self.lines}
        for line in self.lines:
            cells = self.aligned(line)
            if cells is None or (line.comment and header is not None):
                continue
            if self.numbers(cells):
                if len(line.cells) < self.width and line.quoted:
                    return best or line
                if self.is_filled(line) and not line.comment:
                    break
                continue
            words = self.words(cells)
            unnamed = not cells[0] and 0 in self.numeric
            rank = (not line.comment, len(set(words)))
            enough = words and 2 * len(words) > len(self.numeric) - unnamed
            # An equal right below may be a row of stray words, which must not be lost.
            apart = line.comment or line.number - 1 not in numbers
            if enough and (rank > most or (rank == most and apart)):
                best, most = line, rank
        return best

    def first_row(self, spaced: bool) -> Line:
        for line in self.lines:
            cells = line.cells
            if line.comment:
                continue
            if len(cells) == self.width:
                if not cells[0].endswith(":") and (
                    self.is_filled(line) or any(cells[1:]) or self.numbers(cells)
                ):
                    return line
            elif len(cells) == self.width - 1 and line.quoted and self.aligned(line):
                return line
            elif self._is_broken_row(line, spaced):
                raise ragged(line.number, len(cells), self.width)
        return self.full[0]

    def _is_broken_row(self, line: Line, spaced: bool) -> bool:
        numbers = sum(value_of(cell) is not None for cell in line.cells)
        touches_data = line.number + 1 == self.full[0].number and not spaced
        return 2 * numbers > len(line.cells) or (touches_data and len(line.cells) > 1)

    def names_columns(self, line: Line) -> bool | None:
        """Whether a first row that is not plainly words is a header. None if it could be either."""
        cells = self.aligned(line) or line.cells
        if not self.numeric:
            later = [x.cells for x in self.full if x.number > line.number]
            return not any(a and a == b for row in later for a, b in zip(cells, row, strict=True))
        numbers, words = self.numbers(cells), self.words(cells)
        values = list(numbers.values())
        if len(words) > len(values) or _FIRST_NAME.fullmatch(cells[0]):
            return True
        steps = np.diff(values)
        if not values or not ((steps > 0).all() or (steps < 0).all()) or len(self.full) == 1:
            return False
        # Numbers name columns when they count them, or are years or points on a scale.
        counts = len(values) > 1 and values == list(range(len(values)))
        below = [x for row in self.full[-5:] for x in self.numbers(row.cells).values()]
        years = _are_years(values) and not _are_years(below)
        even = len(values) > 2 and np.allclose(steps, steps[0])
        unlike = 2 * sum(self._stands_out(at, line) for at in numbers) > len(values)
        if (counts or years or even) and (words or not cells[0]):
            return True
        named_rows = 0 not in self.numeric and bool(self.body[0])
        # "gene" above g1, g2 and g3 may not be one of them.
        coded = named_rows and cells[0].isalpha() and all(x[-1].isdigit() for x in self.body[0])
        if (unlike and (counts or years)) or (named_rows and years and len(values) > 1):
            return True
        doubtful = (
            (counts and len(values) > 2) or (years and named_rows) or (coded and len(values) > 1)
        )
        return None if doubtful or (unlike and (even or len(values) > 3)) else False

    def _stands_out(self, place: int, line: Line) -> bool:
        """Whole among fractions, or far from the rest of its column."""
        cell = line.cells[place]
        below = [x.cells[place] for x in self.full if x.number > line.number]
        values = [x for x in map(value_of, below) if x is not None]
        if len(values) < 3:
            return False
        if cell.isdecimal() and not any(x.lstrip("-").isdecimal() for x in below):
            return True
        low, high = min(values), max(values)
        return not 2 * low - high <= (value_of(cell) or 0) <= 2 * high - low


def _are_years(values: Sequence[float]) -> bool:
    return all(1900 <= value <= 2100 and value.is_integer() for value in values)
