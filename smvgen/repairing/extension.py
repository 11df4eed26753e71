"""Carries new labels from the sample to all objects."""

import numpy as np

from smvgen.arrays import NOISE, Rows
from smvgen.geometry.centres import nearest
from smvgen.geometry.hierarchy import members
from smvgen.geometry.survey import Survey
from smvgen.repairing.proposals import LONE
from smvgen.structure.sampling import Sampler


def extended(sampler: Sampler, survey: Survey, proposed: Rows, closed: Rows) -> Rows:
    """An object goes where the nearest sampled member of its own cluster went.

    So a cluster that stays whole in the sample stays whole. Noise joins no `closed` cluster.
    """
    labels = sampler.clusters.copy()
    unsampled = np.ones(len(labels), bool)
    unsampled[survey.rows] = False
    if unsampled.any():
        noise, *clusters = members(sampler.clusters + 1)
        seen = members(sampler.clusters[survey.rows] + 1)[1:]
        for rows, places in zip(clusters, seen, strict=False):
            if len(places):
                labels[rows] = _as_the_nearest(sampler, rows, survey.rows[places], proposed[places])
        labels[noise] = _settled(sampler, survey, noise, proposed, closed)
    labels[survey.rows] = proposed
    return labels


def _as_the_nearest(sampler: Sampler, rows: Rows, known: Rows, labels: Rows) -> Rows:
    if (labels == labels[0]).all():
        return labels[:1]
    points = sampler.coordinates
    return labels[nearest(points[rows].astype(np.float32), points[known].astype(np.float32))]


def _settled(sampler: Sampler, survey: Survey, noise: Rows, proposed: Rows, closed: Rows) -> Rows:
    """The sample may hold too little noise to follow, so any sampled neighbour will do."""
    if not len(noise):
        return noise
    points = sampler.coordinates
    places = nearest(points[noise].astype(np.float32), points[survey.rows].astype(np.float32))
    distances = np.linalg.norm(points[noise] - points[survey.rows[places]], axis=1)
    # In the same coordinates: the graph's own lengths may be in the metric's units.
    sampled = points[survey.rows]
    spacings = np.linalg.norm(
        sampled - sampled[survey.graph.near[:, survey.graph.linked // 2]], axis=1
    )
    # Its nearest neighbour is about half as far as the spacing that LONE speaks of.
    within_reach = distances < LONE / 2 * np.median(spacings)
    return np.where(within_reach & ~np.isin(proposed[places], closed), proposed[places], NOISE)
