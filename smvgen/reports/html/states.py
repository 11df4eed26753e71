"""The run as a chain of labelled states, as in Figure 5 of Huang et al. (2014)."""

from itertools import groupby
from typing import NamedTuple

from smvgen.diagnosis.findings import Process
from smvgen.model.model import Model

_GOALS = ("maxDunn", "minDiam", "conv", "deal")
_UNFOLDED = 12
_HEAD, _TAIL = 18, 5


class Node(NamedTuple):
    first: int
    last: int
    """It stands for all the iterations from `first` to this one."""
    labels: list[tuple[str, bool]]
    """Empty if those iterations differ, and are left out."""
    violation: bool
    in_cause: bool


def state_chain(model: Model, process: Process) -> list[Node]:
    """In a long run, neighbours with equal labels share a node, and the middle is left out."""
    run = model.runs[0]
    names = run.trends if run.trust else (*run.trends, *_GOALS)
    truths = [model.propositions[name].holds_in(range(run.first, run.done)) for name in names]
    violations, cause = set(process.violations), set(process.cause)

    def look(iteration: int) -> tuple[tuple[bool, ...], bool, bool, int]:
        values = tuple(truth[iteration - 1] for truth in truths)
        own = iteration if len(run) <= _UNFOLDED else 0
        return values, iteration in violations, iteration in cause, own

    nodes = []
    for (values, violation, in_cause, _), group in groupby(range(1, len(run) + 1), look):
        members = list(group)
        labels = [
            (n, holds) for n, holds in zip(names, values, strict=True) if holds or n in run.trends
        ]
        nodes.append(Node(members[0], members[-1], labels, violation, in_cause))
    if len(nodes) <= _HEAD + 1 + _TAIL:
        return nodes
    # The first violation is what the diagram is for, so it is never left out.
    onset = next((i for i, node in enumerate(nodes) if node.violation), 0)
    start = min(max(0, onset - _HEAD // 2), len(nodes) - _HEAD - _TAIL)
    end = start + _HEAD
    return [*_gap(nodes[:start]), *nodes[start:end], *_gap(nodes[end:-_TAIL]), *nodes[-_TAIL:]]


def _gap(nodes: list[Node]) -> list[Node]:
    return [Node(nodes[0].first, nodes[-1].last, [], False, nodes[0].in_cause)] if nodes else []
