"""A recorded run: what every later stage works from."""

import hashlib
import os
from collections.abc import Iterable, Sized
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from smvgen.arrays import PENDING, Flags
from smvgen.errors import InputError
from smvgen.files import write_file
from smvgen.geometry.reading import space_of
from smvgen.tables import Table, in_order_of, several
from smvgen.traces.alignment import aligned_history
from smvgen.traces.content import TraceContent
from smvgen.traces.storage import is_trace, read_contents, write_traces


@dataclass(frozen=True, eq=False, repr=False)
class Trace(TraceContent):
    @classmethod
    def from_labels(
        cls,
        history: Iterable[Any],
        X: Any,
        *,
        converged: bool = True,
        metric: Any = "euclidean",
        noise: Any = None,
    ) -> "Trace":
        """A run from anywhere.

        `history` has shape (iterations, objects), with labels in any spelling; -1 is noise and -2
        is pending. Clusters may be renamed between iterations. `X` has shape (objects, features).
        `noise` is a further label that means noise, or several. A pandas Series of labels is
        matched to a frame by index.
        """
        table, space = space_of(X, metric)
        if not isinstance(history, Iterable) or isinstance(history, str):
            raise InputError("The history must have shape (iterations, objects).")
        rows = _iterations(history, table)
        noise = (*table.noise, *several(noise))
        is_final = isinstance(rows, Sized) and len(rows) == 1
        if converged and is_final:
            noise = (*noise, PENDING)  # nothing waits in final labels: this is HDBSCAN's -2
        assignments: Iterable[Any] = (in_order_of(table, labels, "labels") for labels in rows)
        if is_final:
            assignments = list(assignments)
        return cls(
            aligned_history(assignments, len(space), noise),
            space,
            bool(converged),
            source=table.source,
            sample_weight=table.weights,
            index=table.index,
        )

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Trace":
        """Read what `save` wrote, or the trace.npz of a stored run (its first restart)."""
        return read_traces(Path(path))[0]

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one .npz file. It replaces an earlier trace, but no other file."""
        write_file(Path(path), partial(write_traces, [self]), is_trace)

    def in_order(self, values: Any, what: str) -> Any:
        """A value for each object. A pandas Series is matched by index, as it would be to `X`."""
        return in_order_of(Table(self.space.points, self.source, index=self.index), values, what)

    def __len__(self) -> int:
        return len(self.history)

    def __repr__(self) -> str:
        return (
            f"<Trace of {self.origin.algorithm}: {len(self)} iterations, {len(self.space)} objects>"
        )

    @property
    def labels(self) -> NDArray[Any]:
        """(iterations, objects), built on each call. `final_labels` is much smaller."""
        return np.array([self.history.named(codes) for codes in self.history.assignments()])

    @property
    def final_labels(self) -> NDArray[Any]:
        return self.history.named(self.history.final)

    @property
    def data_digest(self) -> str:
        """The SHA-256 of the features, as the indices see them."""
        return self.space.shared("digest", lambda: _digest(self.space.points))

    @property
    def conv(self) -> Flags:
        flags = np.full(len(self), self.growing)
        flags[-1] = self.converged
        return flags

    @property
    def deal(self) -> Flags:
        flags: Flags = np.array(self.history.pending_counts()) == 0
        flags[:-1] &= not self.growing
        return flags


def read_traces(path: Path) -> list[Trace]:
    return read_contents(path, Trace)


def _iterations(history: Any, table: Table) -> Any:
    """Iterating over a frame would give its column names."""
    if not hasattr(history, "columns"):
        return history
    is_keyed = hasattr(history, "iloc") and table.index is not None
    if is_keyed and history.columns.isin(table.index).all():
        return [labels for _, labels in history.iterrows()]
    return np.asarray(history)


def _digest(points: Any) -> str:
    digest = hashlib.sha256(repr(tuple(map(int, points.shape))).encode())
    if sparse.issparse(points):
        digest.update(np.concatenate([points.indptr, points.indices], dtype="<i8").data)
        points = points.data
    digest.update(np.ascontiguousarray(points, "<f8").data)
    return digest.hexdigest()
