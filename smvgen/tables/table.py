"""A table of objects, ready to cluster, and the record of where it came from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from smvgen.arrays import Floats, Rows
from smvgen.tables.preparation import Original, Preparation


@dataclass(frozen=True, eq=False)
class Source:
    """How to name objects and features to the user, and what reading did to the table."""

    name: str = ""
    """The file's name, without its folder. Empty for data in memory."""
    columns: tuple[str, ...] = ()
    """A name for each feature, or none at all."""
    ids: Sequence[str] | None = None
    """The user's id for each object."""
    rows: Rows | None = None
    """Each object's row in the file, as an editor numbers it. None for data in memory."""
    left_out: tuple[tuple[str, str], ...] = ()
    """(column, reason) for each column that is no feature."""
    dropped: tuple[tuple[int, str], ...] = ()
    """(row in the file, id or "") for each row that is no object."""
    scaling: str = "none"
    notes: tuple[str, ...] = ()
    """Anything else that was done to the table, as sentences."""
    id_column: str = ""
    """The column that gave the ids. `left_out` says what kind of column it is."""
    id_like: tuple[str, ...] = ()
    """Features that look like ids, row numbers or dates, and that nobody chose by name."""
    preparation: Preparation | None = field(default_factory=Preparation)
    """How raw rows became features, or a Pipeline's input. None if that is not known."""
    pipeline_input: NDArray[Any] | None = None
    """What the preparation made, if a Pipeline then turned it into other features."""
    lacks: str = ""
    """Why there is no preparation, as a sentence."""

    @property
    def own_names(self) -> tuple[str, ...]:
        """For each feature, the user's column that it came from: `car` for `car=NO`."""
        if self.preparation is None or self.pipeline_input is not None:
            return self.columns
        inputs = self.preparation.inputs
        return tuple(column.name for column in inputs for _ in column.features) or self.columns

    def originals(self, features: Any) -> list[Original]:
        """All objects in the user's own columns and units. Empty for sparse or unknown ones."""
        matrix = features if self.pipeline_input is None else self.pipeline_input
        if self.preparation is None or hasattr(matrix, "toarray"):
            return []
        return self.preparation.originals(np.asarray(matrix))

    def kept_places(self) -> Rows:
        """Each object's place among the objects and the dropped rows together."""
        rows: Any = self.rows
        everyone = np.sort(np.append(rows, [row for row, _ in self.dropped]))
        return np.asarray(np.searchsorted(everyone, rows))

    def row_of(self, position: int) -> int:
        return position if self.rows is None else int(self.rows[position])

    def id_of(self, position: int) -> str:
        return f"row {self.row_of(position)}" if self.ids is None else self.ids[position]


@dataclass(frozen=True, eq=False)
class Table:
    features: Any
    """(objects, features): a NumPy array or a SciPy sparse matrix."""
    source: Source
    truth: NDArray[Any] | None = None
    """The known class of each object, if a column was named for it."""
    labels: NDArray[Any] | None = None
    """The final cluster of each object, if a column was named for it."""
    aside: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    """Other columns that were kept beside the features, each as integers or as text."""
    noise: tuple[Any, ...] = ()
    """The labels that the user said to mean noise."""
    index: Any = None
    """Each object's key, if the table came from a pandas frame."""
    weights: Floats | None = None
    """Each object's weight, if the file gives any."""
    reading: Mapping[str, Any] = field(default_factory=dict)
    """What `read_table` was given, other than a frame and the defaults."""

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(np.shape(self.features))

    def __len__(self) -> int:
        return self.shape[0]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        dense = self.features.toarray() if hasattr(self.features, "toarray") else self.features
        return np.array(dense, dtype) if copy else np.asarray(dense, dtype)
