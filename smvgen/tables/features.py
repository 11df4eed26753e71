"""Chosen columns -> one matrix, with gaps handled and categories encoded."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from smvgen import limits
from smvgen.arrays import Flags, Rows
from smvgen.errors import InputError, LimitError, option
from smvgen.quoting import shown
from smvgen.tables.column import Column
from smvgen.tables.labels import Labels
from smvgen.tables.names import listed
from smvgen.tables.numbers import GAP, GAP_WORD, Numbers, is_gap, value_of
from smvgen.tables.preparation import Input
from smvgen.tables.sheet import Sheet, as_text, matches


@dataclass(frozen=True, eq=False)
class Part:
    """A column that every object needs a value in."""

    column: Column
    content: Numbers | Labels
    feature: bool = True

    @cached_property
    def gaps(self) -> Flags:
        if isinstance(self.content, Labels):
            return self.content.gaps
        return np.asarray(~np.isfinite(self.content.values))

    def worded(self, rows: Rows) -> Flags:
        """Which of these cells hold more than a mark for a missing value."""
        return ~matches(as_text(self.column.cells.take(rows)).fill_null(""), f"{GAP}|{GAP_WORD}")

    def cell(self, position: int) -> str:
        return str(as_text(self.column.cells[position : position + 1])[0].as_py() or "")


def kept_rows(sheet: Sheet, parts: Sequence[Part], missing: str, new: bool = False) -> Flags:
    """The rows that become objects. A gap that `missing` does not deal with is an error.

    `new` rows are for an earlier run, whose columns and fillings are settled.
    """
    for part in parts:
        _refuse_unsure_mark(sheet, part)
    faulty = np.zeros(len(sheet), bool)
    strict = [part for part in parts if missing in ("error", "drop") or not part.feature]
    for part in strict:
        faulty |= part.gaps
    if faulty.any() and missing != "drop":
        raise _gap_error(sheet, strict, faulty, new)
    if missing in ("mean", "median"):
        _refuse_rows_of_words(sheet, [part for part in parts if isinstance(part.content, Numbers)])
    if faulty.all():
        sparsest = max(strict, key=lambda part: int(part.gaps.sum()))
        remedy = "" if new else f": fill them, or leave it out with {option('exclude')}"
        raise InputError(
            f"{option('missing', 'drop')} leaves no rows. Column {shown(sparsest.column.name)} has "
            f"the most gaps{remedy}."
        )
    return ~faulty


def require_numbers_or_gaps(sheet: Sheet, part: Part) -> None:
    _refuse_unsure_mark(sheet, part)
    rows = np.flatnonzero(part.gaps)
    if len(worded := rows[part.worded(rows)]):
        at = int(worded[0])
        raise InputError(f"{_place(sheet, part, at)}: {shown(part.cell(at))} is not a number.")


def _refuse_unsure_mark(sheet: Sheet, part: Part) -> None:
    if isinstance(part.content, Numbers) and (at := part.content.unsure) is not None:
        raise InputError(
            f"{_place(sheet, part, at)}: the mark in {shown(part.cell(at))} could be a decimal "
            "mark or group thousands. Give the decimal mark: "
            f"{option('decimal', '.')} or {option('decimal', ',')}"
        )


def _refuse_rows_of_words(sheet: Sheet, parts: Sequence[Part]) -> None:
    """Filling would make an object of a second header, or of a row of units or notes."""
    if not parts:
        return
    empty = reduce(np.logical_and, (part.gaps for part in parts))
    if len(parts) == 1:
        empty = np.logical_and.accumulate(empty)  # further down, a lone word is only a gap
    rows = np.flatnonzero(empty)
    words = np.array([part.worded(rows) for part in parts])
    if (worded := 2 * words.sum(axis=0) >= len(parts)).any():
        at, part = int(rows[worded][0]), parts[int(words[:, worded.argmax()].argmax())]
        raise InputError(
            f"Row {sheet.row_of(at)} has words such as {shown(part.cell(at))} in place of "
            "its numbers, like a further header row or a row of units. Remove such rows, or use "
            f"{option('missing', 'drop')}."
        )


def _place(sheet: Sheet, part: Part, position: int) -> str:
    return f"Row {sheet.row_of(position)}, column {shown(part.column.name)}"


def _gap_error(sheet: Sheet, parts: Sequence[Part], faulty: Flags, new: bool) -> InputError:
    at = int(faulty.argmax())
    broken = [part for part in parts if part.gaps[at]]
    part, cell = broken[0], broken[0].cell(at)
    if not cell:
        problem = "the cell is empty"
    elif is_gap(cell):
        problem = f"{shown(cell)} is no usable value"
    elif value_of(cell) is None:
        problem = f"{shown(cell)} is not a number"
    else:
        problem = f"{shown(cell)} differs from the table's other numbers in unit or decimal mark"
    if len(broken) == len(parts) > 1:
        problem += ", and the row has no values at all, like a row of units, names or notes"
    count = int(faulty.sum())
    others = f" {count:,} rows have such cells." if count > 1 else ""
    remedy = f"Use {option('missing', 'drop')} to drop such rows"
    if part.feature and not new:
        remedy += (
            f", {option('missing', 'mean')} or median to fill them, "
            f"or {option('exclude')} to leave the column out"
        )
    if at == 0 and sheet.header is None and sheet.handmade:
        remedy += f"; or {option('header', True)}, if this row names the columns"
    return InputError(f"{_place(sheet, part, at)}: {problem}.{others} {remedy}.")


def learn_inputs(parts: Sequence[Part], keep: Flags, missing: str) -> tuple[Input, ...]:
    """Each column's categories, and what fills its gaps, from the rows that are kept."""
    _refuse_explosion(parts, int(keep.sum()))
    return tuple(_input(part, keep & ~part.gaps, missing) for part in parts)


