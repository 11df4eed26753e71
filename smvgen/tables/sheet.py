"""What every format is read into, before any column has a role."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from smvgen.arrays import Flags, Floats, Rows

Cells: TypeAlias = Any
"""One column, as an Arrow array. Text is trimmed, and an empty cell is null."""


@dataclass(frozen=True)
class Dialect:
    """What the user said about how a file is written. None leaves it to the file."""

    header: bool | None = None
    delimiter: str | None = None
    decimal: str | None = None
    encoding: str = "utf-8"
    sheet: str | None = None
    verbatim: frozenset[str] | None = frozenset()
    """The folded names of the columns whose spelling matters. None is all of them."""
    counted: bool = False
    """The caller knows how many rows there are, and will settle a first row that is in doubt."""


@dataclass(frozen=True, eq=False)
class Sheet:
    columns: Sequence[Cells]
    header: Sequence[str] | None
    rows: Rows | None = None
    """Each row's number in the file. None for a frame."""
    nominal: frozenset[int] = frozenset()
    """The columns that the format declares to be categories."""
    index: int | None = None
    """The column that was a frame's index."""
    delimiter: str = ""
    comma_expected: bool = False
    """An earlier table of the same kind had decimal commas."""
    handmade: bool = False
    """Text or a workbook, where people add totals."""
    array: bool = False
    """A bare matrix, all of whose columns are features."""
    notes: tuple[str, ...] = ()
    name: str = ""
    """The file's name."""
    keys: Any = None
    """A pandas frame's index, as it is."""
    weights: Floats | None = None
    typed: Mapping[int, Floats] = field(default_factory=dict)
    """For a column that mixes numbers with text, the numbers. They are NaN where it has text."""

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    @cached_property
    def names(self) -> list[str]:
        """A distinct name for each column."""
        header = self.header or [""] * len(self.columns)
        names = [name or f"column {place}" for place, name in enumerate(header, 1)]
        count = Counter(names)
        return [
            name if count[name] == 1 else f"{name} (column {place})"
            for place, name in enumerate(names, 1)
        ]

    def take(self, positions: Rows) -> "Sheet":
        return replace(
            self,
            columns=[cells.take(positions) for cells in self.columns],
            rows=positions if self.rows is None else self.rows[positions],
            keys=None if self.keys is None else self.keys[positions],
            weights=None if self.weights is None else self.weights[positions],
            typed={place: values[positions] for place, values in self.typed.items()},
        )

    def row_of(self, position: int) -> int:
        return position if self.rows is None else int(self.rows[position])


def is_text(cells: Cells) -> bool:
    return bool(pa.types.is_string(cells.type) or pa.types.is_large_string(cells.type))


def tidy(cells: Cells) -> Cells:
    if not is_text(cells):
        return cells
    cells = pc.utf8_trim(cells, " \t\r\n\0\u00a0\u202f\u200b\u3000\ufeff")
    empty = pc.equal(pc.binary_length(cells), 0)
    return pc.if_else(empty, None, cells) if pc.any(empty).as_py() else cells


def as_text(cells: Cells) -> Cells:
    if is_text(cells):
        return cells
    if pa.types.is_floating(cells.type):
        # A gap turns a frame's whole numbers into floats, which Arrow would spell 1e+10.
        spelled = [None if x is None or x != x else spell(x) for x in cells.to_pylist()]
        return pa.array(spelled, pa.string())
    try:
        return cells.cast(pa.string())
    except pa.ArrowException:
        return pa.array([None if x is None else str(x) for x in cells.to_pylist()], pa.string())


def spell(value: Any) -> str:
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value).strip()


def typed_numbers(values: Iterable[Any]) -> Floats:
    """NaN for whatever is text, a truth value or a date."""
    numbers = (x if isinstance(x, Real) and not isinstance(x, bool) else np.nan for x in values)
    return np.fromiter(numbers, np.float64)


def to_numpy(cells: Cells) -> NDArray[Any]:
    return np.asarray(cells.to_numpy(zero_copy_only=False))


def matches(cells: Cells, pattern: str) -> Flags:
    """Which text cells are wholly of the pattern, in any letter case."""
    return to_numpy(pc.match_substring_regex(cells, f"(?i)^(?:{pattern})$").fill_null(False))


def all_distinct(cells: Cells) -> bool:
    if pa.types.is_nested(cells.type):
        return False
    # Most columns repeat early, which saves hashing the rest.
    parts = (cells[:1000], cells)
    return not cells.null_count and all(len(pc.unique(part)) == len(part) for part in parts)


@dataclass(frozen=True, eq=False)
class Texts(Sequence[str]):
    """Ids that become Python strings only when they are looked at."""

    cells: Cells

    def __len__(self) -> int:
        return len(self.cells)

    def __getitem__(self, at: Any) -> Any:
        return self.cells[at].to_pylist() if isinstance(at, slice) else self.cells[int(at)].as_py()

    def __iter__(self) -> Iterator[str]:
        yield from self.cells.to_pylist()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)
