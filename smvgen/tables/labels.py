"""Columns that name a class, a cluster or a category."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from smvgen.arrays import Flags, Rows
from smvgen.tables.names import folded
from smvgen.tables.numbers import GAP, GAP_WORD
from smvgen.tables.sheet import Cells, as_text, is_text, matches, to_numpy

# 3, 3.0 and 3.000e+00 are one label, but 003 is another.
_WHOLE = re.compile(r"-?(0|[1-9][0-9]{0,14})([.,]0*|(\.[0-9]+)?[eE]\+?[0-9]{1,2})?")


class Labels(NamedTuple):
    names: list[int | str]
    codes: Rows
    """Each row's place in `names`, or -1 where it has no label."""

    @property
    def gaps(self) -> Flags:
        return self.codes < 0

    def lookalikes(self) -> list[str]:
        """The first names that differ only in letter case, spacing or a full stop."""
        groups = defaultdict(list)
        for name in map(str, self.names):
            groups[folded(name).rstrip(".")].append(name)
        return next((names for names in groups.values() if len(names) > 1), [])

    def values(self, keep: Any = slice(None)) -> NDArray[Any]:
        """Integers if every label is one, and otherwise text."""
        codes: Rows = self.codes[keep]
        if all(isinstance(name, int) for name in self.names):
            return np.array(self.names, np.int64)[codes]
        return np.array([str(name) for name in self.names], object)[codes]


def read_labels(cells: Cells, known: Collection[Any] = (), declared: bool = False) -> Labels:
    """`known` labels are never gaps. Nor is any text, if the format `declared` the categories."""
    if not (is_text(cells) or pa.types.is_integer(cells.type) or cells.type == pa.float64()):
        cells = as_text(cells)
    distinct = pc.unique(cells)
    places = to_numpy(pc.index_in(cells, distinct))
    spelled = as_text(distinct)
    gap = matches(spelled, GAP.replace("|-+|", "|")) | to_numpy(spelled.is_null())
    # Beside EU and ASIA, NA is a name. Beside 1 and 2, or cluster1 and cluster2, it is a gap.
    doubtful = matches(spelled, GAP_WORD)
    if (gap | doubtful | matches(spelled, ".*[0-9].*")).all():
        gap = gap | doubtful
    spared = set(map(str, known))
    found: list[int | str | None] = []
    for text, absent in zip(spelled.to_pylist(), gap, strict=True):
        if text is None or (absent and not declared and text not in spared):
            found.append("" if "" in spared else None)
        else:
            # macOS and Windows write the same accented letter in two ways.
            name = _name(unicodedata.normalize("NFC", text))
            found.append(text if declared and isinstance(name, int) and str(name) != text else name)
    names = sorted({x for x in found if x is not None}, key=lambda x: (isinstance(x, str), x))
    code_of: dict[Any, int] = {name: code for code, name in enumerate(names)}
    return Labels(names, np.array([code_of.get(name, -1) for name in found], np.intp)[places])


def _name(text: str) -> int | str:
    if _WHOLE.fullmatch(text) and (value := float(text.replace(",", "."))).is_integer():
        return int(value) if abs(value) < 2**53 else text
    return text
