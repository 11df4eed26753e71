"""Refuses a comparison that cannot be made, before any work starts."""

from collections.abc import Iterable, Sequence
from itertools import islice
from numbers import Integral
from typing import Any

from smvgen import limits
from smvgen.errors import InputError, LimitError
from smvgen.geometry.metrics import Metric
from smvgen.recorders import takes_k
from smvgen.recorders.inspection import last_step, require_clusterer
from smvgen.recorders.registry import is_registered

Choices = Sequence[int | None]
EUCLIDEAN_ALGORITHMS = ("kmeans", "dbscan", "birch")
ANY_METRIC_ALGORITHMS = ("agglomerative", "dbscan", "louvain")


def is_partitions(given: Any) -> bool:
    """A mapping from names to labels, or a pandas frame of them."""
    return hasattr(given, "items")


def checked_algorithms(algorithms: Any, metric: Any) -> list[Any]:
    """Names, estimators, and mappings of partitions."""
    if algorithms is None:
        is_euclidean = Metric.of(metric or "euclidean") == Metric()
        return list(EUCLIDEAN_ALGORITHMS if is_euclidean else ANY_METRIC_ALGORITHMS)
    is_one = isinstance(algorithms, str) or is_partitions(algorithms)
    given = [algorithms] if is_one or not isinstance(algorithms, Iterable) else list(algorithms)
    if all(is_partitions(each) and not len(each) for each in given):
        raise InputError("There is nothing to compare: name at least one algorithm or partition.")
    for algorithm in given:
        if isinstance(algorithm, str):
            takes_k(algorithm)  # refuses an unknown name
        elif isinstance(algorithm, Integral | list) or hasattr(algorithm, "__array__"):
            if not is_partitions(algorithm):
                raise InputError('Partitions need names: pass a mapping, as in {"leiden": labels}.')
        elif not is_partitions(algorithm) and not is_registered(last_step(algorithm)):
            require_clusterer(last_step(algorithm))
    names = [each if isinstance(each, str) else id(each) for each in given]
    return list(dict(zip(names, given, strict=True)).values())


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
