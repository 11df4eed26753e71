"""What each named metric computes. SciPy and scikit-learn do the measuring where they can."""

from collections.abc import Callable, Mapping
from functools import partial
from itertools import product
from typing import Any

import numpy as np
from scipy import sparse

from smvgen.arrays import Floats
from smvgen.errors import InputError
from smvgen.geometry import mixed, validation
from smvgen.geometry.blocks import chunks, dense, middle

Options = Mapping[str, Any]
DENSE_VALUES = 2**22
# Up to this width, direct differences are as quick as a matrix product.
DIRECT_FEATURES = 8

# From how many features both rows have, just one has, and there are: counts that products give.
_OF_COUNTS: dict[str, Callable[[Any, Any, int], Any]] = {
    "jaccard": lambda both, one, n: one / (both + one),
    "dice": lambda both, one, n: one / (2 * both + one),
    "sokalsneath": lambda both, one, n: 2 * one / (both + 2 * one),
    "rogerstanimoto": lambda both, one, n: 2 * one / (n + one),
    "russellrao": lambda both, one, n: (n - both) / n,
}
_BOOLEAN = (*_OF_COUNTS, "yule")
_WEIGHABLE = ("euclidean", "sqeuclidean", "manhattan", "chebyshev", "cosine", "correlation")
OPTIONS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys((*_WEIGHABLE, *_BOOLEAN, "braycurtis", "canberra"), ("w",)),
    **mixed.OPTIONS,
    "minkowski": ("p", "w"),
    "seuclidean": ("V",),
    "mahalanobis": ("VI", "V"),
    "haversine": ("degrees",),
    "jensenshannon": (),
    "nan_euclidean": (),
}


def completed(name: str, options: Options, points: Any) -> Options:
    """Refuses data that the metric cannot measure, and fills in what SciPy takes from each call."""
    for key in {"w", "V", "VI", "shares"} & set(options):
        shape = (points.shape[1],) * (2 if name == "mahalanobis" else 1)
        if np.shape(options[key]) != shape:
            raise InputError(f"The metric's {key} has shape {np.shape(options[key])}, not {shape}.")
    if name in ("cosine", "correlation"):
        validation.require_directions(points, name)
    elif name == "jensenshannon":
        validation.require_proportions(points)
    elif name == "haversine":
        validation.require_places(dense(points), bool(options.get("degrees")))
    elif name == "seuclidean" and not options:
        variances = dense(points).var(axis=0, ddof=int(points.shape[0] > 1))
        return {"V": np.where(variances > 0, variances, 1).tolist()}
    elif name == "mahalanobis" and "VI" not in options:
        return {"VI": _inverse(options.get("V") or np.cov(dense(points).T)).tolist()}
    elif name in mixed.OPTIONS:
        return mixed.completed(name, options, points)
    return options


def measured(name: str, options: Options, first: Any, second: Any) -> Floats:
    if name in _OF_COUNTS and not options:
        return _from_counts(_OF_COUNTS[name], first, second)
    if name in ("euclidean", "sqeuclidean", "cosine") and not options:
        return _from_products(name, first, second)
    if not (sparse.issparse(first) or sparse.issparse(second)):
        return _of_dense(name, options, first, second)
    if name == "manhattan" and not options:
        from sklearn.metrics.pairwise import manhattan_distances

        return np.asarray(manhattan_distances(_narrow(first), _narrow(second)))
    found = np.empty((first.shape[0], second.shape[0]))
    height = DENSE_VALUES // first.shape[1]
    for rows, columns in product(*(chunks(count, height) for count in found.shape)):
        found[rows, columns] = _of_dense(name, options, dense(first[rows]), dense(second[columns]))
    return found


def by_function(function: Callable[..., float], first: Any, second: Any) -> Floats:
    """A table with itself takes half the calls."""
    from sklearn.metrics import pairwise_distances

    found = called(pairwise_distances, first, None if first is second else second, function)
    if not np.isfinite(found).all() or found.min() < -1e-9 * max(found.max(), 1):
        bad = found[~np.isfinite(found) | (found == found.min())][-1]
        raise InputError(f"The metric gave {bad:g}, but a distance is a finite number from 0.")
    return np.asarray(np.maximum(found, 0))


