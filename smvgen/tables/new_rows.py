"""Sheet -> Table, for rows that must be prepared as an earlier table was."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, cast

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from smvgen.errors import InputError
from smvgen.quoting import shown
from smvgen.tables.building import kept_keys, objects_of, source_of
from smvgen.tables.column import Column, Kind
from smvgen.tables.features import Part, assemble, describe, kept_rows, require_numbers_or_gaps
from smvgen.tables.frames import read_array
from smvgen.tables.names import find_columns, listed, places_named
from smvgen.tables.numbers import Numbers
from smvgen.tables.preparation import Input, Preparation
from smvgen.tables.roles import naming_column
from smvgen.tables.sheet import Sheet
from smvgen.tables.table import Source, Table


def build_new_rows(
    sheet: Sheet, earlier: Source, id: str | None, decimal: str | None, missing: str | None
) -> Table:
    preparation = earlier.preparation or Preparation()
    missing = missing or preparation.missing
    sheet, columns = _objects_after(earlier, sheet, decimal)
    naming = _id_column(sheet, columns, id, earlier)
    matched = _matched(sheet, columns, earlier, preparation, naming)
    inputs = preparation.inputs or tuple(Input(column.name) for column in matched)
    parts = [_part(*pair) for pair in zip(matched, inputs, strict=True)]
    keep = kept_rows(sheet, parts, missing, new=True)
    matrix = assemble(sheet, parts, inputs, keep, preparation.dtype)
    source = replace(
        source_of(sheet, naming or naming_column(sheet, columns, set(matched)), keep),
        columns=tuple(name for column in inputs for name in column.features),
        scaling=earlier.scaling,
        notes=(*sheet.notes, *describe(parts, inputs, keep, missing)),
        preparation=preparation,
    )
    return Table(preparation.scaled(matrix, overwrite=True), source, index=kept_keys(sheet, keep))


def build_raw_rows(
    sheet: Sheet, earlier: Source, id: str | None, decimal: str | None
) -> tuple[dict[str, NDArray[Any]], Source]:
    sheet, columns = _objects_after(earlier, sheet, decimal)
    inputs = earlier.preparation.inputs if earlier.preparation else ()
    places = places_named(sheet.names, [wanted.name for wanted in inputs])
    known = {columns[at[0]]: wanted for at, wanted in zip(places, inputs, strict=True) if at}
    raw = {known[x].name if x in known else x.name: _raw(sheet, x, known.get(x)) for x in columns}
    naming = _id_column(sheet, columns, id, earlier) or naming_column(sheet, columns, set(known))
    return raw, source_of(sheet, naming, np.ones(len(sheet), bool))


def _raw(sheet: Sheet, column: Column, wanted: Input | None) -> NDArray[Any]:
    if wanted and not wanted.categories:
        part = _part(column, wanted)
        require_numbers_or_gaps(sheet, part)
        return np.where(part.gaps, np.nan, cast(Numbers, part.content).values)
    if not wanted and column.numbers and np.isfinite(column.numbers.values).all():
        return column.numbers.values
    labels = column.labels(wanted.categories if wanted else ())
    return np.array([*map(str, labels.names), np.nan], object)[labels.codes]


def retabled(table: Table, earlier: Source) -> Table:
    """A table that was prepared in its own way, taken back to its columns and prepared again."""
    own = table.source
    if own.preparation and own.preparation.inputs:
        originals = own.originals(table.features)
        cells = [
            pa.array(np.array(x.categories, str)[x.values] if x.categories else x.values)
            for x in originals
        ]
        nominal = frozenset(at for at, x in enumerate(originals) if x.categories)
        names = [x.name for x in originals] if own.preparation.named else None
        sheet = Sheet(cells, names, own.rows, nominal)
    else:
        sheet = read_array(np.asarray(table))
    new = build_new_rows(sheet, earlier, None, None, "error")
    source = replace(new.source, name=own.name, ids=own.ids, dropped=own.dropped)
    return replace(table, features=new.features, source=replace(source, id_column=own.id_column))


def _objects_after(
    earlier: Source, sheet: Sheet, decimal: str | None
) -> tuple[Sheet, list[Column]]:
    """A few new rows may not show that their 1.200 is twelve hundred, as the run's table did."""
    comma = bool(earlier.preparation and earlier.preparation.decimal_comma)
    return objects_of(replace(sheet, comma_expected=comma), decimal)


def _id_column(
    sheet: Sheet, columns: Sequence[Column], id: str | None, earlier: Source
) -> Column | None:
    if id is not None:
        return columns[find_columns(sheet.names, [id], "id")[0]]
    found = next(places_named(sheet.names, [earlier.id_column])) if sheet.header else []
    return columns[found[0]] if found else None


def _matched(
    sheet: Sheet,
    columns: Sequence[Column],
    earlier: Source,
    preparation: Preparation,
    naming: Column | None,
) -> list[Column]:
    """The column for each of the preparation's inputs."""
    wanted = [column.name for column in preparation.inputs]
    # Without names, the whole of the earlier layout tells the places as well.
    same_layout = sheet.header is None and len(columns) == len(wanted) + len(earlier.left_out)
    if (preparation.named and sheet.header) or (not preparation.named and wanted and same_layout):
        return _by_name(sheet, columns, wanted)
    usable = [x for at, x in enumerate(columns) if at != sheet.index and x is not naming]
    if sheet.handmade and len(usable) != len(wanted):
        usable = [column for column in usable if column.kind is Kind.NUMBERS]
    if not usable or (wanted and len(usable) != len(wanted)):
        raise InputError(
            f"The new rows have {len(usable):,} columns to match by place, and the run has "
            f"{len(wanted) or 'more'}{': ' * bool(wanted)}{listed(wanted, 12)}."
        )
    return usable


def _by_name(sheet: Sheet, columns: Sequence[Column], wanted: Sequence[str]) -> list[Column]:
    found = dict(zip(wanted, places_named(sheet.names, wanted), strict=True))
    if absent := [name for name, places in found.items() if not places]:
        raise InputError(
            f"The new rows have no column {listed(absent, 12)}, which the run used. "
            f"They have {listed(sheet.names, 12)}."
        )
    if repeated := [name for name, places in found.items() if len(places) > 1]:
        raise InputError(f"The new rows have several columns named {shown(repeated[0])}.")
    return [columns[places[0]] for places in found.values()]


def _part(column: Column, wanted: Input) -> Part:
    if wanted.categories:
        return Part(column, column.labels(wanted.categories))
    numbers = column.numbers
    if numbers is None and column.kind is not Kind.EMPTY:
        raise InputError(f"Column {shown(column.name)} holds no numbers, as it did in the run.")
    if numbers and wanted.unit and numbers.unit and numbers.unit != wanted.unit:
        raise InputError(
            f"Column {shown(column.name)} is in {numbers.unit}, but the run had {wanted.unit}."
        )
    return Part(column, numbers or Numbers(np.full(len(column.cells), np.nan)))
