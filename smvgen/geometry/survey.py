"""What a sample of the data says before any run is judged: its graph, groups and hierarchies."""

import hashlib
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from smvgen.arrays import NOISE, Flags, Rows
from smvgen.geometry.embedding import (
    LANDMARKS,
    coordinates_from,
    features_of,
    principal_coordinates,
)
from smvgen.geometry.gaps import Contact, contact
from smvgen.geometry.graph import SMALLEST_GROUP, Graph
from smvgen.geometry.hierarchy import Hierarchy, agglomerate, leaves_of, members, smoothed
from smvgen.geometry.population import Population
from smvgen.geometry.space import Space
from smvgen.geometry.steps import Steps

T = TypeVar("T")
# A fixed size keeps the cost bounded, and the tests no touchier on large data than on small. Thin
# gaps need many points, and occur in few dimensions, where neighbours are cheap to find.
SAMPLE, FLAT_SAMPLE, FLAT = 5_000, 10_000, 3
HIERARCHIES = 3
MOST_REPEATS = 12
"""Larger clumps are groups, not repeated measurements of one subject."""
STRAY_SPACING = 2
"""Objects that are this much sparser than the clusters are background."""
CLEAR_GAP = 0.4
"""Contact below this is a gap wherever it is found, even as the best of many cuts."""


@dataclass(frozen=True, eq=False)
class Survey:
    rows: Rows
    """The sampled objects. One that stands for several may be there more than once."""
    graph: Graph
    _known: dict[Hashable, Any] = field(default_factory=dict, repr=False)

    @classmethod
    def of(cls, space: Space, rows: Rows, clusters: Rows) -> "Survey":
        """Repeated measurements count once, where `clusters` can spare them."""
        features = features_of(space)
        if features is None or not Steps.of(features[rows]).hide_copies:
            rows = _thinned(rows, clusters, np.diff(rows, prepend=-1) != 0)
        survey = cls._shared(space, rows, clusters)
        graph = survey.graph
        if not 1 <= np.median(graph.clump_sizes) < MOST_REPEATS:
            return survey
        in_clump = np.arange(graph.near.shape[1]) < graph.clump_sizes[:, None]
        to_earlier = in_clump & (graph.near < np.arange(len(graph))[:, None])
        return cls._shared(space, _thinned(rows, clusters, to_earlier.sum(axis=1) == 0), clusters)

    @classmethod
    def _shared(cls, space: Space, rows: Rows, clusters: Rows) -> "Survey":
        features, digest = features_of(space), hashlib.sha256(rows.tobytes()).digest()
        if features is None:
            return space.shared(("survey", digest), lambda: cls(rows, _by_distances(space, rows)))
        seen = features[rows]
        steps = Steps.of(seen)
        echoes = steps.echoing(clusters[rows])
        return space.shared(
            ("survey", digest, echoes.tobytes()),
            lambda: cls(rows, _by_features(steps.hidden(seen, echoes))),
        )

    def once(self, key: Hashable, build: Callable[[], T]) -> T:
        """Work that many partitions of this sample share."""
        found: T = self._known[key] if key in self._known else self._known.setdefault(key, build())
        return found

    def contact(self, first: Rows, second: Rows) -> Contact:
        key = hashlib.sha256(first.tobytes() + b"|" + second.tobytes()).digest()
        return self.once(key, lambda: contact(self.graph, first, second))

    @cached_property
    def hierarchies(self) -> list[Hierarchy]:
        """From different leaves, so that their mean owes little to chance."""
        lots = np.random.default_rng(0).random((HIERARCHIES, len(self.graph)))
        return [agglomerate(self.graph, leaves_of(self.graph, drawn)) for drawn in lots]

    @cached_property
    def groups(self) -> Rows:
        """The natural groups: clear gaps lie between them, and none inside."""
        graph = self.graph
        # Fewer points than this can sit apart by chance.
        smallest = max(min(2 * SMALLEST_GROUP, len(graph) // 6), len(graph) / 200, 2)

        def apart(first: Rows, second: Rows) -> bool:
            smaller = min(len(first), len(second))
            clear = CLEAR_GAP * (1 - 3 / smaller)
            return smaller >= smallest and contact(graph, first, second).level < clear

        return smoothed(graph, agglomerate(graph, self.hierarchies[0].leaves, apart).at_strength())

    @cached_property
    def real_groups(self) -> Rows:
        """The natural groups, numbered anew, with NOISE for specks and for thin background."""
        sets, graph = members(self.groups), self.graph
        spacing = graph.lengths[:, : SMALLEST_GROUP - 1].mean(axis=1)

        def is_real(rows: Rows) -> bool:
            if len(rows) < min(SMALLEST_GROUP, len(graph) // 6):
                return False
            thin = np.median(spacing[rows]) > STRAY_SPACING * np.median(spacing)
            return not thin or self.is_apart(rows)

        real = np.array(list(map(is_real, sets)))
        real[np.bincount(self.groups).argmax()] = True
        return np.asarray(np.where(real, real.cumsum() - 1, NOISE)[self.groups])

    def is_apart(self, rows: Rows) -> bool:
        """Do these points find nearly all their neighbours among themselves?"""
        if np.median(self.graph.clump_sizes[rows]) >= len(rows) - 1:
            return True
        near = self.graph.near[rows, : min(self.graph.linked, len(rows) // 2 + 1)]
        return len(rows) >= 2 * SMALLEST_GROUP and bool(np.isin(near, rows).mean() > 0.9)


def sample_size(space: Space) -> int:
    return FLAT_SAMPLE if space.points.shape[1] <= FLAT else SAMPLE


def draw(
    population: Population, size: int, among: Rows | slice = slice(None), seed: int = 0
) -> Rows:
    """The rows of up to `size` objects from these entries, with copies next to each other."""
    ends = population.counts[among].cumsum()
    places = np.random.default_rng(seed).choice(ends[-1], min(size, ends[-1]), replace=False)
    return population.rows[among][np.searchsorted(ends, np.sort(places), side="right")]


def _thinned(rows: Rows, clusters: Rows, first: Flags) -> Rows:
    """The `first` of each set of repeats. A cluster of a few such sets is kept whole."""
    labels = clusters[rows] - NOISE
    left = np.bincount(labels, first)
    return rows[first | (left[labels] < SMALLEST_GROUP)]


def _by_features(features: Any) -> Graph:
    points = principal_coordinates(features, np.arange(features.shape[0]))
    # Ties would all go to the first rows, and make hubs of them.
    return Graph.of(points + np.random.default_rng(0).normal(scale=1e-5, size=points.shape))


def _by_distances(space: Space, rows: Rows) -> Graph:
    """The neighbours are the metric's own, since coordinates for it are only roughly right."""
    distances, random = space.between(rows, rows), np.random.default_rng(0)
    landmarks = random.permutation(len(rows))[:LANDMARKS]
    points = coordinates_from(lambda block: distances[block][:, landmarks], len(rows), landmarks)
    distances += random.random(distances.shape, np.float32) * (1e-9 * np.median(distances[0]))
    return Graph.of(points, distances)
