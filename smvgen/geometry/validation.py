"""Refuses data on which distances would mean nothing. Rows and columns count from 0."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
from scipy import sparse
from scipy.spatial.distance import is_valid_y, squareform

from smvgen import limits
from smvgen.arrays import Floats
from smvgen.errors import InputError
from smvgen.geometry.blocks import dense

# Sums of squares of such values stay far inside float64.
LARGEST_VALUE = 1e140
SMALLEST_SCALE = 1e-140
# As a share of the largest distance. Matrices made from float32 dot products are this uneven.
MATRIX_TOLERANCE = 1e-5
TILE = 512


def checked_features(data: Any, *, gaps: bool = False) -> Any:
    """A float64 copy, C-ordered or canonical CSR. With `gaps`, it may hold NaN."""
    table = _numeric_table(data)
    if sparse.issparse(table):
        points = sparse.csr_array(table, dtype=np.float64, copy=True)
        points.sum_duplicates()
        points.eliminate_zeros()
    else:
        points = np.array(table, np.float64, order="C")
    may_lack = gaps and not sparse.issparse(points)
    _value_range(np.where(np.isnan(points), 0, points) if may_lack else points)
    return points


def valid_weights(sample_weight: Any, n_objects: int) -> Floats:
    with suppress(TypeError, ValueError):
        weights = np.array(sample_weight, np.float64)
        if weights.shape in ((), (n_objects,)) and np.isfinite(weights).all() and weights.any():
            return np.full(n_objects, weights)
    raise InputError(
        f"sample_weight must hold a finite number for each of the {n_objects:,} objects, "
        "and not only zeros."
    )


def checked_distances(data: Any) -> Any:
    if sparse.issparse(data):
        raise InputError(
            "A sparse distance matrix leaves distances out, and the indices need them all. "
            "Pass the features or a dense matrix."
        )
    if isinstance(data, np.ndarray) and data.ndim == 1 and is_valid_y(data):
        data = squareform(data)  # SciPy's condensed form, as `pdist` gives it
    matrix = _numeric_table(data)
    if matrix.shape[0] != matrix.shape[1]:
        raise InputError(f"A precomputed distance matrix must be square, not {matrix.shape}.")
    if matrix.dtype not in (np.float32, np.float64):
        matrix = matrix.astype(np.float64)
    lowest, highest = _value_range(matrix)
    tolerance = MATRIX_TOLERANCE * highest
    if lowest < -tolerance:
        cell = _first(matrix, lambda distances: distances < -tolerance)
        raise InputError(f"Distances cannot be negative, but the matrix has {cell}.")
    row = int(matrix.diagonal().argmax())
    if matrix[row, row] > tolerance:
        raise InputError(
            f"The matrix puts object {row} at {matrix[row, row]:g} from itself. "
            "Pass distances, not similarities."
        )
    _require_symmetry(matrix, tolerance)
    return np.maximum(matrix, 0) if lowest < 0 else matrix


def require_directions(points: Any, metric: str) -> None:
    if metric == "correlation":
        filled, what = dense(points.max(axis=1) - points.min(axis=1)).ravel() > 0, "constant"
    else:
        filled = np.diff(points.indptr) > 0 if sparse.issparse(points) else points.any(axis=1)
        what = "all zeros"
    if not filled.all():
        raise InputError(
            f"Row {np.argmin(filled)} is {what}, so it has no {metric} distance to anything. "
            "Drop such rows or use another metric."
        )


def require_proportions(points: Any) -> None:
    if points.min() < 0:
        cell = _first(points, lambda values: values < 0)
        raise InputError(f"jensenshannon compares proportions, but the data has {cell}.")
    require_directions(points, "jensenshannon")


def require_places(points: Any, degrees: bool) -> None:
    if points.shape[1] != 2:
        raise InputError(
            f"haversine takes two features, latitude and then longitude, not {points.shape[1]}."
        )
    # The margin is for a pole in single precision.
    bounds = (np.array([90, 360]) if degrees else np.radians([90, 360])) * (1 + 1e-6)
    if (abs(points) > bounds).any():
        cell = _first(points, lambda values: abs(values) > bounds)
        unit = "degrees" if degrees else "radians (for degrees, use haversine(degrees=True))"
        raise InputError(
            f"haversine takes latitude and then longitude in {unit}, but the data has {cell}."
        )


def _numeric_table(data: Any) -> Any:
    try:
        table = data if sparse.issparse(data) else np.asarray(data)
    except ValueError:
        raise InputError("The data's rows differ in length: give each the same features.") from None
    if 0 in table.shape:
        raise InputError(f"The data is empty: its shape is {table.shape}.")
    if table.ndim != 2:
        remedy = " For a single feature, use reshape(-1, 1)." * (table.ndim == 1)
        raise InputError(
            f"The data must have shape (objects, features), not {table.shape}.{remedy}"
        )
    limits.require_within(table.shape[0], limits.OBJECTS, "objects")
    if np.ma.is_masked(data):
        table = np.where(data.mask, np.nan, table)
    if table.dtype.kind in "biuf":
        return table
    if table.dtype.kind not in "OUS":
        raise InputError(f"The data must be real numbers, not {table.dtype}.")
    try:
        return table.astype(np.float64)
    except (TypeError, ValueError, OverflowError):
        cell = _first(table.astype(object), np.vectorize(_is_no_number))
        raise InputError(
            f"The data must be real numbers, but has {cell}. Encode or drop that column."
        ) from None


def _is_no_number(value: Any) -> bool:
    try:
        float(value)
    except (TypeError, ValueError, OverflowError):
        return True
    return False


def _value_range(table: Any) -> tuple[float, float]:
    lowest, highest = float(table.min()), float(table.max())
    if not (np.isfinite(lowest) and np.isfinite(highest)):
        cell = _first(table, lambda values: ~np.isfinite(values))
        raise InputError(
            f"The data has {cell}. Fill in or drop missing and infinite values, as "
            'smvgen.read_table(X, missing="drop") does.'
        )
    scale = max(-lowest, highest)
    if scale > LARGEST_VALUE:
        cell = _first(table, lambda values: abs(values) > LARGEST_VALUE)
        raise InputError(f"The data has {cell}, which is too large to square. Rescale the data.")
    if 0 < scale < SMALLEST_SCALE:
        raise InputError(f"No value is above {scale:g}: too small to square. Rescale the data.")
    return lowest, highest


def _first(table: Any, is_bad: Callable[[Any], Any]) -> str:
    """The first bad value and its place, in words."""
    if sparse.issparse(table):
        entry = int(np.argmax(is_bad(table.data)))
        row, column = int(np.searchsorted(table.indptr, entry, "right")) - 1, table.indices[entry]
    else:
        row, column = divmod(int(np.argmax(is_bad(table))), table.shape[1])
    value = table[row, column]
    shown = f"{value:g}".replace("nan", "NaN") if table.dtype != object else f"{value!r:.40}"
    return f"{' '.join(shown.split())} in row {row}, column {column} (counting from 0)"


def _require_symmetry(matrix: Any, tolerance: float) -> None:
    for top in range(0, len(matrix), TILE):
        for left in range(top, len(matrix), TILE):
            rows, columns = slice(top, top + TILE), slice(left, left + TILE)
            gaps = abs(matrix[rows, columns] - matrix[columns, rows].T)
            if gaps.max() > tolerance:
                i, j = np.add(np.unravel_index(gaps.argmax(), gaps.shape), (top, left))
                raise InputError(
                    f"The distance matrix is not symmetric: [{i}, {j}] is {matrix[i, j]:g} and "
                    f"[{j}, {i}] is {matrix[j, i]:g}. Average it with its transpose."
                )
