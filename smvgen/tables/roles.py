"""Which columns are features, which names the objects, and why the others are left out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from smvgen.errors import InputError, option
from smvgen.quoting import shown
from smvgen.tables.column import Column, Kind
from smvgen.tables.names import find_columns, folded, listed, rejoined
from smvgen.tables.sheet import Sheet, is_text


@dataclass(frozen=True)
class Choices:
    """The columns that the user named, for each option."""

    id: Sequence[str] = ()
    truth: Sequence[str] = ()
    labels: Sequence[str] = ()
    aside: Sequence[str] = ()
    columns: Sequence[str] = ()
    exclude: Sequence[str] = ()
    categorical: Sequence[str] = ()
    time: Sequence[str] = ()
    as_fit: bool = False
    """Keep the columns that an estimator would get, whatever they are called."""


@dataclass(frozen=True, eq=False)
class Roles:
    features: list[Column]
    encoded: set[Column]
    """The features that are categories."""
    id: Column | None
    truth: Column | None
    labels: Column | None
    aside: list[Column]
    left_out: tuple[tuple[str, str], ...]

    def among(self, twin: Mapping[Any, Column]) -> "Roles":
        """The same roles, for the same columns in other rows."""
        id, truth, labels = map(twin.get, (self.id, self.truth, self.labels))
        features, aside = ([twin[x] for x in group] for group in (self.features, self.aside))
        encoded = {twin[column] for column in self.encoded}
        return Roles(features, encoded, id, truth, labels, aside, self.left_out)


_MOST_DESCRIBED = 50
"""A Pipeline's input is kept only to describe clusters, which is not worth a wider encoding."""
_REASONS = {
    "exclude": "excluded",
    "time": "periods",
    "id": "id",
    "aside": "kept aside",
    "truth": "known classes",
    "labels": "cluster labels",
}


def assign_roles(sheet: Sheet, columns: Sequence[Column], choices: Choices) -> Roles:
    def named(names: Sequence[str], keyword: str) -> list[Column]:
        if keyword in ("columns", "exclude", "categorical"):
            names = rejoined(sheet.names, names)
        return [columns[place] for place in find_columns(sheet.names, names, keyword)]

    spare = {keyword: named(getattr(choices, keyword), keyword) for keyword in _REASONS}
    chosen = named(choices.columns, "columns")
    words = [x for x in choices.categorical if folded(x) == "all" and x not in sheet.names]
    encoded = named([x for x in choices.categorical if x not in words], "categorical")
    asked = {*chosen, *encoded}
    reasons = {}
    for keyword, group in spare.items():
        for column in group:
            if column in asked and keyword != "exclude":
                raise InputError(
                    f"Column {shown(column.name)} cannot be a feature and {option(keyword)}."
                )
            reasons[column] = _REASONS[keyword]
    index = None if sheet.index is None else columns[sheet.index]
    # An estimator takes a frame whole if it is all numbers, and a Pipeline picks for itself.
    whole = choices.as_fit and (bool(words) or all(x.numbers or x is index for x in columns))
    for column in columns:
        if column in reasons:
            continue
        if column is index and column not in asked:
            reasons[column] = "index"
        elif chosen and column not in asked:
            reasons[column] = f"not in {option('columns')}"
        elif words and _is_category(column, column in asked, choices.as_fit):
            encoded.append(column)
        elif column in asked or sheet.array or (whole and column.numbers):
            continue
        elif column.kind is not Kind.NUMBERS:
            reasons[column] = column.kind.value
    features = [x for x in dict.fromkeys([*chosen, *columns]) if x not in reasons]
    left_out = tuple((x.name, reasons[x]) for x in columns if x in reasons)
    _require_features(features, set(encoded), left_out)
    taken = {*features, *(column for group in spare.values() for column in group)}
    id = spare["id"][0] if spare["id"] else naming_column(sheet, columns, taken)
    truth, labels = (next(iter(spare[keyword]), None) for keyword in ("truth", "labels"))
    return Roles(
        features, set(encoded) & set(features), id, truth, labels, spare["aside"], left_out
    )


def _is_category(column: Column, asked: bool, as_fit: bool) -> bool:
    if column.kind not in (Kind.TEXT, Kind.CATEGORIES) or not (
        column.nominal or is_text(column.cells)
    ):
        return False
    if as_fit and len(column.cells.unique()) > _MOST_DESCRIBED:
        return False
    return asked or not column.distinct


def naming_column(sheet: Sheet, columns: Sequence[Column], taken: set[Column]) -> Column | None:
    """The best of the other columns to name the objects by."""
    spare = [] if sheet.array else [column for column in columns if column not in taken]
    first, index = columns[0], None if sheet.index is None else columns[sheet.index]
    names = [
        column
        for column in spare
        if column.kind in (Kind.TEXT, Kind.CATEGORIES)
        and is_text(column.cells)
        and (column is first or "name" in column.words.split())
    ]
    ids = [column for column in spare if column.kind is Kind.ID]
    # An id column with a gap or a repeat still serves, if it is plainly the objects' own.
    own = [column for column in ids if column.words == "id"]
    indexed = [index] if index in spare and index else []
    worded = [column for column in indexed if column.numbers is None or column.name != "index"]
    counts = [column for column in spare if column.kind is Kind.ROW_NUMBERS]
    ranked = [*worded, *own, *sorted(ids, key=lambda x: x.corner), *indexed, *names, *counts]
    return next((x for x in ranked if x in own or x is index or x.distinct), None)


def _require_features(
    features: Sequence[Column], encoded: set[Column], left_out: Sequence[tuple[str, str]]
) -> None:
    if not features:
        why = listed([f"{name}: {reason}" for name, reason in left_out], 8)
        raise InputError(
            f"No column of numbers is left to cluster ({why}). Name columns with "
            f"{option('columns')}, encode text with {option('categorical')}, or give "
            f"{option('delimiter')} if the columns ran together."
        )
    for column in features:
        if column.numbers is None and column not in encoded:
            remedy = f"take it out of {option('columns')}"
            if column.kind not in (Kind.EMPTY, Kind.OBJECTS):
                remedy += f", or encode it with {option('categorical')}"
            raise InputError(f"Column {shown(column.name)} holds no numbers: {remedy}.")
