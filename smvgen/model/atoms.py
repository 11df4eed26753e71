"""What a spec can say about the data, such as size(0) >= 10, and where that is true."""

import operator
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, NamedTuple, NoReturn

import numpy as np
from numpy.typing import ArrayLike, NDArray

from smvgen.arrays import Flags, Floats
from smvgen.errors import SpecError
from smvgen.model.formulas import Formula, Term
from smvgen.model.propositions import Truth, lasting, of_index


class Facts:
    """The data behind one chain of states. Each method gives a value for each state.

    Clusters and ids come as text, and give None if this chain does not know them.
    """

    still_moving: int | None = None
    """The state, from 0, whose moves go on after the last. None if the chain has come to rest."""

    def sizes(self, cluster: str) -> ArrayLike | None:
        _unavailable("size")

    def clusters(self) -> ArrayLike:
        _unavailable("clusters")

    def moved(self) -> ArrayLike:
        _unavailable("moved")

    def cluster_of(self, id: str) -> ArrayLike | None:
        """Numbers, negative for no cluster. Before the first state an object is pending, -2."""
        _unavailable("an object's id")

    def inertia(self) -> ArrayLike:
        _unavailable("inertia")

    def partitions(self) -> Iterable[Hashable]:
        """Equal where the same objects are grouped in the same way."""
        _unavailable("repeats")

    def trust(self, cluster: str) -> ArrayLike | None:
        _unavailable("trust")

    def stability(self, cluster: str) -> ArrayLike | None:
        _unavailable("stability")


def _unavailable(what: str) -> NoReturn:
    raise SpecError(f"A spec about this kind of model cannot use {what}.")


class _Measure(NamedTuple):
    example: str
    values: Callable[..., ArrayLike | None]
    """From the facts, the number of states and the term's arguments."""
    is_number: bool = True
    if_unknown: float = np.nan
    """Its value in a restart that lacks the cluster."""


def _together(facts: Facts, _: int, *ids: str) -> Flags:
    first, *others = (_cluster_of(facts, id) for id in ids)
    return np.asarray((first >= 0) & (np.array(others) == first).all(axis=0))


def _cluster_of(facts: Facts, id: str) -> NDArray[Any]:
    if (clusters := facts.cluster_of(id)) is None:
        raise SpecError(f"No object has the id {id!r}.")
    return np.asarray(clusters)


def _changed_cluster(facts: Facts, _: int, id: str) -> Flags:
    return np.asarray(np.diff(_cluster_of(facts, id), prepend=-2) != 0)


def _numbers(_: Facts, length: int) -> ArrayLike:
    return np.arange(1, length + 1)


# By name and number of arguments.
_MEASURES = {
    ("size", 1): _Measure("size(0) >= 10", lambda facts, _, name: facts.sizes(name), if_unknown=0),
    ("clusters", 0): _Measure("clusters = 4", lambda facts, _: facts.clusters()),
    ("iteration", 0): _Measure("iteration > 1", _numbers),
    ("period", 0): _Measure("period > 1", _numbers),
    ("moved", 0): _Measure("moved <= 5", lambda facts, _: facts.moved()),
    ("moved", 1): _Measure('moved("id")', _changed_cluster, is_number=False),
    ("together", 2): _Measure('together("id", "id")', _together, is_number=False),
    ("inertia", 0): _Measure("inertia < 100", lambda facts, _: facts.inertia()),
    ("trust", 1): _Measure("trust(0) >= 0.8", lambda facts, _, name: facts.trust(name)),
    ("stability", 1): _Measure("stability(0) >= 0.9", lambda facts, _, name: facts.stability(name)),
}
NAMED_ATOMS = ("repeats", "inertiaDown", "minInertia")
_COMPARE = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def require_known_terms(formula: Formula, propositions: Iterable[str] = ()) -> None:
    """What can be checked with no data."""
    for leaf in formula.leaves():
        if leaf.atom:
            terms = leaf.terms()
        else:
            is_measure = any(leaf.op == name for name, _ in _MEASURES)
            terms = [Term(leaf.op)] if is_measure and leaf.op not in propositions else []
        compared = bool(leaf.atom and leaf.atom.comparison)
        for term in terms:
            measure = _MEASURES.get((term.name, len(term.arguments)))
            if measure is None or measure.is_number != compared:
                examples = [m.example for (name, _), m in _MEASURES.items() if name == term.name]
                listed = ", ".join(examples or (m.example for m in _MEASURES.values()))
                raise SpecError(f"{leaf} is no claim about the data. Write it as in: {listed}.")


def atom_truths(
    leaf: Formula, chains: Sequence[tuple[Facts, int]], tolerance: float
) -> list[Truth]:
    """One for each chain, given as its facts and its length."""
    if leaf.atom is None:
        return [_named(leaf.op, facts, tolerance) for facts, _ in chains]
    truths = []
    sides = [_values(side, chains) for side in leaf.atom.sides]
    for values in zip(*sides, strict=True):
        compare = _COMPARE.get(leaf.atom.comparison)
        # Nothing is true of an undefined value, not even that it differs.
        flags = (compare(*values) if compare else values[0] == 1) & ~np.isnan(values).any(axis=0)
        truths.append(lasting(flags[:-1], leaf.op)._replace(at_end=bool(flags[-1])))
    return truths


def _values(side: Term | float, chains: Sequence[tuple[Facts, int]]) -> list[Floats]:
    """For each chain: in each of its states, then in its `done` state."""
    if not isinstance(side, Term):
        return [np.full(length + 1, side) for _, length in chains]
    measure = _MEASURES[side.name, len(side.arguments)]
    found = [measure.values(facts, length, *side.arguments) for facts, length in chains]
    if all(values is None for values in found):
        raise SpecError(f"No cluster is named {side.arguments[0]!r}.")
    columns = []
    for (facts, length), given in zip(chains, found, strict=True):
        values = np.broadcast_to(measure.if_unknown if given is None else given, length)
        at_end = values[-1]
        if side.name == "moved":
            at_end = 0 if facts.still_moving is None else values[facts.still_moving]
        columns.append(np.append(values, at_end).astype(np.float64))
    return columns


def _named(name: str, facts: Facts, tolerance: float) -> Truth:
    if name != "repeats":
        return of_index("inertia", np.asarray(facts.inertia(), float), "down", tolerance)[name]
    first_seen: dict[Hashable, int] = {}
    flags, previous, since = [], None, 0
    for position, partition in enumerate(facts.partitions()):
        since = since if partition == previous else position
        flags.append(first_seen.setdefault(partition, position) < since)
        previous = partition
    return lasting(np.array(flags), "an earlier partition is back after a different one")
