"""Two periods side by side."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from smvgen.arrays import Codes, Floats
from smvgen.geometry.space import Space
from smvgen.profiles.clusterwise import cluster_moments
from smvgen.tracking.likeness import Likeness


class Group(NamedTuple):
    """Clusters of the earlier period, and those that they became."""

    before: list[int]
    after: list[int]


@dataclass(frozen=True, eq=False)
class Pool:
    """Samples of two periods in one space. The later period's codes follow the earlier one's."""

    space: Space
    codes: Codes
    sizes: Floats
    """Of the whole clusters."""
    n_before: int
    features: list[str]
    means: Floats
    """(clusters, features): of all objects, in the user's units."""

    @cached_property
    def likeness(self) -> Likeness:
        return Likeness.of(self.space, self.codes, self.sizes)

    @cached_property
    def moments(self) -> tuple[Floats, Floats]:
        return cluster_moments(self.space.points, self.codes, len(self.sizes))

    @cached_property
    def echoes(self) -> Floats:
        """For each cluster, how dense the other period is where it lies, over its own period.

        Near 1 if the data there is the same, whatever its labels, and 0 if the place was empty.
        """
        earlier = np.arange(len(self.sizes)) < self.n_before
        then, now = (
            self.likeness.links[:, period] @ self.sizes[period] / self.sizes[period].sum()
            for period in (earlier, ~earlier)
        )
        return np.asarray(np.where(earlier, now, then) / np.where(earlier, then, now))

    def left_out_of(self, groups: list[Group]) -> Group:
        taken = {code for group in groups for side in group for code in side}
        free = [code for code in range(len(self.sizes)) if code not in taken]
        return Group(
            [c for c in free if c < self.n_before], [c for c in free if c >= self.n_before]
        )


def mutual_best(scores: Floats) -> list[tuple[int, int]]:
    if not scores.size:
        return []
    best_rows, best_columns = scores.argmax(axis=0), scores.argmax(axis=1).tolist()
    return [(row, column) for row, column in enumerate(best_columns) if best_rows[column] == row]
