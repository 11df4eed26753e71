"""New rows, placed in the clusters of a run."""

import os
from dataclasses import dataclass
from heapq import merge
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from smvgen import progress
from smvgen.arrays import Flags
from smvgen.files import write_file
from smvgen.profiles.predictor import Predictor
from smvgen.reports.objects import as_frame
from smvgen.reports.phrases import counted
from smvgen.reports.spreadsheet import harmless, rows_of, write_csv
from smvgen.tables import Source

HEADER = ("id", "cluster", "unfamiliar")


@dataclass(frozen=True, eq=False, repr=False)
class Assignment:
    labels: NDArray[Any]
    """The cluster of each row, or -1 for noise."""
    unfamiliar: Flags
    """The row is unlike anything in the run, so its cluster means little."""
    method: str
    """How the clusters were decided, as a sentence."""
    source: Source
    index: Any = None

    def to_frame(self) -> Any:
        """A pandas frame of id, cluster and unfamiliar, with the index of the rows' frame."""
        frame = as_frame(self._columns())
        return frame if self.index is None else frame.set_axis(self.index)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the CSV. It replaces an earlier one of the same columns, but no other file."""
        write_file(Path(path), self.write, is_assignment)

    def write(self, file: IO[bytes]) -> None:
        """Rows that were dropped on reading keep their place, with no cluster."""
        rows: Any = rows_of(self._columns())
        if self.source.dropped:
            dropped = [(row, (harmless(id) or row, "", "")) for row, id in self.source.dropped]
            placed = merge(zip(self._rows(), rows, strict=True), dropped, key=lambda x: x[0])
            rows = (cells for _, cells in placed)
        write_csv(HEADER, rows, file)

    def __repr__(self) -> str:
        strange, dropped = int(self.unfamiliar.sum()), len(self.source.dropped)
        gaps = f" {counted(dropped, 'row')} with gaps got no cluster." if dropped else ""
        rows = counted(len(self.labels), "row")
        return f"Assigned {rows}, {strange:,} of them unfamiliar.{gaps} {self.method}"

    def _rows(self) -> NDArray[Any]:
        return np.arange(len(self.labels)) if self.source.rows is None else self.source.rows

    def _columns(self) -> dict[str, Any]:
        ids = self._rows() if self.source.ids is None else np.array(list(self.source.ids), object)
        return dict(zip(HEADER, (ids, self.labels, self.unfamiliar), strict=True))


def assign(predictor: Predictor, rows: Any, **reading: Any) -> Assignment:
    table = predictor.prepared(rows, **reading)
    progress.tell("Assigning the rows")
    return Assignment(
        predictor.trace.history.named(predictor.codes_of(table.features)),
        predictor.unfamiliar(table.features),
        f"A row goes to {predictor.method.words}.",
        table.source,
        table.index,
    )


def is_assignment(path: Path) -> bool:
    with path.open("rb") as file:
        return file.readline(100).strip() == ",".join(HEADER).encode()
