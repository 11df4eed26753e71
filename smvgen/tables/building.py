"""Sheet -> Table."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from smvgen.errors import InputError
from smvgen.tables.column import Column
from smvgen.tables.features import Part, assemble, kept_rows, scaled
from smvgen.tables.labels import read_labels
from smvgen.tables.numbers import read_numbers
from smvgen.tables.roles import Choices, Roles, assign_roles
from smvgen.tables.sheet import Sheet, Texts, as_text, shown
from smvgen.tables.table import Source, Table
from smvgen.tables.totals import find_totals

_CLASS_NAMES = ("class", "cluster", "label", "labels", "target", "species")


def build_table(
    sheet: Sheet, name: str, choices: Choices, decimal: str | None, scale: str | None, missing: str
) -> Table:
    if not len(sheet):
        raise InputError("There are no rows of data.")
    columns = describe_columns(sheet, decimal)
    if totals := find_totals(sheet, [column.numbers for column in columns]):
        sheet = _without(sheet, totals)
        columns = describe_columns(sheet, decimal)
    roles = assign_roles(sheet, columns, choices)
    parts = [
        Part(x, x.numbers if x.numbers and x not in roles.encoded else read_labels(x.cells))
        for x in roles.features
    ]
    labelled = {x: read_labels(x.cells) for x in (roles.truth, roles.labels) if x}
    keep = kept_rows(sheet, parts + [Part(*x, feature=False) for x in labelled.items()], missing)
    matrix, names, notes = assemble(parts, keep, missing, keep_dtype=not sheet.handmade)
    if scale is None and roles.encoded:
        scale = "minmax"
        notes.append("Encoded columns bring min-max scaling; --scale none turns it off.")
    rows = np.arange(len(sheet)) if sheet.rows is None else sheet.rows
    ids, lost = None, [""] * int((~keep).sum())
    if roles.id:
        cells = as_text(roles.id.cells)
        lost = cells.filter(~keep).fill_null("").to_pylist()
        if cells.null_count:
            cells = pc.coalesce(cells, pa.array([f"row {row}" for row in rows], cells.type))
        ids = Texts(cells.filter(keep) if lost else cells)
    source = Source(
        name=name,
        columns=tuple(names),
        ids=ids,
        rows=rows[keep] if lost else sheet.rows,
        left_out=roles.left_out,
        dropped=tuple(zip(rows[~keep].tolist(), lost, strict=True)),
        scaling=scale or "none",
        notes=(*sheet.notes, *notes, *(() if choices.columns or sheet.array else _doubts(roles))),
    )
    truth, labels = (labelled[x].values(keep) if x else None for x in (roles.truth, roles.labels))
    return Table(scaled(matrix, source.scaling), source, truth, labels)


def describe_columns(sheet: Sheet, decimal: str | None) -> list[Column]:
    numbers = read_numbers(sheet.columns, decimal, sheet.delimiter)
    header = sheet.header or [""] * len(numbers)
    corner = not header[0] and any(header)
    return [
        Column(name, cells, numbers[at], header[at], corner and at == 0, at in sheet.nominal)
        for at, (name, cells) in enumerate(zip(sheet.names, sheet.columns, strict=True))
    ]


def _without(sheet: Sheet, totals: list[int]) -> Sheet:
    keep = np.ones(len(sheet), bool)
    keep[totals] = False
    notes = [f"Skipped row {sheet.row_of(at)}, which sums up the others." for at in totals]
    return replace(
        sheet,
        columns=[cells.filter(keep) for cells in sheet.columns],
        rows=None if sheet.rows is None else sheet.rows[keep],
        notes=(*sheet.notes, *notes),
    )


def _doubts(roles: Roles) -> Iterator[str]:
    first, *others = roles.features
    if others and roles.id is None and first.numbers and first.whole and first.distinct:
        rest = [np.abs(x.numbers.values[:100]) for x in others[:100] if x.numbers]
        # An id under an unknown name gives itself away by dwarfing the measurements.
        if all((np.nanmedian(first.numbers.values) > 100 * x).mean() > 0.9 for x in rest):
            yield f"Column {shown(first.name)} is used as a feature. If it is an id, give --id."
    for column in roles.features:
        if column.words in _CLASS_NAMES and (column.whole or column in roles.encoded):
            yield (
                f"Column {shown(column.name)} is used as a feature. "
                "If it holds the answer, name it with --truth or --labels."
            )