def _input(part: Part, usable: Flags, missing: str) -> Input:
    name, content = part.column.name, part.content
    if not usable.any():
        raise InputError(
            f"Column {shown(name)} has no usable cell, starting with {shown(part.cell(0))}. "
            f"Leave it out with {option('exclude')}."
        )
    middle: Any = {"mean": np.mean, "median": np.median}.get(missing)
    if isinstance(content, Numbers):
        return Input(name, (), middle and float(middle(content.values[usable])), content.unit)
    counts = np.bincount(content.codes[usable])
    categories = tuple(content.names[code] for code in np.flatnonzero(counts))
    return Input(name, categories, middle and int(counts[counts > 0].argmax()))


def assemble(
    sheet: Sheet, parts: Sequence[Part], inputs: Sequence[Input], keep: Flags, dtype: Any = None
) -> NDArray[Any]:
    """The unscaled matrix. With no `dtype`, it has the columns' own if they share one."""
    size = int(keep.sum())
    rows: Any = slice(None) if size == len(keep) else keep
    vectors: list[NDArray[Any]] = []
    for part, column in zip(parts, inputs, strict=True):
        content = part.content
        values = content.values if isinstance(content, Numbers) else _places(content, column)
        if column.fill is not None and part.gaps.any():
            values = np.where(part.gaps, column.fill, values)
        if not column.categories:
            vectors.append(values[rows])
            continue
        if (unknown := keep & (values < 0)).any():
            raise _unknown_category(sheet, part, column, unknown)
        values = values[rows]
        vectors += [values == place for place in range(len(column.categories))]
    dtypes = {vector.dtype for vector in vectors}
    shared = len(dtypes) == 1 and vectors[0].dtype != bool
    matrix = np.empty((size, len(vectors)), dtype or (vectors[0].dtype if shared else np.float64))
    # A block of rows stays in the cache while every column is written into it.
    step = max(2**16 // len(vectors), 1024)
    for start in range(0, size, step):
        block = [vector[start : start + step] for vector in vectors]
        matrix[start : start + step] = np.array(block, matrix.dtype).T
    return matrix


def _places(labels: Labels, column: Input) -> NDArray[Any]:
    """Each row's place among the column's categories, or -1."""
    place_of = {category: place for place, category in enumerate(column.categories)}
    return np.array([*(place_of.get(name, -1) for name in labels.names), -1])[labels.codes]


def _unknown_category(sheet: Sheet, part: Part, column: Input, unknown: Flags) -> InputError:
    at, count = int(unknown.argmax()), int(unknown.sum())
    others = f" {count:,} rows have such values." if count > 1 else ""
    return InputError(
        f"{_place(sheet, part, at)}: {shown(part.cell(at))} is a category that the run never saw. "
        f"It knows {listed(list(map(str, column.categories)), 12)}.{others}"
    )


def describe(
    parts: Sequence[Part], inputs: Sequence[Input], keep: Flags, missing: str
) -> Iterator[str]:
    """Notes on what `assemble` does."""
    if encoded := [shown(column.name) for column in inputs if column.categories]:
        yield f"Encoded as a 0/1 column for each value: {', '.join(encoded)}."
    for part, column in zip(parts, inputs, strict=True):
        if column.unit:
            yield f"Read {shown(column.name)} without its unit, {column.unit}."
        if count := np.count_nonzero(part.gaps & keep):
            filling = "most common value" if column.categories else missing
            cells = f"{count:,} cell{'s' * int(count > 1)}"
            yield f"Filled {cells} of {shown(column.name)} with its {filling}."


def _refuse_explosion(parts: Sequence[Part], size: int) -> None:
    widths = {x.column.name: len(x.content.names) for x in parts if isinstance(x.content, Labels)}
    if (
        max(widths.values(), default=0) > limits.CATEGORIES
        or sum(widths.values()) * size > limits.ENCODED_CELLS
    ):
        name = max(widths, key=widths.__getitem__)
        raise LimitError(
            f"{option('categorical')}: column {shown(name)} has {widths[name]:,} values. The "
            f"limits are {limits.CATEGORIES:,} a column and {limits.ENCODED_CELLS:,} encoded "
            f"cells: leave it out with {option('exclude')}."
        )
