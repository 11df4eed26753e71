"""How far a run is from its repair, and which clusters are to blame."""

from dataclasses import dataclass

import numpy as np

from smvgen.arrays import Flags, Floats, Rows
from smvgen.geometry.neighbours import Graph

BACKGROUND_SPACING = 4


@dataclass(frozen=True, eq=False)
class Faults:
    """Shares of pairs that add up to 1 minus the adjusted Rand index. Noise counts as a cluster."""

    split: Floats
    """For each cluster: pairs that it holds together across groups."""
    merge: Floats
    """For each group: pairs that clusters part inside it."""
    noise: float

    @classmethod
    def between(cls, labels: Rows, groups: Rows) -> "Faults":
        width = int(groups.max()) + 1
        cells, counts = np.unique((labels + 1) * width + groups, return_counts=True)
        label, group = np.divmod(cells, width)
        sizes, group_sizes = np.bincount(label, counts), np.bincount(group, counts)
        together, grouped = (sizes**2).sum(), (group_sizes**2).sum()
        scale = max(together + grouped - 2 * together * grouped / len(labels) ** 2, 1)
        split = sizes**2 - np.bincount(label, counts**2)
        parted = group_sizes**2 - np.bincount(group, counts**2)
        clustered = counts * (label > 0)
        merge = np.bincount(group, clustered) ** 2 - np.bincount(group, clustered**2)
        noise = split[0] + (parted - merge).sum()
        return cls(split[1:] / scale, merge / scale, float(noise / scale))

    @property
    def agreement(self) -> float:
        return float(1 - self.split.sum() - self.merge.sum() - self.noise)


def foreground(graph: Graph, labels: Rows, groups: Rows) -> Flags:
    """All but stray points, far sparser than their cluster and group, which may go anywhere."""
    of_cluster = np.where(labels < 0, 0, _medians(graph.spacing, labels + 1))
    usual = np.maximum(of_cluster, _medians(graph.spacing, groups))
    return np.asarray(graph.spacing < BACKGROUND_SPACING * usual)


def _medians(values: Floats, labels: Rows) -> Floats:
    """For each value, the median of those with its label."""
    sizes = np.bincount(labels)
    middles = sizes.cumsum() - (sizes + 1) // 2
    return np.asarray(values[np.lexsort((values, labels))][middles[labels]])
