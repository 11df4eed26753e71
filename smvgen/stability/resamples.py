"""What the refits showed."""

from dataclasses import dataclass

import numpy as np

from smvgen.arrays import Floats
from smvgen.traces.history import Name

# Hennig's bands for the Jaccard index of a cluster with its best match.
STABLE = 0.75
DISSOLVED = 0.5


@dataclass(frozen=True, eq=False)
class Resamples:
    names: tuple[Name, ...]
    """The final clusters that have members, in the order of their codes."""
    jaccard: Floats
    """(resamples, clusters): with the best match in each refit. nan if no member was drawn."""
    stand_in: str = ""
    """A sentence on what was refitted and why, if it was not the run's own estimator."""
    share: float = 0.5
    """The share of the objects that a resample holds."""
    notes: tuple[str, ...] = ()
    """Sentences for the report, such as how many refits failed."""

    @property
    def stability(self) -> Floats:
        """Each cluster's mean. nan if it was never drawn, as when all its weights are 0."""
        return column_means(self.jaccard)


def column_means(values: Floats) -> Floats:
    """`nanmean`, without its warning about an empty column."""
    known = np.count_nonzero(~np.isnan(values), axis=0)
    return np.asarray(np.nansum(values, axis=0) / np.where(known, known, np.nan))
