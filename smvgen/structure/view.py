"""The part of a run that is looked at closely: a sample of all of it, or of one region."""

from dataclasses import dataclass

import numpy as np

from smvgen.arrays import Floats, Rows
from smvgen.geometry.neighbours import Graph
from smvgen.geometry.space import Space
from smvgen.geometry.steps import centres, without_steps
from smvgen.structure.survey import Sample, Survey, draw, sample_of

MOST_CLUSTERS = 200
REGION_CLUSTERS = 100
FEWEST_SAMPLED = 5


@dataclass(frozen=True, eq=False)
class View:
    everything: Floats
    clusters: Rows
    """For all objects: from 0 with none unused, or -1 for noise."""
    region: Rows
    """The objects that `sample` was drawn from."""
    sample: Sample
    labels: Rows
    """The clusters of the sampled points."""
    survey: Survey

    @classmethod
    def of(cls, space: Space, clusters: Rows, clear_gap: float) -> "View":
        whole = sample = sample_of(space)
        region = _region(whole.everything, clusters)
        if len(region) < len(clusters):
            sample = Sample.of(whole.everything[region], draw(len(region)))
        labels = clusters[region[sample.rows]]
        graph = without_steps(sample.graph, labels + 1)
        if graph is whole.graph:
            key = ("structure survey", clear_gap)
            survey = space.shared(key, lambda: Survey.of(graph, clear_gap))
        else:
            survey = Survey.of(graph, clear_gap)
        return cls(whole.everything, clusters, region, sample, labels, survey)

    @property
    def graph(self) -> Graph:
        return self.survey.graph

    @property
    def is_partial(self) -> bool:
        return len(self.region) < len(self.clusters)

    @property
    def weight(self) -> float:
        """How many objects a sampled point stands for."""
        return len(self.region) / len(self.labels)

    def well_sampled(self) -> Rows:
        """The clusters whose shape the sample shows."""
        counts = np.bincount(self.labels + 1)[1:]
        largest = np.argsort(-counts, kind="stable")[:MOST_CLUSTERS]
        return np.sort(largest[counts[largest] >= (FEWEST_SAMPLED if self.weight > 1 else 1)])


def _region(points: Floats, clusters: Rows) -> Rows:
    """All objects or, if a sample would spread too thinly, the clusters around the largest one."""
    sizes = np.bincount(clusters + 1)[1:]
    if np.sort(sizes)[-MOST_CLUSTERS // 2 :].sum() >= sizes.sum() / 2:
        return np.arange(len(clusters))
    middle = centres(points, clusters + 1)[1:]
    distances = np.linalg.norm(middle - middle[sizes.argmax()], axis=1)
    return np.flatnonzero(np.isin(clusters, np.argsort(distances)[:REGION_CLUSTERS]))
