"""Which columns are features, which names the objects, and why the others are left out."""

from collections.abc import Sequence
from dataclasses import dataclass

from smvgen.errors import InputError
from smvgen.tables.column import Column, Kind
from smvgen.tables.sheet import Sheet, find_columns, folded, is_text, listed, shown


@dataclass(frozen=True)
class Choices:
    """The columns that the user named, for each option."""

    id: Sequence[str]
    truth: Sequence[str]
    labels: Sequence[str]
    columns: Sequence[str]
    exclude: Sequence[str]
    categorical: Sequence[str]


@dataclass(frozen=True, eq=False)
class Roles:
    features: list[Column]
    encoded: set[Column]
    """The features that are categories."""
    id: Column | None
    truth: Column | None
    labels: Column | None
    left_out: tuple[tuple[str, str], ...]


def assign_roles(sheet: Sheet, columns: Sequence[Column], choices: Choices) -> Roles:
    def named(names: Sequence[str], option: str) -> list[Column]:
        return [columns[place] for place in find_columns(sheet.names, names, option)]

    ids, truth = named(choices.id, "--id"), named(choices.truth, "--truth")
    labels, chosen = named(choices.labels, "--labels"), named(choices.columns, "--columns")
    words = [x for x in choices.categorical if folded(x) == "all" and x not in sheet.names]
    encoded = named([x for x in choices.categorical if x not in words], "--categorical")
    reasons = dict.fromkeys(named(choices.exclude, "--exclude"), "excluded")
    excluded = set(reasons)
    for group, option, reason in (
        (ids, "--id", "id"),
        (truth, "--truth", "known classes"),
        (labels, "--labels", "cluster labels"),
    ):
        for column in group:
            if column in chosen or column in encoded:
                raise InputError(f"Column {shown(column.name)} cannot be a feature and {option}.")
            reasons[column] = reason
    index = None if sheet.index is None else columns[sheet.index]
    asked = {*chosen, *encoded}
    for column in columns:
        if column in reasons:
            continue
        if column is index and column not in asked:
            reasons[column] = "index"
        elif chosen and column not in asked:
            reasons[column] = "not in --columns"
        elif words and _is_category(column, column in asked):
            encoded.append(column)
        elif not (column in asked or sheet.array or column.kind is Kind.NUMBERS):
            reasons[column] = column.kind.value
    features = [x for x in dict.fromkeys([*chosen, *columns]) if x not in reasons]
    left_out = tuple((x.name, reasons[x]) for x in columns if x in reasons)
    _require_features(features, set(encoded), left_out)
    if not ids and not sheet.array:
        taken = {*features, *truth, *labels, *excluded}
        ids = _naming([x for x in columns if x not in taken], columns[0], index)
    id, known, final = (group[0] if group else None for group in (ids, truth, labels))
    return Roles(features, set(encoded) & set(features), id, known, final, left_out)


def _is_category(column: Column, asked: bool) -> bool:
    if column.kind not in (Kind.TEXT, Kind.CATEGORIES) or not (
        column.nominal or is_text(column.cells)
    ):
        return False
    return asked or not column.distinct


def _naming(spare: Sequence[Column], first: Column, index: Column | None) -> list[Column]:
    """The spare columns that could name the objects, best first."""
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
    return next(([x] for x in ranked if x in own or x is index or x.distinct), [])


def _require_features(
    features: Sequence[Column], encoded: set[Column], left_out: Sequence[tuple[str, str]]
) -> None:
    if not features:
        why = listed([f"{name}: {reason}" for name, reason in left_out], 8)
        raise InputError(
            f"No column of numbers is left to cluster ({why}). Name columns with --columns, "
            "encode text with --categorical, or give --delimiter if the columns ran together."
        )
    for column in features:
        if column.numbers is None and column not in encoded:
            remedy = "" if column.kind is Kind.EMPTY else ", or encode it with --categorical"
            raise InputError(
                f"Column {shown(column.name)} holds no numbers: take it out of --columns{remedy}."
            )
