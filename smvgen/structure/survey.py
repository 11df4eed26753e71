"""What the data says before any run is judged: a sample, its graph and its natural groups."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from smvgen.arrays import Floats, Rows
from smvgen.geometry.embedding import embed
from smvgen.geometry.gaps import contact
from smvgen.geometry.neighbours import TREE_DIMENSIONS, Graph, nearest
from smvgen.geometry.space import Space
from smvgen.structure.grouping import Tree, agglomerate, basins, smoothed

# A fixed size keeps the cost linear, and the tests no touchier on large data than on small.
SAMPLE = 10_000
SMALLEST_GROUP = 10
SMALLEST_SHARE = 1 / 200


@dataclass(frozen=True, eq=False)
class Sample:
    everything: Floats
    """The coordinates of all objects."""
    rows: Rows
    graph: Graph

    @classmethod
    def of(cls, everything: Floats, rows: Rows) -> "Sample":
        # Sorted, so that the order of the user's rows decides no ties.
        rows = rows[np.lexsort(everything[rows].T[::-1])]
        return cls(everything, rows, Graph.of(everything[rows]))

    @cached_property
    def stand_ins(self) -> Rows:
        """For every object, a sampled point at or near its place."""
        found = np.zeros(len(self.everything), dtype=np.intp)
        if len(self.rows) < len(self.everything):
            # Without a tree, each candidate costs a pass over the data.
            stride = 1 if self.everything.shape[1] <= TREE_DIMENSIONS else 3
            found = stride * nearest(self.graph.points[::stride], self.everything)
        found[self.rows] = np.arange(len(self.rows))
        return found


@dataclass(frozen=True, eq=False)
class Survey:
    graph: Graph
    groups: Rows
    """The natural groups: clear gaps lie between them and none inside."""
    tree: Tree
    """The whole hierarchy, gaps or not."""

    @classmethod
    def of(cls, graph: Graph, clear_gap: float) -> "Survey":
        smallest = max(smallest_group(graph), SMALLEST_SHARE * len(graph))

        def apart(first: Rows, second: Rows) -> bool:
            testable = min(len(first), len(second)) >= smallest
            return testable and contact(graph, first, second).is_gap(clear_gap)

        parts = basins(graph)
        groups = agglomerate(graph, parts, apart).groups()
        return cls(graph, smoothed(graph, smoothed(graph, groups)), agglomerate(graph, parts))


def smallest_group(graph: Graph) -> int:
    """Fewer points than this can sit apart by chance."""
    return min(SMALLEST_GROUP, max(len(graph) // 6, 2))


def sample_of(space: Space) -> Sample:
    def build() -> Sample:
        rows = draw(len(space))
        return Sample.of(embed(space, rows), rows)

    return space.shared("structure sample", build)


def draw(count: int) -> Rows:
    return np.random.default_rng(0).choice(count, min(count, SAMPLE), replace=False)
