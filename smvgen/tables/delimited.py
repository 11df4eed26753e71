"""CSV, TSV and whitespace tables. Arrow reads them; this finds out what to tell it."""

import csv
import io
import re
from collections.abc import Sequence
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from smvgen import limits
from smvgen.errors import InputError, option
from smvgen.tables.layout import HEAD_ROWS, Layout, Line, find_layout, ragged, usual_width
from smvgen.tables.names import folded
from smvgen.tables.numbers import value_of
from smvgen.tables.sheet import Dialect, Sheet, is_text, tidy, to_numpy

_DELIMITERS = "\t;,| "
_COMMENT = re.compile(r"#+(?:\s(?!of )|$)|##|```")
# A decimal point that cannot be a thousands mark.
_FRACTION = re.compile(r"[-+]?(?:0?\.\d+|\d+\.(?:\d\d?|\d{4,}))(?:[eE][-+]?\d+)?")


def read_delimited(data: bytes, dialect: Dialect) -> Sheet:
    head = _first_lines(data)
    delimiter = dialect.delimiter
    if head and (hint := re.fullmatch(r'"?sep=(.)"?\s*', head[0])):
        delimiter, head[0] = delimiter or hint[1], "\n"
    delimiter = delimiter or _choose_delimiter(head, dialect.decimal)
    lines = _split(head, delimiter)
    limits.require_within(usual_width(lines), limits.COLUMNS, "columns")
    layout = find_layout(lines, dialect, spaced=delimiter == " ")
    if delimiter != " " and any(f'{delimiter} "' in text for text in head):
        # Arrow takes a quote for one only at the very start of a cell.
        data = re.sub(_quoted(delimiter, spaces=b" *"), lambda cell: cell[0].lstrip(b" "), data)
    return _read_body(data, layout, delimiter, _fractional(lines, layout, dialect))


def _quoted(delimiter: str, spaces: bytes = b"") -> bytes:
    """The pattern of a quoted cell, as RFC 4180 has it. One that never closes runs to the end."""
    mark = re.escape(delimiter).encode()
    return rb'(?<![^%b\r\n])%b"(?:[^"]++|"")*+"?' % (mark, spaces)


def _first_lines(data: bytes) -> list[str]:
    head, counted, size = [], 0, 0
    for text in islice(io.TextIOWrapper(io.BytesIO(data), "utf-8"), 10_000):
        head.append(text)
        counted += bool(text.strip(_DELIMITERS + "\n")) and not _COMMENT.match(text)
        size += len(text)
        if counted >= HEAD_ROWS or (counted >= 8 and size > 50_000):
            break
    return head


def _split(head: Sequence[str], delimiter: str) -> list[Line]:
    if delimiter == " ":
        head = [text.replace("\t", " ").strip() + "\n" for text in head]
    # A comment may hold the column names, as NumPy writes them.
    bare = (_COMMENT.sub("", text, 1).lstrip() if _COMMENT.match(text) else text for text in head)
    reader = csv.reader(bare, delimiter=delimiter, skipinitialspace=True)
    lines, start = [], 0
    try:
        for number, row in enumerate(reader, 1):
            text, start = head[start], reader.line_num
            if any(cells := [cell.strip() for cell in row]):
                lines.append(Line(number, cells, text[0] == '"', bool(_COMMENT.match(text))))
    except csv.Error:
        # One endless cell: this is not the delimiter.
        return []
    return lines


def _choose_delimiter(head: Sequence[str], decimal: str | None) -> str:
    """The one that gives rows of one width, and among those the most numbers."""
    text = "".join(head)
    splits = {mark: _split(head, mark) for mark in _DELIMITERS if mark in text or mark == " "}
    splits = {mark: lines for mark, lines in splits.items() if usual_width(lines) > 1}
    if not splits:
        return next((mark for mark in ";|\t" if mark not in text), ",")
    best = max(splits, key=lambda mark: _fit(splits[mark], mark))
    first, *rest = splits[best]
    pairs = all(re.fullmatch(r"-?\d+,\d+", ",".join(line.cells)) for line in rest)
    if best == "," and pairs and decimal == ",":
        return ";"
    if best == "," and pairs and len(first.cells) == 1 and not first.comment and decimal is None:
        raise InputError(
            f"Row {rest[0].number} could be two numbers or one with a decimal comma: "
            f"give {option('delimiter', ',')} or {option('decimal', ',')}"
        )
    return best


def _fit(lines: Sequence[Line], delimiter: str) -> float:
    width = usual_width(lines)
    rows = [line.cells for line in lines if len(line.cells) == width and not line.comment]
    cells = [cell for row in rows[-5:] for cell in row[:50] if cell]
    words = [cell for cell in cells if value_of(cell) is None]
    fit = len(rows) * (2 - len(words) / max(len(cells), 1))
    if delimiter != " ":
        return fit
    # Spaces also stand inside cells and after delimiters, so they have to win clearly.
    return fit * (0.5 if any(re.search("[,;|]", word) for word in words) else 0.9)


