"""Follows clusters through a history that renames them, so that renaming moves nothing."""

from collections.abc import Iterable, Iterator, Sequence, Sized
from itertools import count
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import min_weight_full_bipartite_matching

from smvgen import limits
from smvgen.arrays import NOISE, PENDING, Codes, Rows
from smvgen.errors import InputError
from smvgen.traces.history import History, Name, Step
from smvgen.traces.spelling import encode, name_order

UNMATCHED = -1


def aligned_history(
    assignments: Iterable[Any], n_objects: int, noise: Sequence[Any] = ()
) -> History:
    """From labels in any spelling, a row for each iteration. Clusters keep their last names."""
    last_names: list[Name] = []
    history = History.of_codes(_followed(assignments, n_objects, noise, last_names))
    if not history.steps:
        raise InputError("The history has no iterations.")
    names = _distinct_names(last_names, history.final)
    order = sorted(range(len(names)), key=lambda code: name_order(names[code]))
    recode = _lookup(np.argsort(order))
    steps = tuple(Step(step.rows, recode[step.codes]) for step in history.steps)
    return History(n_objects, steps, tuple(names[code] for code in order))


def best_matching(before: Codes, after: Codes, same_name: Rows) -> Rows:
    """For each cluster of `after`, its partner in the largest one-to-one overlap, or UNMATCHED.

    `same_name` gives each cluster of `after` the partner that wins a tie, or UNMATCHED.
    """
    n_after, n_before = len(same_name), int(before.max()) + 1
    both = (before >= 0) & (after >= 0)
    if not both.any():
        return np.full(n_after, UNMATCHED)
    after, before = after[both], before[both]
    sizes = np.bincount(after, minlength=n_after)
    stayed = np.bincount(after[same_name[after] == before], minlength=n_after)
    if (2 * stayed >= sizes).all():  # nothing was renamed, as in most iterations
        return np.where(sizes > 0, same_name, UNMATCHED)
    new, old, overlap = _overlaps(after, before, n_after, n_before)
    # All the bonuses together are worth less than one object.
    gain = overlap * (n_after + 1.0) + (same_name[new] == old)
    # Each cluster also gets a partner of its own with no gain, so a full matching exists.
    spare = np.arange(n_after)
    weights = sparse.csr_matrix(
        (np.r_[gain + 1, np.ones(n_after)], (np.r_[new, spare], np.r_[old, n_before + spare]))
    )
    _, partners = min_weight_full_bipartite_matching(weights, maximize=True)
    return np.where(partners < n_before, partners, UNMATCHED).astype(np.intp)


def _overlaps(after: Codes, before: Codes, n_after: int, n_before: int) -> tuple[Rows, Rows, Rows]:
    pairs = after.astype(np.intp) * n_before + before
    if n_after * n_before <= 4 * len(pairs):
        counts = np.bincount(pairs)
        present = np.flatnonzero(counts)
        overlap = counts[present]
    else:
        present, overlap = np.unique(pairs, return_counts=True)
    return present // n_before, present % n_before, overlap


def _followed(
    assignments: Iterable[Any], n_objects: int, noise: Sequence[Any], last_names: list[Name]
) -> Iterator[Codes]:
    """Each assignment in codes that follow the clusters. Fills in the last name of each code."""
    previous = np.full(n_objects, PENDING, np.int32)
    code_by_name: dict[Name, int] = {}
    alone = isinstance(assignments, Sized) and len(assignments) == 1
    for iteration, labels in enumerate(assignments, 1):
        where = "The labelling" if alone else f"Iteration {iteration} of the history"
        given, names = encode(labels, where, noise)
        if len(given) != n_objects:
            shape = "" if alone else " The history's shape is (iterations, objects)."
            raise InputError(
                f"{where} has {len(given):,} labels, but the data has {n_objects:,} objects.{shape}"
            )
        limits.require_within(len(names), limits.CLUSTERS, "clusters")
        same_name = np.array([code_by_name.get(name, UNMATCHED) for name in names], np.intp)
        codes = best_matching(previous, given, same_name).tolist()
        taken = set(codes)
        for position, name in enumerate(names):
            if codes[position] == UNMATCHED:
                # With no overlap on offer, keeping the given name is a tie too.
                codes[position] = int(same_name[position])
                if codes[position] in taken:
                    codes[position] = len(last_names)
                    last_names.append(name)
            last_names[codes[position]] = name
        code_by_name = dict(zip(names, codes, strict=True))
        previous = _lookup(codes)[given]
        yield previous


def _lookup(codes: Any) -> Codes:
    """A table from old codes to new ones in which the negative codes find themselves."""
    return np.array([*codes, PENDING, NOISE], np.int32)


def _distinct_names(last_names: list[Name], final: Codes) -> list[Name]:
    """A cluster that vanished gives up its name if another cluster has taken it."""
    alive = np.bincount(final[final >= 0], minlength=len(last_names)) > 0
    taken = {name for name, lives in zip(last_names, alive, strict=True) if lives}
    used = set(last_names)
    spare = (number for number in count(len(taken)) if number not in used)
    names = list(last_names)
    for code in np.flatnonzero(~alive):
        if names[code] in taken:
            names[code] = next(spare)
        taken.add(names[code])
    return names
