"""What became of which clusters between two partitions, as merges, splits and moves."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from itertools import pairwise

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from smvgen.arrays import NOISE, Codes, Rows
from smvgen.traces import Trace
from smvgen.traces.content import REPAIR
from smvgen.traces.history import Name

# Less of a cluster than this, going elsewhere, is a move and no split.
SIZEABLE_SHARE = 0.25


class Action(StrEnum):
    """In the order in which a repair takes them."""

    MERGE = "merge"
    SPLIT = "split"
    REDRAW = "redraw"
    SETTLE = "settle"
    MOVE = "move"

    def __repr__(self) -> str:
        return repr(self.value)


@dataclass(frozen=True)
class Change:
    action: Action
    before: tuple[Name, ...]
    after: tuple[Name, ...]
    size: int
    """How many objects got another label by it."""


@dataclass(frozen=True, eq=False)
class Step:
    changes: tuple[Change, ...]
    objects: Rows
    """The rows whose label changed."""
    trust: float
    """Of the partition after it."""


@dataclass(frozen=True, eq=False)
class Flows:
    """An entry for each pair of codes, before and after, that any object has."""

    sources: Rows
    targets: Rows
    sizes: Rows
    of_objects: Rows
    """Each object's entry."""

    @classmethod
    def of(cls, before: Codes | Rows, after: Codes | Rows) -> "Flows":
        width = int(after.max()) + 2
        pairs = (before.astype(np.intp) + 1) * width + after + 1
        distinct = np.unique(pairs)
        entries = np.searchsorted(distinct, pairs)
        return cls(distinct // width - 1, distinct % width - 1, np.bincount(entries), entries)

    def main_flows(self, ends: Rows) -> Rows:
        """For each entry, the largest entry that has the same one of these ends."""
        order = np.lexsort((-self.sizes, ends))
        return np.asarray(order[np.searchsorted(ends[order], ends)])

    def families(self) -> Iterator[tuple[Action | None, Rows]]:
        """Entries that belong together, and what they do. None is a cluster that goes on."""
        entries, offset = np.arange(len(self.sizes)), int(self.sources.max()) + 1
        clustered = (self.sources != NOISE) & (self.targets != NOISE)
        totals = np.bincount(self.sources + 1, self.sizes)[self.sources + 1]
        binding = clustered & (
            (self.main_flows(self.sources) == entries)
            | (self.main_flows(self.targets) == entries)
            | (self.sizes >= SIZEABLE_SHARE * totals)
        )
        ends = self.sources[binding], self.targets[binding] + offset
        nodes = offset + int(self.targets.max()) + 1
        links = sparse.csr_array((self.sizes[binding], ends), (nodes, nodes))
        family = connected_components(links)[1][ends[0]] if nodes else ends[0]
        for number in np.unique(family):
            own = entries[binding][family == number]
            several = [len(np.unique(codes[own])) > 1 for codes in (self.sources, self.targets)]
            yield _ACTIONS[several[0], several[1]], own
        settled = (self.sources == NOISE) & (self.targets != NOISE)
        moved = ~binding & (self.sources != NOISE)
        for action, chosen in ((Action.SETTLE, settled), (Action.MOVE, moved)):
            if chosen.any():
                yield action, entries[chosen]


_ACTIONS = {
    (False, False): None,
    (True, False): Action.MERGE,
    (False, True): Action.SPLIT,
    (True, True): Action.REDRAW,
}


def steps_of(trace: Trace) -> tuple[Step, ...]:
    """Read from the labels alone, so a stored repair needs nothing more. Empty for other runs."""
    if trace.origin.algorithm != REPAIR:
        return ()
    history, trusts = trace.history, trace.origin.parameters["trust"][1:]
    pairs = pairwise(codes.copy() for codes in history.assignments())
    return tuple(
        Step(_changes(Flows.of(*pair), history.names), step.rows, trust)
        for pair, step, trust in zip(pairs, history.steps[1:], trusts, strict=True)
    )


def _changes(flows: Flows, names: tuple[Name, ...]) -> tuple[Change, ...]:
    def named(codes: Rows) -> tuple[Name, ...]:
        return tuple(names[code] for code in np.unique(codes[codes != NOISE]).tolist())

    changes = []
    for action, entries in flows.families():
        changed = entries[flows.sources[entries] != flows.targets[entries]]
        if len(changed):
            action = action or Action.MOVE
            own = changed if action is Action.MOVE else entries
            size = int(flows.sizes[changed].sum())
            changes.append(
                Change(action, named(flows.sources[own]), named(flows.targets[own]), size)
            )
    return tuple(sorted(changes, key=lambda c: (list(Action).index(c.action), -c.size)))