def called(function: Callable[..., Any], *arguments: Any) -> Floats:
    try:
        return np.asarray(function(*arguments), np.float64)
    except Exception as error:  # the user's code may raise anything
        cause = str(error).strip().partition("\n")[0]
        raise InputError(
            f"The metric's function failed: {type(error).__name__}: {cause}"
        ) from error


def radians(places: Floats, options: Options) -> Floats:
    return np.radians(places) if options.get("degrees") else places


def _of_dense(name: str, options: Options, first: Floats, second: Floats) -> Floats:
    if name in mixed.OPTIONS:
        return mixed.measured(name, options, first, second)
    try:
        found = _library_function(name, options)(first, second)
    except (ValueError, TypeError) as error:
        raise InputError(f"The metric {name} cannot measure this data: {error}") from error
    rows, columns = np.divmod(np.flatnonzero(~np.isfinite(found)), found.shape[1])
    for part in chunks(len(rows), DENSE_VALUES // first.shape[1]):
        # Equal rows may give 0 / 0, or the root of a rounding error.
        if not np.allclose(first[rows[part]], second[columns[part]], 1e-7, 0, equal_nan=True):
            raise InputError(f"The {name} distance of some two rows is undefined. Use another.")
    found[rows, columns] = 0
    return np.asarray(np.maximum(found, 0, out=found))


def _library_function(name: str, options: Options) -> Callable[[Any, Any], Any]:
    from scipy.spatial.distance import cdist

    if name in ("haversine", "nan_euclidean"):
        from sklearn.metrics import pairwise

        measure = getattr(pairwise, f"{name}_distances")
        return lambda a, b: measure(radians(a, options), radians(b, options))
    arguments = {
        key: np.array(v, float) if isinstance(v, list) else v for key, v in options.items()
    }
    measure = partial(cdist, metric="cityblock" if name == "manhattan" else name, **arguments)
    return (lambda a, b: measure(a != 0, b != 0)) if name in _BOOLEAN else measure


def _from_products(name: str, first: Any, second: Any) -> Floats:
    from sklearn.metrics import pairwise

    if name == "cosine":
        return np.asarray(pairwise.cosine_distances(first, second))
    if not (sparse.issparse(first) or sparse.issparse(second)):
        if first.shape[1] <= DIRECT_FEATURES:
            return _of_dense(name, {}, first, second)
        origin = middle(second)
        first, second = first - origin, second - origin
    return np.asarray(pairwise.euclidean_distances(first, second, squared=name == "sqeuclidean"))


def _from_counts(formula: Callable[[Any, Any, int], Any], first: Any, second: Any) -> Floats:
    first, second = ((side != 0).astype(np.float32) for side in (first, second))
    both = dense(first @ second.T).astype(np.float64)
    sizes = [np.asarray(side.sum(axis=1)).ravel() for side in (first, second)]
    with np.errstate(invalid="ignore"):  # two rows that have nothing are equal
        found: Floats = formula(both, np.add.outer(*sizes) - 2 * both, first.shape[1])
    return np.nan_to_num(found, copy=False)


def _inverse(covariance: Any) -> Floats:
    """Of a matrix that may be singular, and whose features may differ widely in their units."""
    matrix = np.nan_to_num(np.atleast_2d(covariance))
    deviations = np.sqrt(np.where(matrix.diagonal() > 0, matrix.diagonal(), 1))
    units = np.outer(deviations, deviations)
    return np.asarray(np.linalg.pinv(matrix / units, 1e-12, hermitian=True) / units)


def _narrow(rows: Any) -> Any:
    """scikit-learn takes only 32-bit indices."""
    rows = sparse.csr_array(rows)
    parts = rows.data, rows.indices.astype(np.int32), rows.indptr.astype(np.int32)
    return sparse.csr_array(parts, rows.shape)
