"""Checks of parameters that the estimators share."""

import math
from numbers import Integral, Real
from typing import Any

from smvgen.errors import InputError


def require_count(name: str, value: Any) -> int:
    if not isinstance(value, Integral) or int(value) < 1:
        raise InputError(f"{name} must be a whole number from 1, not {value!r}.")
    return int(value)


def require_number(name: str, value: Any, least: float, *, inclusive: bool = False) -> float:
    number = float(value) if isinstance(value, Real) else math.nan
    if not (least < number < math.inf or (inclusive and number == least)):
        bound = f"{'from' if inclusive else 'above'} {least:g}"
        raise InputError(f"{name} must be a number {bound}, not {value!r}.")
    return number


def require_option(name: str, value: Any, options: tuple[str, ...]) -> None:
    if not isinstance(value, str) or value not in options:
        raise InputError(f"{name} must be one of {', '.join(options)}, not {value!r}.")


def require_objects(n_objects: int, n_clusters: int) -> None:
    if n_objects < n_clusters:
        raise InputError(f"n_samples={n_objects} is too few objects for {n_clusters} clusters.")