def _fractional(lines: Sequence[Line], layout: Layout, dialect: Dialect) -> list[int]:
    """The columns that Arrow may parse as it goes, which saves holding their text."""
    if dialect.verbatim is None or dialect.decimal == ",":
        return []
    rows = [x.cells for x in lines if x.number > layout.skip and len(x.cells) == layout.width]
    return [
        place
        for place, name in enumerate(layout.header or [""] * layout.width)
        if not {folded(name), str(place + 1), f"column {place + 1}"} & dialect.verbatim
        and any(_FRACTION.fullmatch(row[place]) for row in rows)
    ]


def _read_body(data: bytes, layout: Layout, delimiter: str, floats: Sequence[int]) -> Sheet:
    """The rows below the header. Columns other than `floats` stay text."""
    if delimiter == " ":
        data = _single_spaced(data)
    try:
        columns, skipped = _parse(data, layout, delimiter, floats)
    except pa.ArrowInvalid:
        # Some cell is no plain number. As text, it can be read or named later.
        columns, skipped = _parse(data, layout, delimiter, ())
    rows = np.arange(len(columns[0]) + len(skipped)) + layout.skip + 1
    rows = np.delete(rows, np.array(skipped, np.intp) - layout.skip - 1)
    texts = filter(is_text, columns) if b'"' in data else []
    if any(pc.any(pc.match_substring_regex(cells, "[\r\n]")).as_py() for cells in texts):
        _refuse_open_quote(data, delimiter)
    columns = [tidy(cells) for cells in columns]
    if all(cells.null_count for cells in columns):
        filled = np.zeros(len(rows), bool)
        for cells in columns:
            filled |= to_numpy(cells.is_valid())
        columns, rows = [cells.filter(filled) for cells in columns], rows[filled]
    return Sheet(
        columns, layout.header, rows, delimiter=delimiter, handmade=True, notes=layout.notes
    )


def _parse(
    data: bytes, layout: Layout, delimiter: str, floats: Sequence[int]
) -> tuple[list[Any], list[int]]:
    skipped: list[int] = []
    faults: list[InputError] = []

    def on_ragged(row: Any) -> str:
        if row.text.strip(_DELIMITERS + '"\x1a') and not _COMMENT.match(row.text):
            faults.append(ragged(row.number + layout.skip, row.actual_columns, layout.width))
            return "error"
        skipped.append(row.number + layout.skip)
        return "skip"

    types = dict.fromkeys(map(str, range(layout.width)), pa.string())
    types |= {str(place): pa.float64() for place in floats}
    body = pa.py_buffer(data)[_offset(data, layout.skip, delimiter) :]
    if not body.size:
        return [pa.chunked_array([], kind) for kind in types.values()], skipped
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(body),
            # Arrow numbers rows only on one thread. A row has to fit in a block.
            pyarrow.csv.ReadOptions(
                column_names=list(types),
                use_threads=False,
                block_size=max(2**22, 4096 * layout.width),
            ),
            pyarrow.csv.ParseOptions(
                delimiter=delimiter,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=on_ragged,
            ),
            pyarrow.csv.ConvertOptions(column_types=types, null_values=[""]),
        )
    except pa.ArrowInvalid as error:
        if faults:
            raise faults[0] from None
        if floats:
            raise
        raise InputError("A row does not end: look for a quote that is never closed.") from error
    return table.columns, skipped


def _offset(data: bytes, rows: int, delimiter: str) -> int:
    """Where the data starts. Arrow's own skipping counts a header with line breaks as several."""
    row = re.compile(rb"(?:%b|[^\r\n])*+(?:\r\n?|\n|\Z)" % _quoted(delimiter))
    offset = 0
    for found in islice(row.finditer(data), rows):
        offset = found.end()
    return offset


def _single_spaced(data: bytes) -> bytes:
    """One space between cells and none around a row, leaving quoted text alone."""
    pieces, start = [], 0
    while start < len(data):
        end = data.find(b"\n", start + 2**20) + 1 or len(data)
        text = np.frombuffer(b"\n" + data[start:end].replace(b"\t", b" "), np.uint8)
        for side in (1, -1):
            blank = text == ord(" ")
            if b'"' in data[start:end]:
                blank &= ~np.logical_xor.accumulate(text == ord('"'))
            edge = blank | (text == ord("\n")) | (text == ord("\r"))
            text = text[~(blank & np.roll(edge, side))]
        pieces.append(text[1:].tobytes())
        start = end
    return b"".join(pieces)


def _refuse_open_quote(data: bytes, delimiter: str) -> None:
    """A stray quote makes one cell of the rows that follow it, which then does not end as one."""
    cell_ends = re.compile(rb"[ \t]*(?:[%b\r\n]|\Z)" % re.escape(delimiter).encode())
    for found in re.finditer(_quoted(delimiter), data):
        cell = found[0]
        if (b"\n" in cell or b"\r" in cell) and (
            cell.count(b'"') % 2 or not cell_ends.match(data, found.end())
        ):
            before = re.sub(_quoted(delimiter), b"_", data[: found.start() + 1])
            raise InputError(
                f"Row {len(before.splitlines())} opens a quote that it does not close."
            )
