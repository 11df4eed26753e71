"""Sheet -> Table."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from smvgen.arrays import Flags, Rows
from smvgen.errors import InputError, option
from smvgen.quoting import shown
from smvgen.tables.column import Column, Kind
from smvgen.tables.features import Part, assemble, describe, kept_rows, learn_inputs
from smvgen.tables.labels import Labels
from smvgen.tables.names import find_columns, listed
from smvgen.tables.numbers import read_numbers
from smvgen.tables.periods import periods_of
from smvgen.tables.preparation import Preparation
from smvgen.tables.roles import Choices, Roles, assign_roles
from smvgen.tables.sheet import Sheet, Texts, as_text
from smvgen.tables.table import Source, Table
from smvgen.tables.totals import find_totals

_CLASS_NAMES = ("class", "cluster", "label", "labels", "target", "species")


@dataclass(frozen=True)
class Treatment:
    """What the user asked to have done to the cells."""

    decimal: str | None = None
    scale: str | None = None
    missing: str = "error"
    noise: tuple[Any, ...] = ()


def build_table(sheet: Sheet, choices: Choices, treatment: Treatment) -> Table:
    sheet, columns = objects_of(sheet, treatment.decimal)
    return _table(sheet, assign_roles(sheet, columns, choices), choices, treatment)


def build_periods(
    sheet: Sheet, time: str, choices: Choices, treatment: Treatment
) -> list[tuple[int | str, Table]]:
    """Each period is filled, encoded and scaled alone, so a new one changes no earlier one."""
    sheet, columns = objects_of(sheet, treatment.decimal)
    clock = columns[find_columns(sheet.names, [time], "time")[0]]
    labels = clock.labels()
    kept_rows(sheet, [Part(clock, labels, feature=False)], treatment.missing)
    periods = periods_of(clock, labels)
    choices = replace(choices, time=[clock.name])

    def period(rows: Rows) -> tuple[Sheet, list[Column]]:
        part = sheet.take(rows)
        return part, [x.part(cells, rows) for x, cells in zip(columns, part.columns, strict=True)]

    # An id repeats from period to period, and is distinct only within one.
    largest, seen = period(max((rows for _, rows in periods), key=len))
    roles = assign_roles(largest, seen, choices)
    tables = []
    for name, rows in periods:
        part, own = period(rows)
        same_roles = roles.among(dict(zip(seen, own, strict=True)))
        tables.append((name, _table(part, same_roles, choices, treatment)))
    return tables


def _table(sheet: Sheet, roles: Roles, choices: Choices, treatment: Treatment) -> Table:
    scale, missing, noise = treatment.scale, treatment.missing, treatment.noise
    parts = [
        Part(x, x.numbers if x.numbers and x not in roles.encoded else x.labels())
        for x in roles.features
    ]
    labelled = {x: x.labels(noise) for x in (roles.labels, *roles.aside) if x}
    labelled |= {x: x.labels() for x in [roles.truth] if x}
    needed = parts + [Part(*x, feature=False) for x in labelled.items()]
    keep = kept_rows(sheet, needed, missing)
    inputs = learn_inputs(parts, keep, missing)
    matrix = assemble(sheet, parts, inputs, keep, np.float64 if sheet.handmade else None)
    notes = [*sheet.notes, *describe(parts, inputs, keep, missing), *_lookalikes(needed)]
    if scale is None and roles.encoded:
        scale = "minmax"
        notes.append(
            f"Encoded columns bring min-max scaling; {option('scale', 'none')} turns it off."
        )
    guessed = not (choices.columns or sheet.array)
    id_like = tuple(x.name for x in roles.features if guessed and _is_id_like(x, roles))
    if guessed:
        notes += _answers_among_features(roles)
    decimal_comma = any(x.numbers and x.numbers.decimal_comma for x in roles.features)
    preparation = Preparation(inputs, sheet.header is not None, missing, decimal_comma)
    preparation = preparation.with_scale(matrix, scale or "none")
    source = replace(
        source_of(sheet, roles.id, keep),
        columns=tuple(name for column in inputs for name in column.features),
        left_out=roles.left_out,
        scaling=scale or "none",
        notes=tuple(notes),
        id_like=id_like,
        preparation=preparation,
    )
    truth, labels = (labelled[x].values(keep) if x else None for x in (roles.truth, roles.labels))
    aside = {
        name: labelled[column].values(keep)
        for name, column in zip(choices.aside, roles.aside, strict=True)
    }
    features = preparation.scaled(matrix, overwrite=True)
    index, weights = kept_keys(sheet, keep), None if sheet.weights is None else sheet.weights[keep]
    return Table(features, source, truth, labels, aside, noise, index, weights)


def objects_of(sheet: Sheet, decimal: str | None) -> tuple[Sheet, list[Column]]:
    """The sheet without its rows of totals, and what its columns hold."""
    if not len(sheet):
        raise InputError("There are no rows of data.")
    columns = describe_columns(sheet, decimal)
    if totals := find_totals(sheet, [column.numbers for column in columns]):
        sheet = _without(sheet, totals)
        columns = describe_columns(sheet, decimal)
    return sheet, columns


def source_of(sheet: Sheet, id: Column | None, keep: Flags) -> Source:
    """How the kept rows and the dropped ones are named."""
    rows = np.arange(len(sheet)) if sheet.rows is None else sheet.rows
    ids, lost = None, [""] * int(np.count_nonzero(~keep))
    if id:
        cells = as_text(id.cells)
        lost = cells.filter(~keep).fill_null("").to_pylist() if lost else []
        if cells.null_count:
            cells = pc.coalesce(cells, pa.array([f"row {row}" for row in rows], cells.type))
        ids = Texts(cells.filter(keep) if lost else cells)
    return Source(
        name=sheet.name,
        ids=ids,
        id_column=id.name if id else "",
        rows=rows[keep] if lost else sheet.rows,
        dropped=tuple(zip(rows[~keep].tolist(), lost, strict=True)),
        notes=sheet.notes,
    )


def kept_keys(sheet: Sheet, keep: Flags) -> Any:
    return sheet.keys if sheet.keys is None or keep.all() else sheet.keys[keep]


def describe_columns(sheet: Sheet, decimal: str | None) -> list[Column]:
    numbers = read_numbers(sheet, decimal)
    header = sheet.header or [""] * len(numbers)
    corner = not header[0] and any(header)
    return [
        Column(name, cells, numbers[at], header[at], corner and at == 0, at in sheet.nominal)
        for at, (name, cells) in enumerate(zip(sheet.names, sheet.columns, strict=True))
    ]


def _without(sheet: Sheet, totals: list[int]) -> Sheet:
    notes = [f"Skipped row {sheet.row_of(at)}, which sums up the others." for at in totals]
    rest = sheet.take(np.delete(np.arange(len(sheet)), totals))
    return replace(rest, notes=(*sheet.notes, *notes))


def _is_id_like(column: Column, roles: Roles) -> bool:
    first, *others = roles.features[:100]
    if column in roles.encoded or not column.numbers:
        return False
    if column.kind in (Kind.ID, Kind.ROW_NUMBERS, Kind.DATES):
        return True
    if column is not first or roles.id or not (others and first.whole and first.distinct):
        return False
    # An id under an unknown name gives itself away by dwarfing the measurements.
    typical = np.nanmedian(column.numbers.values)
    rest = [np.abs(x.numbers.values[:100], dtype=float) for x in others if x.numbers]
    return all((typical > 100 * values).mean() > 0.9 for values in rest)


def _lookalikes(parts: Sequence[Part]) -> Iterator[str]:
    for part in parts:
        if isinstance(part.content, Labels) and (names := part.content.lookalikes()):
            yield f"Column {shown(part.column.name)} has {listed(names)} as different values."


def _answers_among_features(roles: Roles) -> Iterator[str]:
    for column in roles.features:
        if column.words in _CLASS_NAMES and (column.whole or column in roles.encoded):
            yield (
                f"Column {shown(column.name)} is used as a feature. "
                f"If it holds the answer, name it with {option('truth')} or {option('labels')}."
            )
