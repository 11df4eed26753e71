"""Excel workbooks."""

import io
import zipfile
from contextlib import suppress
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetVisibleEnum

from smvgen import limits
from smvgen.errors import InputError, option
from smvgen.quoting import shown
from smvgen.tables.layout import HEAD_ROWS, Line, find_layout
from smvgen.tables.names import folded, listed
from smvgen.tables.sheet import Cells, Dialect, Sheet, is_text, spell, tidy, typed_numbers


def read_workbook(data: bytes, dialect: Dialect) -> Sheet:
    with (
        suppress(zipfile.BadZipFile, NotImplementedError, UnicodeError),
        zipfile.ZipFile(io.BytesIO(data)) as archive,
    ):
        if any(name.endswith(".npy") for name in archive.namelist()):
            raise InputError("An .npz file holds several arrays: save the one to cluster as .npy.")
        unpacked = sum(member.file_size for member in archive.infolist())
        limits.require_within(unpacked, limits.FILE_BYTES, "bytes once unpacked")
    try:
        grid, notes = _chosen_grid(CalamineWorkbook.from_filelike(io.BytesIO(data)), dialect.sheet)
    except CalamineError as error:
        raise InputError(
            "This is a damaged or locked workbook, or an archive of another kind. "
            "Save or unpack it again."
        ) from error
    grid = [[x.value if type(x) is CellError else x for x in row] for row in grid]
    filled = {n: row for n, row in enumerate(grid, 1) if any(map(spell, row))}
    # A table need not start in column A.
    used = [at for at in range(len(grid[0])) if any(spell(row[at]) for row in filled.values())]
    head = islice(filled.items(), HEAD_ROWS)
    layout = find_layout([Line(n, [spell(row[at]) for at in used]) for n, row in head], dialect)
    rows = [number for number in filled if number > layout.skip]
    values = [[filled[number][at] for number in rows] for at in used]
    columns = list(map(_cells, values))
    typed = {at: typed_numbers(values[at]) for at, cells in enumerate(columns) if is_text(cells)}
    return Sheet(
        columns,
        layout.header,
        np.array(rows, np.intp),
        handmade=True,
        notes=notes + layout.notes,
        typed=typed,
    )


def _chosen_grid(book: CalamineWorkbook, wanted: str | None) -> tuple[list[Any], tuple[str, ...]]:
    names = [x.name for x in book.sheets_metadata if x.visible == SheetVisibleEnum.Visible]
    if wanted is not None:
        names = [name for name in book.sheet_names if folded(name) == folded(wanted)]
        if not names:
            known = listed(book.sheet_names)
            raise InputError(
                f"{option('sheet')}: no sheet is named {shown(wanted)}. Choose from {known}."
            )
    chosen, grid = "", list[Any]()
    for name in names:
        rows = book.get_sheet_by_name(name, load_merged_cells=False).to_python(
            skip_empty_area=False, preserve_errors=True
        )
        # A cover sheet is passed over for the first one with rows of numbers.
        numeric = sum(any(type(x) in (int, float) for x in row) for row in rows[:1000]) > 1
        if numeric or not grid:
            chosen, grid = name, rows
        if numeric:
            break
    if not grid:
        raise InputError("There are no rows of data.")
    note = f"Read sheet {shown(chosen)} of {listed(names)}; {option('sheet')} chooses another."
    return grid, (note,) if len(names) > 1 else ()


def _cells(values: list[Any]) -> Cells:
    if all(type(value) in (int, float) or value == "" for value in values):
        return pa.array([None if value == "" else float(value) for value in values], pa.float64())
    return tidy(pa.array([spell(value) for value in values], pa.string()))
