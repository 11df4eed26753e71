"""Dunn's index and the largest cluster diameter, exactly, for each iteration of a run."""

from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from smvgen import limits
from smvgen.arrays import PENDING, Floats
from smvgen.errors import InputError
from smvgen.geometry.blas import one_blas_thread
from smvgen.geometry.coordinates import Coordinates
from smvgen.geometry.distances import Distances, distances_in
from smvgen.geometry.reading import space_of
from smvgen.geometry.space import Space
from smvgen.indices.diameter import diameters
from smvgen.indices.separation import separations
from smvgen.indices.tracks import Tracks
from smvgen.tables import in_order_of
from smvgen.traces import History, Trace
from smvgen.traces.spelling import encode

# Even a K-Means run from a random start rarely moves objects more often than this on average.
CHANGES_AN_OBJECT = 4


class Curves(NamedTuple):
    """A value for each iteration. nan is undefined."""

    dunn: Floats
    diam: Floats


def curves(space: Space, history: History) -> Curves:
    """Objects that end as noise are left out. Pending objects and earlier noise form one group."""
    if not history.counted.any():
        return Curves(np.full(len(history), np.nan), np.full(len(history), np.nan))
    distances, as_distances = distances_in(space)
    tracks = Tracks.of(history)
    if distances.coordinates:
        tracks = _without_copies(tracks, distances, distances.coordinates)
    with one_blas_thread():
        gap = as_distances(separations(distances, tracks))
        diam = as_distances(diameters(distances, tracks))
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        dunn = gap / diam
    dunn[gap == 0] = 0
    dunn[gap == np.inf] = np.nan
    return Curves(dunn, diam)


def index_curves(X: Any, history: Any, *, metric: Any = "euclidean") -> Curves:
    """Dunn's index and the largest diameter after each iteration.

    `X` has shape (objects, features), or is a distance matrix if `metric` is "precomputed".
    `history` has shape (iterations, objects), in any labels; -1 is noise and -2 is pending.
    """
    if numbered := _as_numbered(history):
        _, space = space_of(X, metric)
        if len(space) == numbered.n_objects:
            return curves(space, numbered)
    trace = Trace.from_labels(history, X, converged=False, metric=metric)  # keeps -2 pending
    return curves(trace.space, trace.history)


def dunn_score(X: Any, labels: Any, *, metric: Any = "euclidean") -> float:
    """The smallest distance between clusters over the largest within one; higher is better.

    Noise, such as -1, is left out. With fewer than two clusters the result is nan.
    """
    table, space = space_of(X, metric)
    codes, _ = encode(in_order_of(table, labels, "labels"), noise=[PENDING])
    if len(codes) != len(space):
        raise InputError(f"There are {len(codes):,} labels for {len(space):,} objects.")
    return float(curves(space, History.of_codes([codes])).dunn[0])


def _as_numbered(history: Any) -> History | None:
    """Integer labels that can serve as codes, which saves aligning the iterations.

    Renaming changes no index, but makes the search slower, so a renamed run is left to be aligned.
    """
    is_table = type(history) is np.ndarray and history.ndim == 2
    if not (is_table or isinstance(history, list | tuple)) or len(history) == 0:
        return None
    if not all(_are_codes(labels) and len(labels) == len(history[0]) for labels in history):
        return None
    changes = sum(np.count_nonzero(before != after) for before, after in pairwise(history))
    return History.of_codes(history) if changes <= CHANGES_AN_OBJECT * len(history[0]) else None


def _are_codes(labels: Any) -> bool:
    return (
        type(labels) is np.ndarray
        and labels.ndim == 1
        and len(labels) > 0
        and labels.dtype.kind in "iu"
        and PENDING <= int(labels.min()) <= int(labels.max()) < limits.CLUSTERS
    )


def _without_copies(tracks: Tracks, distances: Distances, space: Coordinates) -> Tracks:
    """Of equal objects on one track, one is enough. Missing a copy only costs time."""
    rows = tracks.rows
    prints = np.einsum("ij,j->i", space.points, np.cos(np.arange(space.dimensions)))[rows]
    ordered = np.sort(prints)
    if np.count_nonzero(ordered[1:] == ordered[:-1]) ** 2 < 100 * len(rows):
        return tracks  # even in one pile, they make few pairs
    order = np.lexsort((prints, tracks.track_of[rows]))
    rows, prints = rows[order], prints[order]
    alike = np.flatnonzero((np.diff(prints) == 0) & (np.diff(tracks.track_of[rows]) == 0))
    copies = alike[distances.pairs(rows[alike], rows[alike + 1]) == 0] + 1
    return replace(tracks, rows=np.delete(rows, copies))
