"""A sample of one period's clusters, and two such samples in one space."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from smvgen.arrays import Codes, Flags, Floats
from smvgen.errors import InputError
from smvgen.geometry.blocks import dense
from smvgen.geometry.centres import cluster_means
from smvgen.geometry.space import Space
from smvgen.profiles.clusterwise import from_each_cluster
from smvgen.tables import Preparation
from smvgen.traces import Trace
from smvgen.tracking.pool import Pool

SAMPLE = 2_000
LEAST_IN_A_CLUSTER = 40


@dataclass(frozen=True, eq=False)
class Snapshot:
    values: Any
    """(sample, features), before any scaling."""
    codes: Codes
    """From 0, with every cluster present."""
    sizes: Floats
    means: Floats
    """(clusters, features), over all objects."""
    features: tuple[str, ...]
    """Empty if they have no names."""
    optional: Flags
    """A period without this feature has 0 there, as for a category that it never saw."""
    offsets: Floats
    divisors: Floats
    """Zero if the period was not scaled."""
    logarithm: bool
    metric: str


def snapshot_of(trace: Trace, codes: Codes) -> Snapshot | None:
    """None if the features would mean nothing in another period. `codes` has no empty cluster."""
    source, space, preparation = trace.source, trace.space, trace.source.preparation
    piped = source.pipeline_input is not None
    if not piped and (space.metric == "precomputed" or (trace.origin.steps and not source.columns)):
        return None
    if preparation is None and not trace.origin.steps:
        raise InputError(f"The run's scaling is not known. {source.lacks}")
    preparation = preparation or Preparation()
    values = _unscaled(source.pipeline_input if piped else space.points, preparation)
    features = [name for column in preparation.inputs for name in column.features]
    optional = np.full(values.shape[1], sparse.issparse(values))
    optional[[place for places in preparation.encoded for place in places]] = True
    offsets, divisors = np.zeros((2, values.shape[1]))
    if piped and any(step.endswith(("Scaler", "Transformer")) for step in trace.origin.steps):
        offsets, divisors = values.mean(axis=0), np.where(optional, 1, values.std(axis=0))
    elif preparation.offsets:
        offsets, divisors = np.array([preparation.offsets, preparation.divisors])
    sizes = np.bincount(codes[codes >= 0])
    rows = from_each_cluster(codes, max(SAMPLE // max(len(sizes), 1), LEAST_IN_A_CLUSTER))
    # A function is not stored, and after a Pipeline the metric is of other features.
    portable = not space.distance.is_function and (not piped or space.has_coordinates)
    return Snapshot(
        values=values[rows],
        codes=codes[rows],
        sizes=sizes.astype(np.float64),
        means=cluster_means(values, codes, len(sizes)),
        features=tuple(features) if piped or preparation.inputs else source.columns,
        optional=optional,
        offsets=offsets,
        divisors=divisors,
        logarithm=preparation.logarithm,
        metric=space.distance.as_json() if portable else "euclidean",
    )


def _unscaled(points: Any, preparation: Preparation) -> Any:
    if not preparation.offsets:
        return points if sparse.issparse(points) else np.asarray(points, np.float64)
    values = points * np.array(preparation.divisors)
    values += preparation.offsets
    return np.copysign(np.expm1(np.abs(values)), values) if preparation.logarithm else values


def in_one_space(before: Snapshot, after: Snapshot) -> Pool:
    """With the later period's metric, and for each feature the wider of the two scales."""
    features, selectors = _shared_features(before, after)
    pair = list(zip((before, after), selectors, strict=True))
    blocks = [snapshot.values @ selector for snapshot, selector in pair]
    metric = after.metric
    if all(map(sparse.issparse, blocks)):
        points = sparse.csr_array(sparse.vstack(blocks))
    else:
        points = np.vstack([dense(block) for block in blocks])
        points = _without_stamps(points, len(before.codes))
        scaled = after if after.divisors.any() or not before.divisors.any() else before
        if scaled.logarithm:
            points = np.copysign(np.log1p(np.abs(points)), points)
        alike = [(x, selector) for x, selector in pair if x.logarithm == scaled.logarithm]
        divisors = np.max([x.divisors @ selector for x, selector in alike], axis=0)
        points -= scaled.offsets @ selectors[scaled is after]
        points /= np.where(divisors > 0, divisors, 1)
    # A metric's own options, such as Gower's ranges, are for the features that it was given.
    if "[" in metric and not (tuple(features) == after.features or not after.features):
        metric = metric.partition("(")[0]
    return Pool(
        Space.of(points, metric),
        np.concatenate([before.codes, after.codes + len(before.sizes)]),
        np.concatenate([before.sizes, after.sizes]),
        len(before.sizes),
        features,
        np.vstack([snapshot.means @ selector for snapshot, selector in pair]),
    )


def _shared_features(before: Snapshot, after: Snapshot) -> tuple[list[str], list[Any]]:
    """Their names, and for each snapshot the matrix that picks them out of its own."""
    widths = [snapshot.values.shape[1] for snapshot in (before, after)]
    names = [before.features, after.features]
    by_place = tuple(f"column {place + 1}" for place in range(widths[1]))
    if any(each in ((), by_place) for each in names) and widths[0] == widths[1]:
        names = [max(names, key=lambda each: each not in ((), by_place)) or by_place] * 2
    both = set(names[0]) & set(names[1])
    if not both:
        raise InputError("It has no column in common with the period before.")
    kept = {
        name: None
        for own, snapshot in ((names[1], after), (names[0], before))
        for name, optional in zip(own, snapshot.optional, strict=True)
        if optional or name in both
    }
    places = {name: place for place, name in enumerate(kept)}
    selectors = []
    for own in names:
        ends = np.array([(at, places[name]) for at, name in enumerate(own) if name in places]).T
        selectors.append(sparse.csr_array((np.ones(ends.shape[1]), ends), (len(own), len(kept))))
    return list(kept), selectors


def _without_stamps(points: Floats, n_before: int) -> Floats:
    """A column with one value a period, such as the year, tells no clusters apart."""
    stamps = (np.ptp(points[:n_before], axis=0) == 0) & (np.ptp(points[n_before:], axis=0) == 0)
    if not stamps.all():
        points[:, stamps] = points[-1, stamps]
    return points
