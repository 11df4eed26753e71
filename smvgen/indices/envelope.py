"""A value for each iteration, lowered and read over many spans of iterations at once."""

from typing import Any

import numpy as np

from smvgen.arrays import Floats

# Lowering one span by itself costs about as much as rebuilding the table for this many iterations.
ITERATIONS_A_LAG = 200


class Envelope:
    """A sparse table: two blocks of a power-of-two length cover any span [start, stop)."""

    def __init__(self, values: Floats) -> None:
        self.values = values
        self._lag = 0
        self._maxima = np.empty((len(values).bit_length(), len(values)))
        self._maxima[:] = values
        for level in range(1, len(self._maxima)):
            half, below = 1 << (level - 1), self._maxima[level - 1]
            np.maximum(below[:-half], below[half:], out=self._maxima[level, :-half])

    def highest(self, starts: Any, stops: Any) -> Floats:
        """The highest value in each span. No span may be empty."""
        if len(self.values) == 1:
            return np.full(len(starts), self.values[0])
        first, second = self._blocks(starts, stops)
        return np.asarray(np.maximum(self._maxima.take(first), self._maxima.take(second)))

    def lowered(self, starts: Any, stops: Any, values: Floats) -> "Envelope":
        """A new envelope that is nowhere in a span above that span's value."""
        minima = np.full(self._maxima.shape, np.inf)
        for blocks in self._blocks(starts, stops):
            np.minimum.at(minima.reshape(-1), blocks, values)
        for level in range(len(minima) - 1, 0, -1):
            half, below = 1 << (level - 1), minima[level - 1]
            np.minimum(below, minima[level], out=below)
            np.minimum(below[half:], minima[level, :-half], out=below[half:])
        return Envelope(np.minimum(self.values, minima[0]))

    def lower(self, starts: Any, stops: Any, values: Floats) -> "Envelope":
        """As `lowered`, but this envelope may be reused, and `highest` may lag a little above.

        A search only prunes less for that, while a long run saves rebuilding the table each time.
        """
        self._lag += len(starts)
        if self._lag * ITERATIONS_A_LAG > len(self.values):
            return self.lowered(starts, stops, values)
        for start, stop, value in zip(starts, stops, values, strict=True):
            np.minimum(self.values[start:stop], value, out=self.values[start:stop])
        return self

    def _blocks(self, starts: Any, stops: Any) -> tuple[Any, Any]:
        levels = np.frexp(stops - starts)[1] - 1
        offsets = levels * len(self.values)
        return offsets + starts, offsets + stops - (1 << levels)
