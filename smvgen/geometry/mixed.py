"""Distances that compare categories by equality, and numbers, if any, by their difference.

Each feature has a share in the sum. A column that was encoded as a 0/1 feature for each of its
categories differs in two of them or in none, so each of those counts half.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from smvgen.arrays import Flags, Floats
from smvgen.errors import InputError
from smvgen.geometry.blocks import dense

OPTIONS = {
    "gower": ("categorical", "w", "encoded", "shares"),
    "hamming": ("w", "encoded", "categorical", "shares"),
    "prototypes": ("categorical", "gamma", "encoded", "shares"),
}
"""`encoded` has, for each feature, the number of features of its column if that was encoded."""


def completed(name: str, options: Mapping[str, Any], points: Any) -> Mapping[str, Any]:
    if "shares" in options:
        return options
    width = points.shape[1]
    encoded = np.array(options.get("encoded", [0] * width))
    categorical = chosen(options, width) | (encoded > 0) | (name == "hamming")
    weights = np.array(options.get("w", [1] * width), float)
    if encoded.shape != (width,) or weights.min() < 0 or not weights.any():
        raise InputError(f"{name} needs a weight from 0 for each feature, and not only zeros.")
    shares = np.where(encoded > 0, weights / 2, weights)
    if name == "prototypes":
        shares[categorical] *= options.get("gamma", 1)
    else:
        shares /= (weights / np.maximum(encoded, 1)).sum()
        ranges = dense(points.max(axis=0) - points.min(axis=0)).ravel()
        shares /= np.where(categorical | (ranges == 0), 1, ranges)
    given = {key: options[key] for key in ("gamma", "w") if key in options}
    return given | {"categorical": np.flatnonzero(categorical).tolist(), "shares": shares.tolist()}


def measured(name: str, options: Mapping[str, Any], first: Floats, second: Floats) -> Floats:
    from scipy.spatial.distance import cdist

    shares = np.array(options["shares"])
    categorical = chosen(options, len(shares))
    found = np.zeros((len(first), len(second)))
    if not categorical.all():
        metric = "sqeuclidean" if name == "prototypes" else "cityblock"
        found += cdist(
            first[:, ~categorical], second[:, ~categorical], metric, w=shares[~categorical]
        )
    if total := shares[categorical].sum():
        sides = first[:, categorical], second[:, categorical]
        found += total * cdist(*sides, "hamming", w=shares[categorical])
    return np.sqrt(found) if name == "prototypes" else found


def chosen(options: Mapping[str, Any], width: int) -> Flags:
    places = np.atleast_1d(options.get("categorical", []))
    if len(places) and (places.dtype.kind != "i" or places.min() < 0 or places.max() >= width):
        raise InputError(f"categorical takes places of features, from 0 to {width - 1}.")
    return np.isin(np.arange(width), places)
