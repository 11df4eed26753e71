"""Blocks of rows: small enough to hold at once, dense, and near the origin."""

from typing import Any

import numpy as np
from scipy import sparse

CACHED_VALUES = 2**16


def chunks(count: int, most: int) -> list[slice]:
    """Slices of nearly equal length that cover `count` items."""
    parts = -(-count // max(most, 1))
    return [slice(count * i // parts, count * (i + 1) // parts) for i in range(parts)]


def cached_blocks(n_objects: int, width: int) -> list[slice]:
    """Rows of this width, as many at a time as stay in the processor's cache."""
    return chunks(n_objects, max(CACHED_VALUES // width, 256))


def dense(rows: Any) -> Any:
    return rows.toarray() if sparse.issparse(rows) else np.asarray(rows)


def middle(points: Any) -> Any:
    """An origin that a wild point does not move. Far from the points, products lose digits."""
    return np.median(points[:: len(points) // 8 + 1], axis=0)
