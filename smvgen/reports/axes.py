"""One direction of a picture: a user's column in its own units, or a computed coordinate."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from smvgen.arrays import Floats

MARGIN = 0.04
# A value this many times the usual range away would squeeze all the others into a line.
FARTHEST = 8
FEW_STEPS = 30
SPREAD = 0.3


@dataclass(frozen=True, eq=False)
class Axis:
    name: str
    values: Floats
    """For each object a number, nan for a gap, or a place in `categories`."""
    categories: tuple[str, ...] = ()
    logarithmic: bool = False
    seed: int = 0
    """Axes need different ones, or equal values would be spread along a diagonal."""

    @cached_property
    def is_stepped(self) -> bool:
        """Whether it has so few values, all whole, that objects would hide each other."""
        known = self.values[np.isfinite(self.values)]
        if self.categories or not len(known):
            return bool(self.categories)
        is_crowded = np.ptp(known) <= min(FEW_STEPS, len(known) / 4)
        return bool(is_crowded and (known == known.round()).all())

    @cached_property
    def drawn(self) -> Floats:
        """The values, with equal ones spread a little."""
        offsets = np.random.default_rng(self.seed).uniform(-SPREAD, SPREAD, len(self.values))
        return self.values + offsets if self.is_stepped else self.values

    @cached_property
    def limits(self) -> tuple[float, float]:
        """On the axis's own scale."""
        known = self._scaled(self.drawn[np.isfinite(self.drawn)])
        if len(known):
            low, high = np.quantile(known, [0.02, 0.98], method="nearest")
            reach = FARTHEST * (high - low) or np.inf
            known = known[(known >= low - reach) & (known <= high + reach)]
        return padded(known, MARGIN)

    @cached_property
    def places(self) -> Floats:
        """From 0 to 1. Gaps and values far beyond the rest lie on the edge."""
        return np.nan_to_num(self.place_of(self.drawn)).clip(0, 1)

    @property
    def remark(self) -> str:
        """What a reader must know to read it right."""
        on_edge = np.count_nonzero((self.places == 0) | (self.places == 1))
        facts = {
            "the scale is logarithmic": self.logarithmic,
            "equal values are spread a little": self.is_stepped,
            f"missing or far-off values ({on_edge:,}) lie on the edge": on_edge > 0,
        }
        said = [fact for fact, holds in facts.items() if holds]
        return f"For {self.name}, {' and '.join(said)}." if said else ""

    def place_of(self, values: Floats) -> Floats:
        low, high = self.limits
        return (self._scaled(values) - low) / (high - low)

    def _scaled(self, values: Floats) -> Floats:
        return np.copysign(np.log1p(abs(values)), values) if self.logarithmic else values


def padded(values: Floats, share: float) -> tuple[float, float]:
    """A range around the values that is never empty."""
    low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 0.0)
    size = max(abs(low), abs(high))
    margin = share * (high - low if high - low > 1e-13 * size else size or 1)
    return low - margin, high + margin
