"""Plans the runs, has them checked, and ranks them as they come in."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np
from joblib import cpu_count

from smvgen import dispatch, limits, progress
from smvgen.api.comparing import trial
from smvgen.api.comparing.comparison import Comparison
from smvgen.api.comparing.plans import (
    Plan,
    as_failure,
    checked_algorithms,
    checked_numbers,
    plan_runs,
)
from smvgen.diagnosis.findings import Verdict
from smvgen.engines.choice import EngineChoice, choose_engine
from smvgen.engines.protocol import DEFAULT_TIMEOUT, require_timeout
from smvgen.errors import InputError, SmvgenError
from smvgen.geometry.space import Space
from smvgen.indices import external_indices
from smvgen.recorders.inspection import is_pipeline
from smvgen.reports.ranking import FailedRun, RankedRun
from smvgen.tables import Source, Table, as_table
from smvgen.traces.spelling import encode

# Objects x runs. Below it, starting processes and repeating the shared work in each saves no time.
_WORTH_PROCESSES = 500_000
# Each holds the data and the shared work, so more of them must be asked for.
_MOST_PROCESSES = 8


def compare(
    X: Any,
    algorithms: Any = ("kmeans", "dbscan", "birch"),
    k: int | Iterable[int] | None = range(2, 11),
    seeds: int | Iterable[int] | None = (0,),
    *,
    truth: Any = None,
    n_jobs: int | None = None,
    engine: EngineChoice = "auto",
    timeout: float = DEFAULT_TIMEOUT,
) -> Comparison:
    """Run each algorithm with each k and seed that applies to it, check the runs and rank them.

    algorithms: names, as for `smvgen verify -a`, or estimators of your own.
    k, seeds: they replace an estimator's own values; None keeps those.
    truth: known classes. They add indices, and have no say in the ranking.
    n_jobs: as in joblib. By default a small sweep runs here, and a large one in processes.
    timeout: the seconds that the engine may take for each run.
    """
    chosen = checked_algorithms(algorithms)
    ks = checked_numbers(k, "k", 1, limits.CLUSTERS)
    starts = checked_numbers(seeds, "seeds", 0, 2**32 - 1)
    if n_jobs is not None and not (isinstance(n_jobs, Integral) and n_jobs):
        raise InputError(f"The number of jobs must be above 0, or -1 for every core, not {n_jobs}.")
    require_timeout(timeout)
    choose_engine(engine)  # sets it up once, before any worker needs it
    table = _checked_table(X, chosen)
    setting = trial.Setting(
        table and replace(table, source=Source(columns=table.source.columns), truth=None),
        X if any(map(is_pipeline, chosen)) else None,
        _checked_truth(X.truth if truth is None and isinstance(X, Table) else truth, table),
        engine,
        timeout,
        trial.registered_recorders(chosen),
    )
    plans = plan_runs(chosen, table and table.features, ks, starts)
    if n_jobs is None and not dispatch.is_configured():
        n_jobs = _default_jobs(table or X, len(plans))
    try:
        comparison = _ranked(plans, _outcomes(plans, setting, n_jobs))
    finally:
        trial.shared_spaces.cache_clear()
    return replace(comparison, data_name=table.source.name if table else "")


def _checked_table(X: Any, algorithms: Sequence[Any]) -> Table | None:
    """None if there are only Pipelines, which may mend what smvgen would refuse."""
    if all(map(is_pipeline, algorithms)):
        return None
    table = as_table(X)
    points = Space.of(table.features).points
    return table if isinstance(table.features, np.ndarray) else replace(table, features=points)


def _checked_truth(truth: Any, table: Table | None) -> Any:
    if truth is None:
        return None
    classes, _ = encode(truth, "The true classes")
    if table:
        external_indices(classes, np.zeros(len(table), np.int32))  # refuses another length
    return classes


def _default_jobs(X: Any, runs: int) -> int:
    objects, features = (*getattr(X, "shape", ()), 1, 1)[:2]
    work = objects * runs * math.sqrt(max(1, features / 16))
    return min(runs, cpu_count(), _MOST_PROCESSES) if work >= _WORTH_PROCESSES else 1


def _outcomes(
    plans: Sequence[Plan], setting: trial.Setting, n_jobs: int | None
) -> Iterator[tuple[int, trial.Success | Exception]]:
    runnable = {}
    for number, plan in enumerate(plans):
        if isinstance(plan.estimator, Exception):
            yield number, plan.estimator
        else:
            runnable[number] = plan
    yield from dispatch.outcomes(trial.run_trial, runnable, setting, n_jobs)


def _ranked(
    plans: Sequence[Plan], outcomes: Iterable[tuple[int, trial.Success | Exception]]
) -> Comparison:
    """Only the best run's labels are kept, so memory does not grow with runs x objects."""
    runs: dict[int, RankedRun] = {}
    errors: dict[int, SmvgenError] = {}
    spaces, best, labels = set(), 0, None

    def place(number: int) -> tuple[float, bool, int]:
        run = runs[number]
        return -run.score, run.structure is not Verdict.VALID, number

    progress.tell(f"Checked 0 of {len(plans):,} runs")
    for number, outcome in outcomes:
        if isinstance(outcome, Exception):
            errors[number] = as_failure(outcome)
        else:
            runs[number] = outcome.run
            spaces.add(outcome.space)
            if labels is None or place(number) < place(best):
                best, labels = number, outcome.labels
        progress.tell(f"Checked {len(runs) + len(errors):,} of {len(plans):,} runs")
    if labels is None:
        raise type(errors[0])(f"Every run failed. {plans[0].candidate.title}: {errors[0]}")
    mixed = (
        "The runs saw the data through different steps or metrics, and each score says how well "
        "a run's clusters fit the data as that run saw it."
    )
    return Comparison(
        tuple(runs[number] for number in sorted(runs, key=place)),
        tuple(FailedRun(**vars(plans[n].candidate), error=str(errors[n])) for n in sorted(errors)),
        labels,
        plans[best].estimator,
        notes=(mixed,) * (len(spaces) > 1),
    )
