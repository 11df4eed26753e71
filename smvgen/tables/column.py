"""What a column holds, judged by its name and its cells."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from enum import Enum
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from smvgen.arrays import Rows
from smvgen.tables.labels import Labels, read_labels
from smvgen.tables.numbers import GAP, GAP_WORD, Numbers
from smvgen.tables.sheet import Cells, all_distinct, is_text, matches

_THINGS = (
    "account|case|client|cust|customer|employee|instance|invoice|item|member|movie|obj|object|obs|"
    "observation|order|participant|passenger|patient|person|player|product|record|respondent|row|"
    "sample|seq|serial|session|specimen|store|student|subject|ticket|transaction|user"
)
_ID = re.compile(
    rf"(.* )?(id|uuid|guid|identifier)( \d+)?|id .*|({_THINGS}) ?(code )?(id|no|nr|num|number|key)|"
    rf"({_THINGS}) ?code|row ?names?|unnamed \d+|index level \d+|"
    r"(zip|post|postal) ?code|zip|(tele)?phone( number)?|ssn|isbn|sku"
)
# These also name measurements, so they count only above whole numbers that never repeat.
_MAYBE_ID = re.compile(
    rf"{_THINGS}|index|idx|key|code|no|nr|s ?no|s[lr] no|number|[pusc]id|level 0"
)
_DATE_NAME = re.compile(r"(?!.* to date)(.* )?(date|datetime|timestamp)( .*)?")
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE = (
    rf"(?:\d{{1,4}}[-/.]\d\d?[-/.]\d{{1,4}}|\d\d?[- ]{_MONTH}[- ,]+\d{{2,4}}|"
    rf"{_MONTH} \d\d?,? \d{{4}})(?:[T ].*)?|\d\d?:\d\d(?::[\d.]+)?(?: ?[ap]m)?"
)
_SHORTEST_COUNT = 8
"""In fewer rows than this, 1, 2, 3... may well be measurements."""


class Kind(Enum):
    """Each value is the reason that the report gives for leaving such a column out."""

    NUMBERS = "numbers"
    TEXT = "text"
    CATEGORIES = "categories"
    ID = "id"
    ROW_NUMBERS = "row numbers"
    DATES = "dates or times"
    EMPTY = "empty"
    OBJECTS = "lists or other objects"


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    cells: Cells
    numbers: Numbers | None
    heading: str = ""
    """The name as the header has it."""
    corner: bool = False
    """First, under a header's empty corner, where pandas and R put row names."""
    nominal: bool = False

    def part(self, cells: Cells, rows: Rows) -> "Column":
        """`cells` are those of `rows`. Numbers stay as the whole column showed them to be."""
        numbers = self.numbers and replace(
            self.numbers,
            values=self.numbers.values[rows],
            unsure=next(iter(np.flatnonzero(rows == self.numbers.unsure).tolist()), None),
        )
        return replace(self, cells=cells, numbers=numbers)

    def labels(self, known: Collection[Any] = ()) -> Labels:
        return read_labels(self.cells, known, declared=self.nominal)

    @cached_property
    def words(self) -> str:
        """The heading as lower-case words: CustomerID and customer_id are both `customer id`."""
        spaced = re.sub(r"(?<=[a-z]{2})(?=I[Dd]\b|[A-Z][a-z])", " ", self.heading)
        return " ".join(re.findall(r"[^\W_]+", spaced.replace("#", " no "))).lower()

    @cached_property
    def distinct(self) -> bool:
        if self.numbers and (np.diff(self.numbers.values.astype(float)) > 0).all():
            return True
        return all_distinct(self.cells)

    @cached_property
    def whole(self) -> bool:
        if self.numbers is None:
            return False
        values = self.numbers.values
        return not any((part[np.isfinite(part)] % 1).any() for part in (values[:50], values))

    @cached_property
    def counts_rows(self) -> bool:
        if self.numbers is None or self.numbers.values[0] not in (0, 1):
            return False
        values = self.numbers.values
        return bool((values == np.arange(len(values)) + values[0]).all())

    @cached_property
    def kind(self) -> Kind:
        if self._is_empty():
            return Kind.EMPTY
        if pa.types.is_nested(self.cells.type):
            return Kind.OBJECTS
        if self.corner and self.counts_rows:
            return Kind.ROW_NUMBERS
        if self._is_id():
            return Kind.ID
        if self._holds_dates():
            return Kind.DATES
        if self.nominal:
            return Kind.CATEGORIES
        if self.numbers is None:
            return Kind.TEXT
        if self.counts_rows and len(self.cells) >= _SHORTEST_COUNT:
            return Kind.ROW_NUMBERS
        return Kind.NUMBERS

    def _is_empty(self) -> bool:
        if self.numbers:
            return False
        cells = self.cells.drop_null()
        if not is_text(cells):
            return not len(cells)
        return all(matches(part, f"{GAP}|{GAP_WORD}").all() for part in (cells[:20], cells))

    def _is_id(self) -> bool:
        sure = self.corner or bool(_ID.fullmatch(self.words))
        padded = is_text(self.cells) and matches(self.cells[:200], r"0\d\d+").any()
        if not (sure or padded or _MAYBE_ID.fullmatch(self.words)):
            return False
        return (self.whole or not self.numbers) and (sure or self.distinct)

    def _holds_dates(self) -> bool:
        if pa.types.is_temporal(self.cells.type):
            return True
        if self.numbers is None:
            return is_text(self.cells) and matches(self.cells.drop_null()[:50], _DATE).mean() > 0.5
        # A spreadsheet's serial days, 20240131, or seconds since 1970.
        values = self.numbers.values
        return bool(_DATE_NAME.fullmatch(self.words) and not (values <= 10_000).any())
