"""A table of objects, ready to cluster, and the record of where it came from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from smvgen.arrays import Rows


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

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(np.shape(self.features))

    def __len__(self) -> int:
        return self.shape[0]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        dense = self.features.toarray() if hasattr(self.features, "toarray") else self.features
        return np.array(dense, dtype) if copy else np.asarray(dense, dtype)
