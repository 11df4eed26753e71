"""What reading did to a table's columns, as plain values: enough to repeat it, and to undo it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Category = int | str
_BLOCK = 2**14


@dataclass(frozen=True)
class Input:
    """One of the user's columns. Numbers give one feature, and categories a 0/1 feature each."""

    name: str = ""
    categories: tuple[Category, ...] = ()
    fill: float | None = None
    """What fills a gap, if anything does: a number, or a place in `categories`."""
    unit: str = ""

    @property
    def features(self) -> list[str]:
        return [f"{self.name}={category}" for category in self.categories] or [self.name]


class Original(NamedTuple):
    """A column in the user's own units, with its gaps filled."""

    name: str
    values: NDArray[Any]
    """A number for each object, or its place in `categories`."""
    categories: tuple[Category, ...] = ()


@dataclass(frozen=True)
class Preparation:
    """The default leaves a bare matrix as it is."""

    inputs: tuple[Input, ...] = ()
    named: bool = False
    """The inputs have names of the user's, and not only places."""
    missing: str = "error"
    decimal_comma: bool = False
    logarithm: bool = False
    offsets: tuple[float, ...] = ()
    divisors: tuple[float, ...] = ()
    """A feature is (value - offset) / divisor, after any logarithm. Empty if nothing is scaled."""
    dtype: str = "float64"

    @property
    def encoded(self) -> list[range]:
        """For each input of categories, the places of its 0/1 features."""
        return [places for column, places in self._places() if column.categories]

    def _places(self) -> Iterator[tuple[Input, range]]:
        stop = 0
        for column in self.inputs:
            start, stop = stop, stop + len(column.features)
            yield column, range(start, stop)

    def with_scale(self, matrix: NDArray[Any], scale: str) -> "Preparation":
        """Measures the columns of an unscaled matrix. A constant one will become 0."""
        dtype = "float32" if matrix.dtype == np.float32 else "float64"
        if scale == "none":
            return replace(self, dtype=dtype)
        values = _signed_log(matrix.astype(dtype)) if scale == "log" else matrix
        offsets = values.min(axis=0).astype(np.float64)
        divisors = _nonzero(values.max(axis=0) - offsets)
        if scale != "minmax":
            # Going through 0..1 keeps a constant column exact and the squares in range.
            shares = values - offsets
            shares /= divisors
            means = shares.mean(axis=0)
            shares -= means
            deviations = np.sqrt(np.einsum("ij,ij->j", shares, shares) / len(shares))
            offsets, divisors = offsets + divisors * means, divisors * _nonzero(deviations)
        return replace(
            self,
            logarithm=scale == "log",
            offsets=tuple(offsets.tolist()),
            divisors=tuple(divisors.tolist()),
            dtype=dtype,
        )

    def scaled(self, matrix: NDArray[Any], *, overwrite: bool = False) -> NDArray[Any]:
        """(objects, features), already encoded and filled -> the features."""
        if not self.offsets:
            return matrix
        in_place = overwrite and matrix.dtype == self.dtype and matrix.flags.c_contiguous
        features = matrix if in_place else np.empty(matrix.shape, self.dtype)
        # A block stays in the cache through every step, and NumPy is quickest on one long row.
        rows = min(max(_BLOCK // len(self.offsets), 1), max(len(matrix), 1))
        offsets, divisors = np.tile(self.offsets, rows), np.tile(self.divisors, rows)
        for start in range(0, len(matrix), rows):
            features[start : start + rows] = matrix[start : start + rows]
            block = features[start : start + rows].reshape(-1)
            if self.logarithm:
                _signed_log(block)
            block -= offsets[: len(block)]
            block /= divisors[: len(block)]
        return features

    def originals(self, features: NDArray[Any]) -> list[Original]:
        """(objects, features) -> the user's columns."""
        if not self.inputs:
            return [Original(f"column {at}", values) for at, values in enumerate(features.T, 1)]
        columns = []
        for column, places in self._places():
            unscaled = [self._unscaled(features, place) for place in places]
            values = np.argmax(unscaled, axis=0) if column.categories else unscaled[0]
            columns.append(Original(column.name, values, column.categories))
        return columns

    def _unscaled(self, features: NDArray[Any], place: int) -> NDArray[Any]:
        values = features[:, place]
        if not self.offsets:
            return values
        values = values.astype(np.float64) * self.divisors[place] + self.offsets[place]
        if self.logarithm:
            values = np.copysign(np.expm1(np.abs(values)), values)
        # Rounding errors would make 34.99999999 of an age of 35.
        rounded = values.round(0)
        noise = 64 * np.finfo(self.dtype).eps * np.abs(values).max(initial=0)
        whole = noise < 0.1 and (np.abs(values - rounded) <= noise).all()
        return np.asarray(rounded + 0.0 if whole else values)


def _signed_log(matrix: NDArray[Any]) -> NDArray[Any]:
    """log(1 + x) in place, mirrored below zero so that a refund is no error."""
    return np.asarray(np.copysign(np.log1p(np.abs(matrix)), matrix, out=matrix))


def _nonzero(spreads: NDArray[Any]) -> NDArray[Any]:
    return np.where(spreads > 0, spreads, 1.0)
