"""Other values of the estimator's own k or eps, tried before any is advised."""

from collections.abc import Iterator
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from smvgen.errors import SmvgenError
from smvgen.recorders.inspection import count_parameter, parameters_of
from smvgen.repairing.search import LEAST_GAIN, price_of, worth
from smvgen.stability.design import Subsample
from smvgen.stability.refitting import Refit
from smvgen.structure.judgement import Judgement, judge
from smvgen.structure.sampling import Sampler
from smvgen.traces import Trace
from smvgen.traces.clusters import compacted

EPS_FACTORS = (0.5, 0.7, 1.4, 2)


class Trial(NamedTuple):
    parameter: str
    """k or eps."""
    value: float
    trust: float
    objects: int
    """How many it was made on."""


def better_setting(trace: Trace, sampler: Sampler, judged: Judgement, k: int) -> Trial | None:
    """A valid run with more trust, if `k` clusters, or another eps, give one.

    It must also beat the run's own setting on the same objects, so advice cannot go in a circle.
    """
    refit, sample = Refit.of(trace), _sample(trace, sampler, judged)
    # A sample that is too thin says nothing of a density.
    if refit is None or sample.share < min(refit.least_share, 1):
        return None

    def outcome(**changes: Any) -> Judgement:
        labels = compacted(refit.labels(sample, **changes))[0]
        if sampler.is_whole:
            return judge(trace.space, labels, trace.sample_weight)
        return Judgement.of_sample(judged.survey, labels)

    best, bar = None, worth(judged.trust)
    try:
        for parameter, name, value in _settings(parameters_of(refit.plan), k):
            found = outcome(**{name: value})
            before = sampler.clusters[found.survey.rows]
            merit = worth(found.trust) - price_of(found.survey, before, found.labels) - LEAST_GAIN
            if found.is_valid and merit > bar:
                best, bar = Trial(parameter, value, found.trust, len(sample.rows)), merit
        is_ahead = best and (sampler.is_whole or best.trust > outcome().trust)
    except SmvgenError:  # a setting that the estimator refuses is no advice
        return None
    return best if is_ahead else None


def _sample(trace: Trace, sampler: Sampler, judged: Judgement) -> Subsample:
    """All of small data in its own order, so that the trial is the very run that is advised."""
    rows = np.arange(len(trace.space)) if sampler.is_whole else judged.survey.rows
    share = 1 if sampler.is_whole else len(rows) / sampler.population.sizes.sum()
    weighted = sampler.is_whole and trace.sample_weight is not None
    weights = np.asarray(trace.sample_weight) if weighted else np.ones(len(rows))
    clusters = sampler.clusters[rows].astype(np.int32)
    return Subsample(rows, clusters, weights, len(judged.sizes), share, trace.origin.seed or 0)


def _settings(own: dict[str, Any], k: int) -> Iterator[tuple[str, str, float]]:
    """What users call the parameter, what the estimator calls it, and a value."""
    if name := count_parameter(own):
        yield from [("k", name, k)] * (k != own[name])
    elif isinstance(own.get("eps"), Real) and "min_samples" in own:
        yield from (("eps", "eps", float(f"{own['eps'] * f:.2g}")) for f in EPS_FACTORS)
