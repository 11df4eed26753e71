"""How the clusters of one partition divide among those of the next."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from smvgen.comparing.runs import Flow, Group, Level

# A flow is kept if it is this share of the group at either end.
LEAST_SHARE = 0.05


class Partition(NamedTuple):
    groups: tuple[Group, ...]
    places: NDArray[Any]
    """For each object, its place in `groups`, in the smallest type that holds them."""


def levels(titles: Sequence[str], partitions: Sequence[Partition]) -> tuple[Level, ...]:
    flows = [(), *map(tuple, map(_flows, partitions, partitions[1:]))]
    return tuple(map(Level, titles, (each.groups for each in partitions), flows))


def _flows(before: Partition, after: Partition) -> Iterator[Flow]:
    width = len(after.groups)
    pairs, counts = np.unique(
        before.places.astype(np.int64) * width + after.places, return_counts=True
    )
    for at in np.argsort(-counts, kind="stable"):
        source, target = before.groups[pairs[at] // width], after.groups[pairs[at] % width]
        if counts[at] >= LEAST_SHARE * min(source.size, target.size):
            yield Flow(source.name, target.name, int(counts[at]))
