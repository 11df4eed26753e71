"""Files and frames -> Table."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from smvgen.tables.table import Source, Table


def read_table(
    path: Any,
    *,
    id: str | None = None,
    truth: str | None = None,
    labels: str | None = None,
    columns: Sequence[str] | None = None,
    exclude: Sequence[str] | None = None,
    categorical: Sequence[str] | None = None,
    scale: str | None = None,
    missing: str = "error",
) -> Table:
    import pandas as pd

    if hasattr(path, "columns"):
        frame, name, rows = pd.DataFrame({c: path[c].to_numpy() for c in path.columns}), "", None
    else:
        frame = pd.read_csv(sys.stdin if path == "-" else path, float_precision="round_trip")
        name, rows = Path(path).name, np.arange(len(frame)) + 2
    id = id or ("id" if "id" in frame else None)
    taken = {id, truth, labels, *(exclude or ())}
    used = list(columns or (c for c in frame.select_dtypes("number") if c not in taken))
    source = Source(
        name,
        tuple(map(str, used)),
        None if id is None else [str(value) for value in frame[id]],
        rows,
        tuple((str(c), "text") for c in frame if c not in used),
    )
    extras = (None if c is None else frame[c].to_numpy() for c in (truth, labels))
    return Table(frame[used].to_numpy(), source, *extras)


def read_history(path: Any, table: Table) -> NDArray[Any]:
    import pandas as pd

    cells = pd.read_csv(path, header=None, dtype=str, na_filter=False).to_numpy()
    return np.asarray(cells[-len(table) :].T)
