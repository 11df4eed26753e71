"""The data behind a recorded run, for the atoms that specs use."""

import hashlib
import math
import re
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from smvgen.arrays import NOISE, PENDING, Codes
from smvgen.errors import SpecError
from smvgen.model.atoms import Facts
from smvgen.profiles.clusterwise import object_counts
from smvgen.traces import Trace
from smvgen.traces.history import Name

Scores = Callable[[], Mapping[Name, float]]
"""A number for each final cluster, worked out when it is first asked for."""


class RunFacts(Facts):
    def __init__(self, trace: Trace, moved: tuple[int, ...], trust: Scores, stability: Scores):
        self.trace, self.history, self._moved = trace, trace.history, moved
        self._trust, self._stability = trust, stability
        if not trace.converged and any(moved):
            self.still_moving = int(np.flatnonzero(moved)[-1])

    def sizes(self, cluster: str) -> ArrayLike | None:
        if (code := self._codes.get(cluster)) is None:
            return None
        members = (codes == code for codes in self.history.assignments())
        if (counts := object_counts(self.trace)) is None:
            return list(map(np.count_nonzero, members))
        return [counts[chosen].sum() for chosen in members]

    def clusters(self) -> ArrayLike:
        every = self.history.assignments()
        return [np.count_nonzero(np.bincount(codes[codes >= 0])) for codes in every]

    def moved(self) -> ArrayLike:
        return self._moved

    def cluster_of(self, id: str) -> ArrayLike | None:
        rows = rows_with_id(self.trace, id)
        if len(rows) > 1:
            raise SpecError(f"{len(rows):,} objects have the id {id!r}.")
        return [codes[rows[0]] for codes in self.history.assignments()] if rows else None

    def inertia(self) -> ArrayLike:
        return self._inertias

    @cached_property
    def _inertias(self) -> list[float]:
        space, counted = self.trace.space, self.history.counted
        if space.metric != "euclidean":
            raise SpecError("Inertia is a sum of Euclidean squares, and this run's metric is not.")
        given = self.trace.sample_weight
        weights = (np.ones(len(space)) if given is None else given)[counted]
        points = space.points[counted]
        return [_inertia(points, weights, codes[counted]) for codes in self.history.assignments()]

    def partitions(self) -> Iterator[bytes]:
        rows = np.arange(self.history.n_objects)
        for codes in self.history.assignments():
            # Each cluster is renamed after its last object, so that names make no difference.
            last = np.zeros(len(self.history.names) + 2, np.intp)
            np.maximum.at(last, codes, rows)
            last[[NOISE, PENDING]] = NOISE, PENDING
            yield hashlib.sha256(last[codes].data).digest()

    def trust(self, cluster: str) -> ArrayLike | None:
        return self._score(self._trust, cluster)

    def stability(self, cluster: str) -> ArrayLike | None:
        return self._score(self._stability, cluster)

    def _score(self, scores: Scores, cluster: str) -> float | None:
        if (code := self._codes.get(cluster, NOISE)) == NOISE:
            return None
        return scores().get(self.history.names[code], math.nan)

    @cached_property
    def _codes(self) -> dict[str, int]:
        named = {str(name): code for code, name in enumerate(self.history.names)}
        return {"noise": NOISE, str(NOISE): NOISE, **named}


def rows_with_id(trace: Trace, id: str) -> list[int]:
    source = trace.source
    if source.ids is not None:
        return [row for row, given in enumerate(source.ids) if given == id]
    # With no ids, reports call an object "row 79".
    number = re.fullmatch(r"(?:row )?([0-9]{1,12})", id)
    rows = np.arange(len(trace.space)) if source.rows is None else source.rows
    return np.flatnonzero(rows == int(number[1])).tolist() if number else []


def _inertia(points: Any, weights: Any, codes: Codes) -> float:
    """As for Dunn and diam, the objects that are in no cluster yet count as one group."""
    groups = np.maximum(codes, NOISE) + 1
    totals = np.bincount(groups, weights, minlength=1)
    shares = np.divide(weights, totals[groups], out=np.zeros(len(groups)), where=weights > 0)
    columns = np.arange(len(groups) + 1)
    averaging = sparse.csc_array((shares, groups, columns), (len(totals), len(groups)))
    means = averaging @ points
    if sparse.issparse(points):
        return float(weights @ _squares(points) - totals @ _squares(means))
    offsets = points - means[groups]
    return float(weights @ np.einsum("ij,ij->i", offsets, offsets))


def _squares(rows: Any) -> Any:
    return np.asarray(rows.multiply(rows).sum(axis=1)).ravel()
