"""Algorithms x k x seeds -> the estimators to run."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from numbers import Integral
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import clone
from sklearn.neighbors import NearestNeighbors

from smvgen import limits, progress
from smvgen.errors import EngineError, InputError, LimitError, SmvgenError
from smvgen.recorders import build_estimator, takes_k
from smvgen.recorders.defaults import NEIGHBOURS_HELD, SAMPLE
from smvgen.recorders.inspection import last_step, parameters_of, require_clusterer
from smvgen.recorders.registry import is_registered
from smvgen.recorders.seeds import seeds_of
from smvgen.reports.ranking import Candidate

_NEIGHBOURS = 5
Choices = Sequence[int | None]


@dataclass(frozen=True, eq=False)
class Plan:
    candidate: Candidate
    estimator: Any
    """Unfitted, or the exception that says why there is none."""


def checked_algorithms(algorithms: Any) -> list[Any]:
    several = isinstance(algorithms, Iterable) and not isinstance(algorithms, str)
    given = list(algorithms) if several else [algorithms]
    if not given:
        raise InputError("There is nothing to compare: name at least one algorithm.")
    for algorithm in given:
        if isinstance(algorithm, str):
            takes_k(algorithm)  # refuses an unknown name
        elif not is_registered(last_step(algorithm)):
            require_clusterer(last_step(algorithm))
    return [a for i, a in enumerate(given) if not isinstance(a, str) or a not in given[:i]]


def checked_numbers(given: Any, name: str, lowest: int, highest: int) -> Choices:
    """None leaves the choice to each algorithm."""
    if given is None:
        return [None]
    numbers = (
        list(islice(given, limits.COMPARED_RUNS + 1)) if isinstance(given, Iterable) else [given]
    )
    if len(numbers) > limits.COMPARED_RUNS:
        raise LimitError(f"{name} has more than the limit of {limits.COMPARED_RUNS:,} values.")
    if not numbers or not all(
        isinstance(n, Integral) and lowest <= int(n) <= highest for n in numbers
    ):
        raise InputError(
            f"{name} must be one or more whole numbers from {lowest} to {highest:,}, "
            f"not {' '.join(repr(given).split()):.60}."
        )
    return list(dict.fromkeys(map(int, numbers)))


def plan_runs(algorithms: Sequence[Any], features: Any, ks: Choices, seeds: Choices) -> list[Plan]:
    limits.require_within(len(ks) * len(seeds), limits.COMPARED_RUNS, "runs of an algorithm")
    plans: list[Plan] = []
    uses: Counter[str] = Counter()
    for algorithm in algorithms:
        if isinstance(algorithm, str):
            unseeded = _named(algorithm, features, ks)
        else:
            name = type(last_step(algorithm)).__name__
            uses[name] += 1
            unseeded = _own(algorithm, name + f" #{uses[name]}" * (uses[name] > 1), ks)
        plans += [plan for each in unseeded for plan in _seeded(each, seeds)]
        limits.require_within(len(plans), limits.COMPARED_RUNS, "runs")
    return plans


def as_failure(error: BaseException) -> SmvgenError:
    """One line that any process can unpickle, with no traceback to keep the run's arrays alive."""
    kind = "" if isinstance(error, SmvgenError) else f"{type(error).__name__}: "
    message = " ".join(f"{kind}{error}".split())[:500]
    return EngineError(message) if isinstance(error, EngineError) else InputError(message)


def _named(name: str, features: Any, ks: Choices) -> Iterator[Plan]:
    progress.tell(f"Choosing the settings of {name}")
    graphs: dict[str, Any] = {}
    for k in ks if takes_k(name) else [None]:
        options = f"-a {name}" + (f" -k {k}" if k else "")
        estimator = _attempt(partial(_built, name, features, k, graphs))
        # A neighbour graph depends on the data alone, so it is built and held once.
        graphs |= {key: v for key, v in parameters_of(estimator).items() if sparse.issparse(v)}
        yield Plan(Candidate(name + (f" k={k}" if k else ""), name, k, None, options), estimator)
    if name == "dbscan":
        for eps in _radii(features):
            options = f"-a {name} --set eps={eps} --set min_samples={_NEIGHBOURS}"
            other = _built(name, features, None, {"eps": eps, "min_samples": _NEIGHBOURS})
            yield Plan(Candidate(f"{name} eps={eps:g}", name, None, None, options), other)


def _built(name: str, features: Any, k: int | None, settings: dict[str, Any]) -> Any:
    return build_estimator(name, features, k, 0, settings)[0]


def _radii(features: Any) -> list[float]:
    """Those within which 80%, 95% and, with room to spare, all objects have five neighbours."""
    n = features.shape[0]
    if n < _NEIGHBOURS:
        return []
    queries = features[np.random.default_rng(0).choice(n, min(n, SAMPLE), replace=False)]
    index = NearestNeighbors(n_neighbors=_NEIGHBOURS).fit(features)
    reaches = index.kneighbors(queries)[0][:, -1]
    wanted = [*np.quantile(reaches, [0.8, 0.95]), 1.2 * reaches.max()]
    radii = sorted({float(f"{radius:.3g}") for radius in wanted if radius > 0})

    def fits_in_memory(radius: float) -> bool:
        found = index.radius_neighbors(queries[:20], radius, return_distance=False)
        return bool(n * np.mean([len(rows) for rows in found]) <= NEIGHBOURS_HELD)

    return list(filter(fits_in_memory, radii))


def _own(estimator: Any, name: str, ks: Choices) -> Iterator[Plan]:
    known = parameters_of(last_step(estimator))
    count = "n_clusters" if "n_clusters" in known else "n_components"
    # A map with a grid of its own has as many clusters as units.
    has_k = isinstance(known.get(count), Integral) and known.get("grid") is None
    for k in [k or int(known[count]) for k in ks] if has_k else [None]:
        copy = _attempt(partial(_changed, estimator, {count: k} if k else {}))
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
        yield Plan(replace(candidate, title=title, seed=seed, options=options), seeded)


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
