"""Other partitions of a sample, made without a look at the run, to hold its clusters against."""

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from smvgen.arrays import Flags, Floats, Rows
from smvgen.geometry.centres import cluster_means, nearest
from smvgen.geometry.survey import Survey

# A group that is this much smaller than the average does not count as one of the k.
DWARFED = 6
LLOYD_STEPS = 3


def by_strength(survey: Survey, power: int) -> list[Rows]:
    """The hierarchies without the joins that are weaker than 2 to this power."""
    return survey.once(
        ("strength", power), lambda: [tree.at_strength(2.0**power) for tree in survey.hierarchies]
    )


def by_links(survey: Survey, k: int) -> list[Rows]:
    """The hierarchies, cut into k groups."""
    smallest = len(survey.rows) / k / DWARFED
    return survey.once(
        ("links", k), lambda: [tree.in_groups(k, smallest) for tree in survey.hierarchies]
    )


def by_centres(survey: Survey, k: int) -> list[Rows]:
    """K-Means, started from Ward's method on each hierarchy's leaves."""

    def partition(number: int, leaves: Rows) -> Rows:
        if (count := leaves.max() + 1) <= k:
            return leaves
        points = survey.graph.points
        tree = survey.once(
            ("ward", number), lambda: linkage(cluster_means(points, leaves, count), "ward")
        )
        labels: Rows = fcluster(tree, k, "maxclust")[leaves] - 1
        found = labels.max() + 1  # older SciPy can give two groups when asked for one
        for _ in range(LLOYD_STEPS):
            labels = nearest(points, cluster_means(points, labels, found)).astype(np.intp)
        return labels

    return survey.once(
        ("centres", k),
        lambda: [partition(number, tree.leaves) for number, tree in enumerate(survey.hierarchies)],
    )


def sizeable_count(labels: Rows) -> int:
    """The k at which other methods are asked: the clusters that are not dwarfed."""
    sizes = np.bincount(labels[labels >= 0])
    return max(1, int((sizes * DWARFED * np.count_nonzero(sizes) >= len(labels)).sum()))


def overlaps(labels: Rows, groups: Rows, k: int) -> Rows:
    """(k, groups): the points that each cluster shares with each group. Noise is left out."""
    width = int(groups.max()) + 1
    cells = np.bincount((labels + 1) * width + groups, minlength=(k + 1) * width)
    return cells.reshape(k + 1, width)[1:]


def best_matches(labels: Rows, counted: Flags, partitions: list[Rows], k: int) -> Floats:
    """Each cluster's Jaccard index with the group most like it, as a mean over the partitions.

    The overlap that chance gives is taken out, or a cluster of nearly everything would match.
    """
    total, labels = np.zeros(k), labels[counted]
    for groups in (partition[counted] for partition in partitions):
        shared = overlaps(labels, groups, k)
        own, theirs = shared.sum(axis=1, keepdims=True), np.bincount(groups)
        chance = own * theirs / len(labels)
        total += ((shared - chance) / np.maximum(own + theirs - shared - chance, 1)).max(axis=1)
    return total / len(partitions)
