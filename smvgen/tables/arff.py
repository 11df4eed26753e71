"""Weka's ARFF: declarations, then comma-separated rows."""

import re
from dataclasses import replace

from smvgen.errors import InputError
from smvgen.tables.delimited import read_body
from smvgen.tables.layout import Layout
from smvgen.tables.sheet import Sheet

START = re.compile(rb"(?:\s++|%[^\r\n]*+)*+@relation\b", re.IGNORECASE)
_ATTRIBUTE = re.compile(
    r"""\s*@attribute\s+(?:'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)"|([^\s{]+))\s*(\{|\w+)""",
    re.IGNORECASE,
)
_NUMERIC = ("numeric", "real", "integer")


def read_arff(data: bytes) -> Sheet:
    # Comments are emptied, not removed, so that rows keep their numbers.
    data = re.sub(rb"(?m)^[ \t]*%.*", b"", data.replace(b"\r\n", b"\n").replace(b"\r", b"\n"))
    start = re.search(rb"(?im)^[ \t]*@data\b.*", data)
    if not start:
        raise InputError("The ARFF file has no @data line.")
    head, body = data[: start.end()].decode().split("\n"), data[start.end() :]
    names, kinds = [], []
    for number, line in enumerate(head, 1):
        if line.lstrip().lower().startswith("@attribute"):
            found = _ATTRIBUTE.match(line)
            if not found or found[4].lower() not in (*_NUMERIC, "{", "string", "date"):
                raise InputError(
                    f"Row {number} declares no numeric, nominal, string or date attribute."
                )
            names.append(re.sub(r"\\(.)", r"\1", found[1] or found[2] or found[3] or ""))
            kinds.append(found[4].lower())
    if not names:
        raise InputError("The ARFF file has no @attribute line.")
    if re.match(rb"\s*\{", body):
        raise InputError("Sparse ARFF is not read: apply Weka's SparseToNonSparse filter first.")
    quote = re.search(rb"""(?m)(?:^|[,\s])(['"])""", body) if b'"' in body else None
    mark = quote[1] if quote else b"'"
    delimiter = "," if b"," in body or len(names) == 1 else " "
    sheet = read_body(
        b"\n" * (len(head) - 1) + body.replace(b", " + mark, b"," + mark),
        Layout(names, len(head), len(names), ()),
        delimiter,
        [place for place, kind in enumerate(kinds) if kind in _NUMERIC],
        quote_char=mark.decode(),
        escape_char="\\",
    )
    nominal = frozenset(place for place, kind in enumerate(kinds) if kind not in _NUMERIC)
    return replace(sheet, nominal=nominal)
