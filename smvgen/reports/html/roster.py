"""The objects that a page names. It hears of each, so each can be drawn and looked up."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from smvgen.arrays import Rows
from smvgen.reports.html.page import shown
from smvgen.reports.result import Result

NAMED = 8
# These bound the size of a page.
LONGEST_LIST, ALL_LISTS = 5_000, 60_000
SEARCHABLE, ID_CHARACTERS, LONGEST_ID = 250_000, 4_000_000, 200
REASONS = 2_000


class Listing(NamedTuple):
    named: list[tuple[int, str]]
    """The first few: (row, id)."""
    number: int
    """Of its rows in `Roster.lists`, which the page opens on demand."""
    total: int


class Roster:
    def __init__(self, result: Result) -> None:
        self.result = result
        self.named: list[int] = []
        self.lists: list[list[int]] = []
        self.suspects = result.suspects(REASONS)
        self._room = ALL_LISTS

    def name(self, row: int) -> str:
        self.named.append(row)
        return self.result.trace.source.id_of(row)

    def listing(self, rows: Sequence[int] | Rows, named: int = NAMED) -> Listing:
        kept: list[int] = np.asarray(rows[: max(min(LONGEST_LIST, self._room), named)]).tolist()
        self._room -= len(kept)
        self.lists.append(kept)
        first = [(row, self.name(row)) for row in kept[:named]]
        return Listing(first, len(self.lists) - 1, len(rows))

    def lesser_suspects(self, after: int) -> Listing:
        listing = self.listing([suspect.object for suspect in self.suspects[after:]], named=0)
        evidence = self.result.evidence
        total = int(np.count_nonzero(evidence.suspicion.doubts)) if evidence else len(self.suspects)
        return listing._replace(total=max(total - after, 0))

    def directory(self, drawn: Rows) -> dict[str, Any]:
        """Every object if there is room, and otherwise those that are drawn or listed."""
        trace, scores = self.result.trace, self.result.suspicion
        count = len(trace.space)
        is_whole = count <= SEARCHABLE and sum(map(len, self._given_ids())) <= ID_CHARACTERS
        listed = (np.array(rows, np.intp) for rows in self.lists)
        rows = np.arange(count) if is_whole else np.unique(np.concatenate([drawn, *listed]))
        longest = LONGEST_ID if is_whole else min(ID_CHARACTERS // len(rows), LONGEST_ID)
        return {
            "total": count,
            "rows": None if is_whole else rows.tolist(),
            "ids": [shown(trace.source.id_of(row), longest) for row in rows.tolist()],
            "codes": trace.history.final[rows].tolist(),
            "suspicion": None if scores is None else (100 * scores[rows]).astype(int).tolist(),
            "reasons": {x.object: shown(x.reason, 300) for x in self.suspects},
        }

    def _given_ids(self) -> Sequence[str]:
        ids = self.result.trace.source.ids
        return () if ids is None else ids
