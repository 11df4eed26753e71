"""Algorithms x k x seeds, and partitions made elsewhere -> the runs to check."""

import shlex
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from scipy import sparse
from sklearn.base import clone

from smvgen import limits, progress
from smvgen.comparing.commands import labels_options
from smvgen.comparing.data import Data
from smvgen.comparing.requests import Choices, is_partitions
from smvgen.comparing.runs import Candidate
from smvgen.comparing.settings import Settings, swept_settings
from smvgen.dispatch import as_failure
from smvgen.errors import InputError
from smvgen.quoting import shown
from smvgen.recorders import build_estimator, takes_k
from smvgen.recorders.inspection import count_parameter, last_step, parameters_of
from smvgen.recorders.seeds import seeds_of

GIVEN = "labels"
"""The `algorithm` of a partition made elsewhere."""


@dataclass(frozen=True, eq=False)
class Plan:
    candidate: Candidate
    estimator: Any = None
    """Unfitted, or the exception that says why there is none."""
    labels: Any = None
    """In its place, those made elsewhere."""
    notes: tuple[str, ...] = ()
    """How its defaults were chosen."""


def plan_runs(algorithms: Sequence[Any], data: Data, ks: Choices, seeds: Choices) -> list[Plan]:
    limits.require_within(len(ks) * len(seeds), limits.COMPARED_RUNS, "runs of an algorithm")
    plans: list[Plan] = []
    uses: Counter[str] = Counter()
    for algorithm in algorithms:
        if is_partitions(algorithm):
            unseeded = _given(algorithm, data)
        elif isinstance(algorithm, str):
            unseeded = _named(algorithm, data, ks)
        else:
            name = type(last_step(algorithm)).__name__
            uses[name] += 1
            unseeded = _own(algorithm, name + f" #{uses[name]}" * (uses[name] > 1), ks)
        plans += [plan for each in unseeded for plan in _seeded(each, seeds)]
        limits.require_within(len(plans), limits.COMPARED_RUNS, "runs")
    return plans


def _given(partitions: Any, data: Data) -> Iterator[Plan]:
    assert data.table is not None
    for name, labels in partitions.items():
        try:
            data.trace_of(labels)  # labels that do not fit are an error, and no failed run
        except InputError as error:
            raise type(error)(f"Partition {shown(str(name))}: {error}") from None
        is_column = data.table.aside.get(name) is labels
        options = shlex.join(labels_options(data.table, name)) if is_column else None
        yield Plan(Candidate(str(name), GIVEN, None, None, options), labels=labels)


def _named(name: str, data: Data, ks: Choices) -> Iterator[Plan]:
    progress.tell(f"Choosing the settings of {name}")
    assert data.space is not None
    shared: Settings = {} if data.metric is None else {"metric": data.metric}
    for k in ks if takes_k(name) else [None]:
        candidate = Candidate(
            name + (f" k={k}" if k else ""), name, k, None, f"-a {name}" + (f" -k {k}" if k else "")
        )
        yield (plan := _built(candidate, data, shared))
        # A neighbour graph depends on the data alone, so it is built and held once.
        shared |= {key: v for key, v in parameters_of(plan.estimator).items() if sparse.issparse(v)}
    for settings in swept_settings(name, data.space):
        written = [f"{key}={value}" for key, value in settings.items()]
        options = " --set ".join([f"-a {name}", *written])
        candidate = Candidate(f"{name} {written[0]}", name, None, None, options)
        yield _built(candidate, data, shared | settings)


def _built(candidate: Candidate, data: Data, settings: Settings) -> Plan:
    built = _attempt(
        partial(build_estimator, candidate.algorithm, data.space, candidate.k, 0, settings)
    )
    estimator, notes = (built, ()) if isinstance(built, Exception) else built
    return Plan(candidate, estimator, notes=notes)


def _own(estimator: Any, name: str, ks: Choices) -> Iterator[Plan]:
    known = parameters_of(last_step(estimator))
    count = count_parameter(known)
    for k in [k or int(known[count]) for k in ks] if count else [None]:
        copy = _attempt(partial(_changed, estimator, {count: k} if count and k else {}))
        yield Plan(Candidate(name + (f" k={k}" if k else ""), name, k, None, None), copy)


def _seeded(plan: Plan, seeds: Choices) -> Iterator[Plan]:
    names, candidate = seeds_of(last_step(plan.estimator)), plan.candidate
    for seed in seeds if names else [None]:
        if seed is None:
            yield plan
            continue
        title = candidate.title + f" seed={seed}" * (len(seeds) > 1)
        options = candidate.options and f"{candidate.options} --seed {seed}"
        seeded = _attempt(partial(_changed, plan.estimator, dict.fromkeys(names, seed)))
        yield Plan(
            replace(candidate, title=title, seed=seed, options=options), seeded, notes=plan.notes
        )


def _changed(estimator: Any, parameters: dict[str, Any]) -> Any:
    copy = clone(estimator, safe=False)
    if parameters:
        last_step(copy).set_params(**parameters)
    return copy


def _attempt(build: Callable[[], Any]) -> Any:
    try:
        return build()
    except Exception as error:  # it is that run's failure, and the others go on
        return as_failure(error)
