"""Chosen columns -> one matrix, with gaps handled, categories encoded and scaling applied."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from smvgen import limits
from smvgen.arrays import Flags
from smvgen.errors import InputError, LimitError
from smvgen.tables.column import Column
from smvgen.tables.labels import Labels
from smvgen.tables.numbers import Numbers, is_gap, value_of
from smvgen.tables.sheet import Sheet, as_text, shown


class Part(NamedTuple):
    """A column that every object needs a value in."""

    column: Column
    content: Numbers | Labels
    feature: bool = True

    @property
    def gaps(self) -> Flags:
        if isinstance(self.content, Labels):
            return self.content.gaps
        return np.asarray(~np.isfinite(self.content.values))

    def cell(self, position: int) -> str:
        return str(as_text(self.column.cells[position : position + 1])[0].as_py() or "")


def kept_rows(sheet: Sheet, parts: Sequence[Part], missing: str) -> Flags:
    """The rows that become objects. A gap that `missing` does not deal with is an error."""
    for part in parts:
        if isinstance(part.content, Numbers) and (at := part.content.unsure) is not None:
            raise InputError(
                f"{_place(sheet, part, at)}: the mark in {shown(part.cell(at))} could be a decimal "
                "mark or group thousands. Give the decimal mark: --decimal . or --decimal ,"
            )
    faulty = np.zeros(len(sheet), bool)
    strict = [part for part in parts if missing in ("error", "drop") or not part.feature]
    for part in strict:
        faulty |= part.gaps
    if faulty.any() and missing != "drop":
        raise _gap_error(sheet, strict, faulty)
    for part in parts:
        if part.gaps.all():
            raise InputError(
                f"Column {shown(part.column.name)} has no usable cell, starting with "
                f"{shown(part.cell(0))}. Leave it out with --exclude."
            )
    if faulty.all():
        raise InputError(
            "--missing drop leaves no rows: use --missing mean, or --exclude a column."
        )
    return ~faulty


def _place(sheet: Sheet, part: Part, position: int) -> str:
    return f"Row {sheet.row_of(position)}, column {shown(part.column.name)}"


def _gap_error(sheet: Sheet, parts: Sequence[Part], faulty: Flags) -> InputError:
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
    remedy = "Use --missing drop to drop such rows"
    if part.feature:
        remedy += ", --missing mean or median to fill them, or --exclude to leave the column out"
    if at == 0 and sheet.header is None and sheet.handmade:
        remedy += "; or --header, if this row names the columns"
    return InputError(f"{_place(sheet, part, at)}: {problem}.{others} {remedy}.")


def assemble(
    parts: Sequence[Part], keep: Flags, missing: str, keep_dtype: bool
) -> tuple[NDArray[Any], list[str], list[str]]:
    """The matrix, a name for each of its columns, and notes on what was done."""
    size = int(keep.sum())
    rows: Any = slice(None) if size == len(keep) else keep
    _refuse_explosion(parts, size)
    vectors: list[NDArray[Any]] = []
    encoded = [shown(part.column.name) for part in parts if isinstance(part.content, Labels)]
    names = []
    notes = [f"Encoded as a 0/1 column for each value: {', '.join(encoded)}."] if encoded else []
    for part in parts:
        name, gaps = part.column.name, part.gaps[rows]
        filling = missing
        if isinstance(part.content, Labels):
            codes, filling = part.content.codes[rows], "most common value"
            counts = np.bincount(codes[~gaps])
            codes = np.where(gaps, counts.argmax(), codes)
            present = np.flatnonzero(counts)
            vectors += [codes == code for code in present]
            names += [f"{name}={part.content.names[code]}" for code in present]
        else:
            values = part.content.values[rows]
            if gaps.any():
                middle = np.mean if missing == "mean" else np.median
                values = np.where(gaps, middle(values[~gaps]), values)
            vectors.append(values)
            names.append(name)
            if part.content.unit:
                notes.append(f"Read {shown(name)} without its unit, {part.content.unit}.")
        if count := int(gaps.sum()):
            cells = f"{count:,} cell{'s' * (count > 1)}"
            notes.append(f"Filled {cells} of {shown(name)} with its {filling}.")
    dtypes = {vector.dtype for vector in vectors}
    shared = keep_dtype and len(dtypes) == 1 and vectors[0].dtype != bool
    matrix = np.empty((size, len(vectors)), vectors[0].dtype if shared else np.float64)
    # A block of rows stays in the cache while every column is written into it.
    step = max(2**16 // len(vectors), 1024)
    for start in range(0, size, step):
        block = [vector[start : start + step] for vector in vectors]
        matrix[start : start + step] = np.array(block, matrix.dtype).T
    return matrix, names, notes


def _refuse_explosion(parts: Sequence[Part], size: int) -> None:
    widths = {x.column.name: len(x.content.names) for x in parts if isinstance(x.content, Labels)}
    if (
        max(widths.values(), default=0) > limits.CATEGORIES
        or sum(widths.values()) * size > limits.ENCODED_CELLS
    ):
        name = max(widths, key=widths.__getitem__)
        raise LimitError(
            f"--categorical: column {shown(name)} has {widths[name]:,} values. The limits are "
            f"{limits.CATEGORIES:,} a column and {limits.ENCODED_CELLS:,} encoded cells: "
            "--exclude it."
        )


def scaled(matrix: NDArray[Any], scale: str) -> NDArray[Any]:
    """Scale each column, in place where possible. A constant one becomes 0."""
    if scale == "none":
        return matrix
    matrix = matrix.astype(np.float32 if matrix.dtype == np.float32 else np.float64, copy=False)
    # Going through 0..1 first keeps a constant column exact and the squares in range.
    matrix -= matrix.min(axis=0)
    spread = matrix.max(axis=0)
    matrix /= np.where(spread > 0, spread, 1)
    if scale == "standard":
        matrix -= matrix.mean(axis=0, dtype=np.float64)
        spread = matrix.std(axis=0, dtype=np.float64)
        matrix /= np.where(spread > 0, spread, 1)
    return matrix
