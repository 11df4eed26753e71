"""The numbers that decide the verdict. `benchmarks.accuracy` cross-validates them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Thresholds:
    clear_gap: float = 0.4
    """Contact below this is a gap wherever it is found, even as the best of many cuts."""
    faint_gap: float = 0.72
    """Contact below this upholds a border that the run drew itself."""
    agreement: float = 0.8
    """A run fails when its adjusted Rand index with its repaired self is lower."""

    @property
    def straight_gap(self) -> float:
        """For the one straight cut that is tried through each cluster."""
        return (2 * self.clear_gap + self.faint_gap) / 3


DEFAULTS = Thresholds()
