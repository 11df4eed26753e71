"""Refits on subsamples, until each cluster's mean is known well enough."""

import warnings
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from smvgen import dispatch, progress
from smvgen.arrays import Floats
from smvgen.errors import InputError, SmvgenError
from smvgen.geometry.population import Population
from smvgen.stability import standin
from smvgen.stability.design import HALF, Design
from smvgen.stability.refitting import Refit
from smvgen.stability.resamples import STABLE, Resamples, column_means
from smvgen.stability.standin import StandIn
from smvgen.traces import Trace
from smvgen.traces.clusters import final_clusters
from smvgen.traces.history import Name

ROUND = 20
STANDARD_ERROR = 0.02


class _Work(NamedTuple):
    method: Refit | StandIn
    design: Design
    seed: int


class _CannotRefit(InputError):
    """Most of the refits failed."""


def refit_on_samples(trace: Trace, seed: int, n_jobs: int | None, most: int | None) -> Resamples:
    dispatch.require_jobs(n_jobs)
    names, clusters = final_clusters(trace.history)
    if not names:
        return Resamples((), np.empty((0, 0)))

    def design_for(merge: bool, least_share: float) -> Design:
        population = Population.of(trace.space, clusters, trace.sample_weight, merge)
        design = Design.of(population, least_share, trace.space.points.shape[1])
        return design.at_most(most) if most else design

    reason = "The algorithm behind the labels cannot be run again."
    if refit := Refit.of(trace):
        work = _Work(refit, design_for(refit.takes_weights, refit.least_share), seed)
        try:
            found = _measured(names, work, n_jobs)
            return replace(found, notes=refit.notes + found.notes)
        except _CannotRefit as error:
            reason = f"{trace.origin.algorithm} could not be refitted ({str(error).rstrip('.')})."
    design = design_for(merge=True, least_share=0)
    if design.share < HALF:  # its two methods cost as much as many refits
        design = design.at_most(ROUND // 2)
    found = _measured(names, _Work(StandIn.of(trace.space, design), design, seed), n_jobs)
    return replace(found, stand_in=f"{reason} {standin.DESCRIPTION}")


def _measured(names: tuple[Name, ...], work: _Work, n_jobs: int | None) -> Resamples:
    most = work.design.most_resamples
    matches: dict[int, Floats] = {}
    errors: dict[int, SmvgenError] = {}
    for first in range(0, most, ROUND):
        numbers = {number: number for number in range(first, min(first + ROUND, most))}
        # Refits in threads would otherwise leave each other's warning filters behind.
        with warnings.catch_warnings():
            for number, outcome in dispatch.outcomes(_matches, numbers, work, n_jobs):
                if isinstance(outcome, SmvgenError):
                    errors[number] = outcome
                else:
                    matches[number] = outcome
                progress.tell(f"Refitted on {len(matches):,} subsamples")
        if len(errors) > len(matches):
            raise _CannotRefit(str(errors[min(errors)]))
        jaccard = _of_best_method(np.array([matches[number] for number in sorted(matches)]))
        if _is_settled(jaccard):
            break
    notes = []
    if errors:
        tried = len(errors) + len(matches)
        notes = [f"{len(errors)} of {tried} refits failed and are left out: {errors[min(errors)]}"]
    return Resamples(names, jaccard, share=work.design.share, notes=tuple(notes))


def _matches(number: int, work: _Work) -> Floats:
    # The run itself has given the estimator's warnings, and those about a sample would mislead.
    with warnings.catch_warnings(action="ignore"):
        return work.method.matches(work.design.draw(work.seed, number))


def _of_best_method(matches: Floats) -> Floats:
    """(resamples, methods, clusters) -> (resamples, clusters), with one method for each cluster."""
    best = np.nansum(matches, axis=0).argmax(axis=0)
    return matches[:, best, np.arange(len(best))]


def _is_settled(jaccard: Floats) -> bool:
    """Whether each mean is precise, or else clearly short of stable."""
    means = column_means(jaccard)
    draws = np.count_nonzero(~np.isnan(jaccard), axis=0)
    errors = np.sqrt(column_means((jaccard - means) ** 2) / np.maximum(draws - 1, 1))
    return not ((errors > STANDARD_ERROR) & (means + 2 * errors > STABLE)).any()
