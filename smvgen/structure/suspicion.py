"""How likely each object is to be misassigned: the mean of three second opinions.

They are the natural groups, the neighbour hierarchies cut into as many groups as the run has, and a
Gaussian mixture started from the run's clusters.
"""

import numpy as np
from scipy.optimize import linear_sum_assignment

from smvgen.arrays import NOISE, Floats, Rows
from smvgen.geometry.centres import TREE_DIMENSIONS, nearest
from smvgen.geometry.graph import SMALLEST_GROUP
from smvgen.structure import opinions
from smvgen.structure.evidence import Doubt, Suspicion
from smvgen.structure.judgement import Judgement
from smvgen.structure.mixture import memberships
from smvgen.structure.sampling import Sampler
from smvgen.structure.trust import TOUCHING

SAY = {Doubt.OTHER_GROUP: 0.3, Doubt.OTHER_LINKS: 0.3, Doubt.OTHER_SHAPE: 0.4}
WORTH_A_DOUBT = 0.15
MOST_CLUSTERS = 200
FEWEST_STAND_INS = 800


def suspicion_of(sampler: Sampler, judged: Judgement, codes: Rows) -> Suspicion:
    """`codes` has the run's own code for each of the sampler's clusters."""
    counts = np.bincount(judged.labels + 1, minlength=len(codes) + 1)[1:]
    largest = np.argsort(-counts, kind="stable")[:MOST_CLUSTERS]
    known = np.sort(largest[counts[largest] >= (1 if sampler.is_whole else SMALLEST_GROUP)])
    # The last column stands for noise, and for clusters that the sample does not show.
    column_of = np.full(len(codes) + 1, NOISE)
    column_of[known] = np.arange(len(known))
    views = _second_opinions(judged, column_of[judged.labels], known)

    places, claimed = _stand_ins(sampler, judged), column_of[sampler.clusters]
    doubts = np.array([say * (1 - views[doubt][places, claimed]) for doubt, say in SAY.items()])
    scores = np.where(claimed >= 0, doubts.sum(axis=0), 0)
    loudest = doubts.argmax(axis=0)
    favourites = np.array([views[doubt].argmax(axis=1) for doubt in SAY])
    rivals = favourites[loudest, places]
    reasons = np.array(list(SAY), np.int8)[loudest]

    noise, spacing = sampler.clusters == NOISE, judged.survey.graph.spacing
    scores[noise] = 0.9 * np.minimum(np.median(spacing) / spacing[places[noise]], 1) ** 2
    reasons[noise], rivals[noise] = Doubt.NOISE_IN_CROWD, favourites[0, places[noise]]
    reasons[scores < WORTH_A_DOUBT] = Doubt.NONE
    # The distance from the centre only breaks ties.
    remoteness = sampler.radii / (sampler.radii + np.median(sampler.radii) + 1e-12)
    rival_codes = np.append(codes[known], NOISE)[np.where(rivals == claimed, NOISE, rivals)]
    return Suspicion(0.99 * scores + 0.01 * remoteness, reasons, rival_codes.astype(np.int32))


def _second_opinions(judged: Judgement, labels: Rows, known: Rows) -> dict[Doubt, Floats]:
    """For each opinion (sample, clusters + 1): how far each point belongs in each cluster."""
    survey, k = judged.survey, len(known)
    # Where the run drew a border with any dip in density, it has the benefit of the doubt.
    upheld = np.append(judged.measures.contact[known] < TOUCHING + 0.2, False)[labels]
    groups = np.where(upheld, labels + 1, 0) * len(labels) + survey.groups
    groups = np.unique(groups, return_inverse=True)[1]
    by_links = opinions.by_links(survey, opinions.sizeable_count(judged.labels))
    shapes = np.zeros((len(labels), k + 1))
    shapes[:, : max(labels.max(), 0) + 1] = memberships(survey.graph.points, labels)
    return {
        Doubt.OTHER_GROUP: _votes(judged, labels, k, [groups]),
        Doubt.OTHER_LINKS: _votes(judged, labels, k, by_links),
        Doubt.OTHER_SHAPE: shapes,
    }


def _votes(judged: Judgement, labels: Rows, k: int, partitions: list[Rows]) -> Floats:
    """Each group votes for the cluster that it is matched with, one to one, or for none."""
    votes = np.zeros((len(labels), k + 1))
    for groups in partitions:
        shared = opinions.overlaps(labels, groups, k)
        cluster, group = linear_sum_assignment(shared, maximize=True)
        owner = np.full(shared.shape[1], NOISE)
        owner[group] = np.where(shared[cluster, group] > 0, cluster, NOISE)
        votes[np.arange(len(labels)), owner[groups]] += 1 / len(partitions)
    # A point has a third of the say, and its neighbours the rest.
    links = judged.survey.graph.weights
    return np.asarray((votes + 2 * (links @ votes) / links.sum(axis=1)[:, None]) / 3)


def _stand_ins(sampler: Sampler, judged: Judgement) -> Rows:
    """For every object, a place in the survey at or near its own."""
    rows, points = judged.survey.rows, sampler.coordinates
    places = np.full(len(points), -1)
    places[rows] = np.arange(len(rows))
    if len(unplaced := np.flatnonzero(places < 0)):
        # Without a tree, each candidate costs a pass over the data.
        enough = max(FEWEST_STAND_INS, 4 * SMALLEST_GROUP * len(judged.sizes))
        stride = 1 if points.shape[1] <= TREE_DIMENSIONS else max(len(rows) // enough, 1)
        single = points.astype(np.float32)
        places[unplaced] = stride * nearest(single[unplaced], single[rows[::stride]])
    return places
