"""Has the planned runs checked, and ranks them."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from joblib import cpu_count

from smvgen import dispatch, progress
from smvgen.comparing.data import Data
from smvgen.comparing.divisions import Partition, levels
from smvgen.comparing.plans import GIVEN, Plan
from smvgen.comparing.runs import FailedRun, Level, RankedRun
from smvgen.comparing.trial import Judge, Success, run_trial
from smvgen.errors import SmvgenError

# Objects x runs. Below it, starting processes and repeating the shared work in each saves no time.
_WORTH_PROCESSES = 500_000
# Each holds the data and the shared work, so more of them must be asked for.
_MOST_PROCESSES = 8
# The labels of a longer series are not kept, so memory does not grow with runs x objects.
LONGEST_SERIES = 40
_MIXED_VIEWS = (
    "The runs saw the data through different steps or metrics. Each trust says how well a run's "
    "clusters fit the data as that run saw it."
)


class Sweep(NamedTuple):
    winner: Plan
    runs: tuple[RankedRun, ...]
    failures: tuple[FailedRun, ...]
    divisions: tuple[Level, ...]
    notes: tuple[str, ...]


def sweep(plans: Sequence[Plan], data: Data, judge: Judge, n_jobs: int | None) -> Sweep:
    runs: dict[int, RankedRun] = {}
    errors: dict[int, SmvgenError] = {}
    partitions: dict[int, Partition] = {}
    views, in_series = set(), _in_series(plans)
    progress.tell(f"Checked 0 of {len(plans):,} runs")
    for number, outcome in _outcomes(plans, data, judge, n_jobs):
        if isinstance(outcome, SmvgenError):
            errors[number] = outcome
        else:
            runs[number] = outcome.run
            views.add(outcome.view)
            if number in in_series:
                partitions[number] = outcome.partition
        progress.tell(f"Checked {len(runs) + len(errors):,} of {len(plans):,} runs")
    if not runs:
        raise type(errors[0])(f"Every run failed. {plans[0].candidate.title}: {errors[0]}")
    order = sorted(runs, key=lambda n: (-runs[n].trust, not runs[n].is_usable, n))
    return Sweep(
        plans[order[0]],
        tuple(runs[number] for number in order),
        tuple(FailedRun(**vars(plans[n].candidate), error=str(errors[n])) for n in sorted(errors)),
        _divisions(runs, partitions, runs[order[0]].algorithm),
        (_MIXED_VIEWS,) * (len(views) > 1),
    )


def _outcomes(
    plans: Sequence[Plan], data: Data, judge: Judge, n_jobs: int | None
) -> Iterator[tuple[int, Success | SmvgenError]]:
    runnable = {}
    for number, plan in enumerate(plans):
        if isinstance(plan.estimator, SmvgenError):
            yield number, plan.estimator
        else:
            runnable[number] = plan
    if n_jobs is None and not dispatch.is_configured():
        n_jobs = _default_jobs(data.table or data.given, len(plans))
    yield from dispatch.outcomes(run_trial, runnable, (data, judge), n_jobs)


def _default_jobs(X: Any, runs: int) -> int:
    objects, features = (*getattr(X, "shape", ()), 1, 1)[:2]
    work = objects * runs * math.sqrt(max(1, features / 16))
    return min(runs, cpu_count(), _MOST_PROCESSES) if work >= _WORTH_PROCESSES else 1


def _in_series(plans: Sequence[Plan]) -> set[int]:
    """An algorithm's runs with its first seed make a series."""
    first_seeds = {plan.candidate.algorithm: plan.candidate.seed for plan in reversed(plans)}
    members = {
        number: plan.candidate.algorithm
        for number, plan in enumerate(plans)
        if plan.candidate.seed == first_seeds[plan.candidate.algorithm]
    }
    lengths = Counter(members.values())
    return {number for number, algorithm in members.items() if lengths[algorithm] <= LONGEST_SERIES}


def _divisions(
    runs: dict[int, RankedRun], partitions: dict[int, Partition], best: str
) -> tuple[Level, ...]:
    """Given partitions keep their order, and an algorithm's runs go from coarse to fine."""
    series = sorted(number for number in partitions if runs[number].algorithm == GIVEN)
    if len(series) < 2:
        own = (number for number in partitions if runs[number].algorithm == best)
        series = sorted(own, key=lambda number: (runs[number].clusters, number))
    if len(series) < 2:
        return ()
    return levels([runs[n].title for n in series], [partitions[n] for n in series])
