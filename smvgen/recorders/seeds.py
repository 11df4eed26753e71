"""Seeds, in an estimator and in the estimators inside it."""

from typing import Any

from sklearn.base import clone

from smvgen.errors import InputError
from smvgen.recorders.inspection import last_step, parameters_of, require_clusterer

DEFAULT_SEED = 0


def seeded(estimator: Any) -> tuple[Any, tuple[str, ...]]:
    """An unfitted clone that runs the same way each time, and a note if that took a seed."""
    copy = clone(estimator, safe=False)
    unset = [name for name, value in seeds_of(copy).items() if value is None]
    if not unset:
        return copy, ()
    copy.set_params(**dict.fromkeys(unset, DEFAULT_SEED))
    return copy, (f"No seed was given, so {' and '.join(unset)} = {DEFAULT_SEED} was used.",)


def reseeded(estimator: Any, seed: int) -> Any:
    """An unfitted clone that differs in its seed alone, so that the seed names the run.

    The earlier steps of a Pipeline keep their own seeds, so every restart sees the same space.
    """
    require_clusterer(last_step(estimator))
    copy = clone(estimator, safe=False)
    clusterer = last_step(copy)
    name = type(clusterer).__name__
    seeds = seeds_of(clusterer)
    if not seeds:
        raise InputError(f"{name} has no random_state, so every restart would be the same run.")
    clusterer.set_params(**dict.fromkeys(seeds, seed))
    return copy


def seeds_of(estimator: Any) -> dict[str, Any]:
    parameters = parameters_of(estimator, deep=True)
    return {
        key: value for key, value in parameters.items() if key.split("__")[-1] == "random_state"
    }
