"""How likely each object is to be misassigned: the mean of three second opinions.

They are the run's repair, the neighbour hierarchy cut into as many groups as the run has, and a
Gaussian mixture started from the run's clusters.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import prod

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from smvgen.arrays import Floats, Rows
from smvgen.geometry.distances import chunks
from smvgen.geometry.neighbours import Graph
from smvgen.geometry.steps import centres
from smvgen.structure.mixture import memberships
from smvgen.structure.view import View
from smvgen.traces.history import Name

WEIGHTS = np.array([0.3, 0.3, 0.4])
REASONS = (
    "It fits cluster {own}.",
    "It is noise, apart from every cluster.",
    "It is noise, but no gap parts it from cluster {rival}.",
    "It is in cluster {own}, but no gap parts it from cluster {rival}.",
    "A gap parts it from most of its cluster, {own}.",
    "It is in cluster {own}, but is linked more closely to cluster {rival}.",
    "It is only loosely linked to most of its cluster, {own}.",
    "It is in cluster {own}, but fits the shape of cluster {rival} as well or better.",
    "It is in cluster {own}, and is judged only by its distance from that cluster's centre.",
    "It is noise.",
)
FITS, STRAY, NEAR_NOISE, NO_GAP, BEYOND_GAP, LINKED, LOOSE, SHAPE, BY_CENTRE, NOISE = range(10)


@dataclass(frozen=True, eq=False)
class Opinions:
    """One entry for each case: a place in the sample, with a label."""

    suspicion: Floats
    reasons: NDArray[np.int8]
    rivals: Rows


@dataclass(frozen=True, eq=False)
class Suspects:
    suspicion: Floats
    reasons: tuple[str, ...]
    reason_codes: NDArray[np.int32]


def suspects(view: View, references: Sequence[Rows], names: Sequence[Name]) -> Suspects:
    """`references` are the repair and the hierarchy's cut. `names` go with `view.clusters`."""
    # Objects that the sample cannot speak for keep this score. For the rest it only breaks ties.
    suspicion = _remoteness(view.everything, view.clusters + 1)
    reason = np.where(view.clusters < 0, NOISE, BY_CENTRE).astype(np.int8)
    rival = np.full(len(suspicion), -1)

    known = view.well_sampled()
    # Both tables end in an entry for noise, which the label -1 finds.
    short = np.full(len(names) + 1, -1)
    short[known] = np.arange(len(known))
    clusters = view.clusters[view.region]
    judged = (short[clusters] >= 0) | (clusters < 0)
    keys = view.sample.stand_ins[judged] * (len(known) + 1) + short[clusters[judged]] + 1
    cases, case = _distinct(keys, len(view.graph) * (len(known) + 1))
    places, claimed = np.divmod(cases, len(known) + 1)
    opinions = _second_opinions(view.graph, short[view.labels], references, places, claimed - 1)

    rows = view.region[judged]
    suspicion /= 2
    suspicion[rows] = 0.99 * opinions.suspicion[case] + 0.02 * suspicion[rows]
    reason[rows] = opinions.reasons[case]
    rival[rows] = np.append(known, -1)[opinions.rivals][case]
    return Suspects(suspicion.clip(0, 1), *_in_words(reason, view.clusters, rival, names))


def _second_opinions(
    graph: Graph, labels: Rows, references: Sequence[Rows], places: Rows, claimed: Rows
) -> Opinions:
    """Judge the `claimed` labels at `places`, given the repair and the hierarchy's cut."""
    circle = np.column_stack([np.arange(len(graph)), graph.links])[places]
    # The point itself has a third of the say, and its neighbours the rest.
    say = np.column_stack([graph.shared.sum(axis=1) / 2, graph.shared])[places]
    say /= say.sum(axis=1, keepdims=True)
    doubts, rivals = [], []
    for groups in references:
        owners = _owners(labels, groups)
        doubts.append(((owners[circle] != claimed[:, None]) * say).sum(axis=1))
        rivals.append(owners[places])
    chances = memberships(graph.points, labels)
    doubts.append(1 - chances[places, claimed])
    best = chances.argmax(axis=1)
    second = np.where(np.arange(chances.shape[1]) == best[:, None], -1, chances).argmax(axis=1)
    rivals.append(np.where(best[places] == claimed, second[places], best[places]))

    weighted = np.array(doubts) * WEIGHTS[:, None]
    suspicion = weighted.sum(axis=0)
    # Doubt that comes from the neighbours alone names no rival, and the mixture's always does.
    firm = np.array(rivals) != claimed
    loudest = np.where(firm[0], 0, np.where(firm, weighted, -1).argmax(axis=0))
    rival = np.array(rivals)[loudest, np.arange(len(places))]
    reasons = np.array([[BEYOND_GAP, NO_GAP], [LOOSE, LINKED], [FITS, SHAPE]], dtype=np.int8)
    named = (rival >= 0) & (rival != claimed)
    reason = np.where(suspicion < 0.1, FITS, reasons[loudest, named.astype(int)])

    noise = claimed < 0
    home = rivals[0][noise]
    crowding = np.minimum(np.median(graph.spacing) / graph.spacing[places[noise]], 1)
    suspicion[noise] = crowding**2 * np.where(home >= 0, 0.9, 0.6)
    reason[noise] = np.where((home >= 0) & (crowding > 0.3), NEAR_NOISE, STRAY)
    rival[noise] = home
    return Opinions(suspicion, reason.astype(np.int8), np.where(named | noise, rival, -1))


def _owners(labels: Rows, groups: Rows) -> Rows:
    """For each point, the cluster that its group is matched with, one to one, or -1."""
    clustered = labels >= 0
    table = np.zeros((groups.max() + 1, max(labels.max(), 0) + 1))
    np.add.at(table, (groups[clustered], labels[clustered]), 1)
    group, cluster = linear_sum_assignment(table, maximize=True)
    owner = np.full(len(table), -1)
    owner[group] = np.where(table[group, cluster] > 0, cluster, -1)
    return owner[groups]


def _remoteness(points: Floats, labels: Rows) -> Floats:
    """From 0 at the centre of the object's cluster, through 1/2 at its usual radius, towards 1."""
    squares = np.zeros(len(points))
    middle = centres(points, labels)
    for block in chunks(len(points), 2**14):
        offsets = points[block] - middle[labels[block]]
        squares[block] = np.einsum("ij,ij->i", offsets, offsets)
    usual = centres(squares[:, None], labels)[:, 0]
    return np.asarray(squares / (squares + usual[labels] + 1e-18))


def _in_words(
    reason: NDArray[np.int8], own: Rows, rival: Rows, names: Sequence[Name]
) -> tuple[tuple[str, ...], NDArray[np.int32]]:
    """Each different sentence once, and each object's place among them."""
    shape = (len(REASONS), len(names) + 1, len(names) + 1)
    rival = np.where(reason == FITS, -1, rival)
    keys, codes = _distinct(np.ravel_multi_index((reason, own + 1, rival + 1), shape), prod(shape))
    named = ["", *names]
    sentences = tuple(
        REASONS[kind].format(own=named[first], rival=named[second])
        for kind, first, second in np.column_stack(np.unravel_index(keys, shape)).tolist()
    )
    return sentences, codes.astype(np.int32)


def _distinct(keys: Rows, bound: int) -> tuple[Rows, Rows]:
    """The different keys and the place of each key among them, unsorted if a table is cheaper."""
    if bound > 4 * len(keys):
        return np.unique(keys, return_inverse=True)
    present = np.bincount(keys, minlength=bound) > 0
    return np.flatnonzero(present), (present.cumsum() - 1)[keys]
