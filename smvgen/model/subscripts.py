"""Which cluster a proposition such as alive[2] or alive["night owls"] is about."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence

from smvgen.errors import SpecError
from smvgen.model.formulas import Formula
from smvgen.model.parsing import unquoted
from smvgen.traces.history import Name

Indices = Mapping[Name, int]
"""Each cluster's i in the model's propositions."""
_OF_A_CLUSTER = re.compile(r"(?!restart\[)(\w+)\[(.+)\]", re.DOTALL)


def cluster_indices(names: Sequence[Name]) -> Indices:
    """A cluster's own number if all have one, and else its place."""
    numbered = all(isinstance(name, int) and 0 <= name < 2**31 - 1 for name in names)
    return {name: int(name) if numbered else place for place, name in enumerate(names)}


def by_index(formula: Formula, indices: Indices, known: Collection[str]) -> dict[str, Formula]:
    """For each proposition that gives a cluster's name, the model's own."""
    spelled = {str(name): index for name, index in indices.items()}
    found = {}
    for family, subscript in _subscripted(formula):
        written, name = f"{family}[{subscript}]", unquoted(subscript)
        if name != subscript and name not in spelled:
            raise SpecError(f"No cluster is named {name!r}.")
        if name not in spelled or (own := f"{family}[{spelled[name]}]") not in known:
            continue
        if name != subscript:
            found[written] = Formula(own)
        elif own != written:
            raise SpecError(
                f"Some clusters have names, so {written} counts places and is not about cluster "
                f'{name}. Give the name in quotes, as in {family}["{name}"].'
            )
    return found


def clusters_named(formula: Formula, indices: Indices, *measures: str) -> list[Name]:
    """By the formula's propositions, and by its terms of these measures."""
    subscripts = {subscript for _, subscript in _subscripted(formula)}
    numbers = set(filter(str.isdigit, subscripts))
    names = {*map(unquoted, subscripts - numbers), *formula.arguments_of(*measures)}
    return [name for name, i in indices.items() if str(i) in numbers or str(name) in names]


def _subscripted(formula: Formula) -> Iterator[tuple[str, str]]:
    for leaf in formula.leaves():
        if leaf.atom is None and (parts := _OF_A_CLUSTER.fullmatch(leaf.op)):
            yield parts[1], parts[2]
