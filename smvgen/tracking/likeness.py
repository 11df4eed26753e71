"""How alike the clusters of two periods are, from nearest neighbours among both periods' objects.

Where two clusters are samples of one group, an object's neighbours come from either as if by lot.
That holds for any shape, any metric and any overlap with other clusters.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from smvgen.arrays import Codes, Floats, Rows
from smvgen.geometry.blocks import chunks
from smvgen.geometry.space import Space

NEIGHBOURS = 20
BLOCK_PAIRS = 2**20


@dataclass(frozen=True, eq=False)
class Likeness:
    """Clusters as vectors. Several together are their mean, weighted by size."""

    links: Floats
    """(clusters, clusters): how strongly an object of the first points to one of the second."""
    sizes: Floats

    @classmethod
    def of(cls, space: Space, codes: Codes, sizes: Floats) -> "Likeness":
        """`space` holds a sample of every cluster, and `sizes` says how large they really are."""
        near = _neighbours(space)
        # Nearer links count for more, so that a cluster of three is not lost among its neighbours.
        weights = np.broadcast_to(1 / np.sqrt(1 + np.arange(near.shape[1])), near.shape)
        ends = np.repeat(codes, near.shape[1]), codes[near.ravel()]
        links = sparse.coo_array((weights.ravel(), ends), (len(sizes),) * 2).toarray()
        sampled = np.bincount(codes, minlength=len(sizes))
        pairs = np.outer(sampled, sampled) - np.diag(sampled)
        links /= np.maximum(pairs, 1)
        # Nothing is more like a cluster than itself, though a tiny one has few pairs to show it.
        np.fill_diagonal(links, np.maximum((links + links.T).max(axis=1) / 2, 1e-12))
        return cls(links, sizes)

    @cached_property
    def cosines(self) -> Floats:
        """Near 1 for two samples of the same group, and 0 for clusters that lie apart."""
        return _cosines(self.links)

    def cosine(self, first: Sequence[int], second: Sequence[int]) -> float:
        return float(_cosines(self._among(first, second))[0, 1])

    def presence(self, piece: int, others: Sequence[int], whole: Sequence[int]) -> float:
        """How much of `piece` is in `whole`, given that its `others` are: near 1, or near 0."""
        # The whole's links are a mixture of the links of whatever it holds.
        links = self._among([piece], others, whole)[:, :2]
        weights = np.linalg.lstsq(links[:2].T, links[2])[0].clip(0)
        expected = self.sizes[piece] / self.sizes[[piece, *others]].sum()
        return float(weights[0] / max(weights.sum(), 1e-12) / expected)

    def _among(self, *groups: Sequence[int]) -> Floats:
        involved = [code for group in groups for code in group]
        shares = np.array([np.isin(involved, group) * self.sizes[involved] for group in groups])
        shares /= shares.sum(axis=1, keepdims=True)
        return np.asarray(shares @ self.links[np.ix_(involved, involved)] @ shares.T)


def _cosines(links: Floats) -> Floats:
    lengths = np.sqrt(np.diag(links))
    return np.asarray((links + links.T) / 2 / np.outer(lengths, lengths))


def _neighbours(space: Space) -> Rows:
    """(objects, up to NEIGHBOURS), the nearest first."""
    count = min(NEIGHBOURS, len(space) - 1)
    # Ties would otherwise go to the earlier rows, which are all of one period.
    shuffled = np.random.default_rng(0).permutation(len(space))
    near = np.empty((len(space), count), np.intp)
    for block in chunks(len(space), BLOCK_PAIRS // len(space)):
        rows = shuffled[block]
        distances = space.between(rows, shuffled)
        distances[np.arange(len(rows)), np.arange(block.start, block.stop)] = np.inf
        nearest = np.argpartition(distances, count - 1, axis=1)[:, :count]
        order = np.take_along_axis(distances, nearest, axis=1).argsort(axis=1)
        near[rows] = shuffled[np.take_along_axis(nearest, order, axis=1)]
    return near
