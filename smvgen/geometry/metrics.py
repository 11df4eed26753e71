"""A distance, as users name it: "cosine", "minkowski(p=3)", or a function of two rows."""

import ast
import inspect
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import partial
from typing import Any

import numpy as np

from smvgen.arrays import Floats
from smvgen.errors import InputError
from smvgen.geometry import formulas

ALIASES = {
    "l1": "manhattan",
    "cityblock": "manhattan",
    "l2": "euclidean",
    "p": "minkowski",
    "wminkowski": "minkowski",
    "infinity": "chebyshev",
    "matching": "hamming",
    "sokalmichener": "rogerstanimoto",
}
NAMES = tuple(sorted([*formulas.OPTIONS, "precomputed"]))
FUNCTION = "function "
"""How the name of a user's function begins."""
_POWERS = {1: "manhattan", 2: "euclidean", math.inf: "chebyshev"}


@dataclass(frozen=True)
class Metric:
    name: str = "euclidean"
    options: Mapping[str, Any] = field(default_factory=dict)
    """Numbers and lists of them."""
    function: Callable[..., float] | None = None

    @classmethod
    def of(cls, given: Any, options: Mapping[str, Any] | None = None) -> "Metric":
        if isinstance(given, Metric):
            return given
        options = {key: value for key, value in (options or {}).items() if value is not None}
        given = _library_name(given) or given  # by name, it is measured in bulk
        if callable(given):
            name = getattr(given, "__name__", type(given).__name__)
            return cls(FUNCTION + name, function=partial(given, **options))
        name, written = _parsed(given)
        return cls._named(ALIASES.get(name, name), written | options)

    @classmethod
    def _named(cls, name: str, options: dict[str, Any]) -> "Metric":
        if name not in NAMES:
            close = get_close_matches(name.lower(), NAMES, 1)
            remedy = f"did you mean {close[0]}?" if close else f"use one of {', '.join(NAMES)}."
            raise InputError(f"Unknown metric {name!r:.60}: {remedy}")
        known = formulas.OPTIONS.get(name, ())
        if unknown := [key for key in options if key not in known]:
            takes = " and ".join(known[:2]) or "none"
            raise InputError(f"The metric {name} has no option {unknown[0]}: it takes {takes}.")
        options = {key: _plain(key, value) for key, value in options.items()}
        if name == "minkowski":
            power = options.pop("p", 2)
            if isinstance(power, list) or power <= 0:
                raise InputError(f"minkowski needs a number above 0 for p, not {power}.")
            if power in _POWERS and (not options or power == math.inf):
                return cls(_POWERS[power], options)
            options = {"p": power, **options}
        return cls(name, options)

    def __str__(self) -> str:
        """For people: no lists, but a sign of weights, which nothing else would show."""
        scalars = {key: v for key, v in self.options.items() if not isinstance(v, list)}
        shown = {key: f"{v:g}" if isinstance(v, float) else v for key, v in scalars.items()}
        return _written(self.name, shown | ({"w": "..."} if "w" in self.options else {}))

    def as_json(self) -> str:
        """The text from which `of` makes this very metric again, unless it is a function."""
        return _written(self.name, self.options)

    @property
    def is_function(self) -> bool:
        return self.name.startswith(FUNCTION)

    @property
    def takes_table(self) -> bool:
        """Its function makes the matrix of a whole table, as AgglomerativeClustering's does."""
        if self.function is None:
            return False
        try:
            parameters = inspect.signature(self.function).parameters.values()
        except ValueError:  # compiled functions may have no signature
            return False
        required = [p for p in parameters if p.default is p.empty and p.kind is not p.VAR_KEYWORD]
        return len(required) == 1 and required[0].kind is not required[0].VAR_POSITIONAL

    def fitted(self, points: Any) -> "Metric":
        """With the options that follow from the data, so that any block is measured alike."""
        return replace(self, options=formulas.completed(self.name, self.options, points))

    def between(self, first: Any, second: Any) -> Floats:
        """(first, second): the distances between two tables of features, dense or sparse."""
        if self.function is not None:
            return formulas.by_function(self.function, first, second)
        if self.is_function:
            raise InputError(
                f"The run's distance is the {self.name}, which cannot measure new rows: only its "
                "values among the run's own objects were kept, as code is not stored."
            )
        if self.name == "precomputed":
            raise InputError("A run on a distance matrix has no features to measure new rows by.")
        return formulas.measured(self.name, self.options, first, second)


def _library_name(function: Any) -> str | None:
    if getattr(function, "__module__", "") in (
        "scipy.spatial.distance",
        "sklearn.metrics.pairwise",
    ):
        name = function.__name__.removesuffix("_distances")
        return ALIASES.get(name, name) if ALIASES.get(name, name) in NAMES else None
    return None


def _parsed(text: Any) -> tuple[str, dict[str, Any]]:
    if not isinstance(text, str):
        raise InputError(f"Unknown metric {text!r:.60}: give a name, or a function of two rows.")
    if "(" not in text:
        return text, {}
    try:
        call: Any = ast.parse(text.strip().replace("=inf", "=1e999"), mode="eval").body
        if not call.args:
            return call.func.id, {word.arg: ast.literal_eval(word.value) for word in call.keywords}
    except (SyntaxError, ValueError, TypeError, AttributeError, RecursionError, MemoryError):
        pass
    raise InputError(f"Cannot read the metric {text!r:.60}: write it as in minkowski(p=3).")


def _plain(key: str, value: Any) -> Any:
    try:
        numbers = np.asarray(value)
        if numbers.dtype.kind in "biuf" and not np.isnan(numbers).any():
            return numbers.tolist()
    except ValueError:
        pass
    raise InputError(f"The metric's {key} must be a number or numbers, not {value!r:.60}.")


def _written(name: str, options: Mapping[str, Any]) -> str:
    listed = ", ".join(f"{key}={value}" for key, value in options.items())
    return f"{name}({listed})" if listed else name
