"""Chains of labelled states -> Model. Runs, restarts and timelines are all built here."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from smvgen.arrays import Rows
from smvgen.errors import SpecError
from smvgen.model.atoms import NAMED_ATOMS, Facts, atom_truths, require_known_terms
from smvgen.model.formulas import Formula
from smvgen.model.model import (
    Encoding,
    Kind,
    Model,
    Proposition,
    Resampling,
    Role,
    Run,
    Spec,
    as_ranges,
)
from smvgen.model.own_specs import OwnSpec, read_spec
from smvgen.model.propositions import Truth
from smvgen.model.resamples import resample_propositions
from smvgen.model.rewriting import on_each_branch, substituted
from smvgen.model.specs import SEAL
from smvgen.model.subscripts import Indices, by_index

TOLERANCE = 1e-9
_DONE = {"run": "iteration", "timeline": "period"}


@dataclass(frozen=True)
class Chain:
    run: Run
    truths: Mapping[str, Truth]
    facts: Facts


def assemble(
    title: str,
    chains: Sequence[Chain],
    built_in: Sequence[Spec],
    specs: Sequence[str],
    *,
    identity: Sequence[object],
    indices: Indices,
    kind: Kind = "run",
    tolerance: float = TOLERANCE,
    growing: bool = False,
    encoding: Encoding = "compact",
    resampling: Resampling | None = None,
) -> Model:
    """`specs` are the user's. `identity` tells this data from any other, by its repr."""
    runs = tuple(placed(chain.run for chain in chains))
    model = Model(title, runs, {}, (), growing, encoding, "", kind, resampling)
    done = Truth(np.empty(0, np.intp), f"the state after the last {_DONE[kind]}, which loops")
    truths = [{"done": done._replace(at_end=True), **chain.truths} for chain in chains]
    propositions = _propositions(model, truths) | resample_propositions(model)

    aliases: dict[str, Formula] = {}
    for text in specs:
        formula = read_spec(text).formula
        require_known_terms(formula, propositions)
        aliases |= by_index(formula, indices, propositions)
    known = dict.fromkeys([*propositions, *NAMED_ATOMS, *aliases])
    own = [read_spec(text, known) for text in specs]
    atoms = _atom_names(own, {*propositions, *aliases})
    sized = [(chain.facts, len(chain.run)) for chain in chains]
    claims: list[dict[str, Truth]] = [{} for _ in chains]
    for leaf, name in atoms.items():
        for claimed, truth in zip(claims, atom_truths(leaf, sized, tolerance), strict=True):
            claimed[name] = truth
    propositions |= _propositions(model, claims)

    labelled = [{**given, **claimed} for given, claimed in zip(truths, claims, strict=True)]
    defines = aliases | {leaf.op: Formula(name) for leaf, name in atoms.items()}
    users = list(_user_specs(own, defines, propositions, labelled))
    # Diagnostics go last, because NuSMV's show_traces saves the last trace unless told otherwise.
    every = sorted([*built_in, *users], key=lambda spec: spec.role is Role.DIAGNOSTIC)
    _require_distinct_names(every)
    return replace(
        model,
        propositions=propositions,
        specs=tuple(every),
        fingerprint=fingerprint_of(identity, propositions, encoding),
    )


def placed(runs: Iterable[Run]) -> Iterator[Run]:
    """Each run starts in the state after the one before it ends."""
    first = 1
    for run in runs:
        yield replace(run, first=first)
        first += len(run) + 1


def fingerprint_of(
    identity: Sequence[object], propositions: Mapping[str, Proposition], encoding: str
) -> str:
    ranges = [(name, proposition.ranges) for name, proposition in propositions.items()]
    content = repr((*identity, ranges, encoding))
    return f"run_{hashlib.sha256(content.encode()).hexdigest()[:16]}"


def _propositions(model: Model, truths: Sequence[Mapping[str, Truth]]) -> dict[str, Proposition]:
    """The initial state and the resamples go with the first chain."""
    states: dict[str, list[Rows]] = defaultdict(list)
    meanings = {}
    for run, labelled in zip(model.runs, truths, strict=True):
        for name, truth in labelled.items():
            is_first = run is model.runs[0]
            ends = [0] * (truth.at_start and is_first)
            ends += [run.done, *(model.resample_states if is_first else ())] * truth.at_end
            states[name] += [run.first + truth.steps, np.array(ends, np.intp)]
            meanings[name] = truth.meaning
    return {
        name: Proposition(as_ranges(np.sort(np.concatenate(pieces)).tolist()), meanings[name])
        for name, pieces in states.items()
    }


def _atom_names(own: Sequence[OwnSpec], propositions: Collection[str]) -> dict[Formula, str]:
    """A name for each atom's DEFINE. No name of a user's starts with an underscore."""
    leaves = dict.fromkeys(leaf for spec in own for leaf in spec.formula.leaves())
    atoms = [leaf for leaf in leaves if leaf.op not in propositions]
    return {leaf: _atom_name(leaf, number) for number, leaf in enumerate(atoms, 1)}


def _atom_name(leaf: Formula, number: int) -> str:
    if leaf.atom is None:
        return leaf.op
    measure = re.search("[a-z]{2,}", leaf.op)
    return f"_{measure[0] if measure else 'atom'}_{number}"


def _user_specs(
    own: Sequence[OwnSpec],
    defines: Mapping[str, Formula],
    propositions: Mapping[str, Proposition],
    truths: Sequence[Mapping[str, Truth]],
) -> Iterator[Spec]:
    def initially(name: str) -> bool | None:
        if len({labelled[name].at_start for labelled in truths if name in labelled}) > 1:
            return None
        return propositions[name].holds_in([0])[0]

    for number, (name, written) in enumerate(own, 1):
        formula = substituted(written, defines)
        if any(initially(leaf.op) is None for leaf in formula.leaves()):
            formula = on_each_branch(formula, initially)
        text = "" if formula == written else str(written)
        yield Spec(name or f"spec_{number}", formula, Role.USER, "A spec of your own.", text)


def _require_distinct_names(specs: Sequence[Spec]) -> None:
    seen = {SEAL}
    for spec in specs:
        if spec.name in seen:
            raise SpecError(f"Two specs are named {spec.name}: choose another name.")
        seen.add(spec.name)
