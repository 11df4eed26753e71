"""Pieces of work small enough to hold at once."""

from typing import Any

import numpy as np
from scipy import sparse


def chunks(count: int, most: int) -> list[slice]:
    """Slices of nearly equal length that cover `count` items."""
    parts = -(-count // max(most, 1))
    return [slice(count * i // parts, count * (i + 1) // parts) for i in range(parts)]


def dense(rows: Any) -> Any:
    return rows.toarray() if sparse.issparse(rows) else np.asarray(rows)
