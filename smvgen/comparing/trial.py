"""One run of a sweep, wherever it is executed."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from smvgen.arrays import NOISE, Codes
from smvgen.comparing.data import Data, view_of
from smvgen.comparing.divisions import Partition
from smvgen.comparing.plans import Plan
from smvgen.comparing.runs import Candidate, Group, Judgement, RankedRun
from smvgen.recorders import record, register_recorder
from smvgen.traces import Trace

Judge = Callable[[Candidate, Trace], Judgement]


class Success(NamedTuple):
    run: RankedRun
    partition: Partition
    view: tuple[str, str]
    """The digest and the metric of the data as this run saw it."""


def run_trial(plan: Plan, common: tuple[Data, Judge]) -> Success:
    data, judge = common
    for kind, recorder in data.recorders.items():
        register_recorder(kind)(recorder)
    trace = trace_of(plan, data)
    run, clusters = judge(plan.candidate, trace)
    return Success(run, _partition(trace.history.final, clusters), view_of(trace))


def trace_of(plan: Plan, data: Data) -> Trace:
    if plan.labels is not None:
        return data.sharing(data.trace_of(plan.labels))
    if plan.candidate.options:  # one of the catalogue, which has the metric among its settings
        trace = record(plan.estimator, data.table, space=data.space)
    else:
        trace = record(plan.estimator, data.given, metric=data.metric, space=data.space)
    origin = replace(trace.origin, notes=(*plan.notes, *trace.origin.notes))
    return data.sharing(replace(trace, origin=origin))


def _partition(codes: Codes, clusters: Sequence[Group]) -> Partition:
    shifted = np.maximum(codes, NOISE) - NOISE
    sizes = np.bincount(shifted)
    noise = [Group(None, int(sizes[0]), np.nan)] if sizes[0] else []
    places = (np.cumsum(sizes > 0) - 1).astype(np.min_scalar_type(len(sizes)))
    return Partition((*noise, *clusters), places[shifted])
