"""What is swept in the algorithms that take no k, beside their defaults."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from smvgen.geometry.space import Space
from smvgen.recorders import defaults
from smvgen.recorders.neighbourhoods import crowded_radius, reaches, sample_rows

Settings = dict[str, Any]
_NEIGHBOURS = 5
_RESOLUTIONS = (0.03, 0.1, 0.6, 1, 2)


def swept_settings(name: str, space: Space) -> list[Settings]:
    """The first setting of each is the one that tells the runs apart."""
    return list(_SWEEPS[name](space)) if name in _SWEEPS else []


def _radii(space: Space) -> Iterator[Settings]:
    """Those within which 80%, 95% and, with room to spare, all objects have five neighbours."""
    if len(space) < _NEIGHBOURS:
        return
    found = reaches(space, sample_rows(space, defaults.SAMPLE), _NEIGHBOURS)
    wanted = [*np.quantile(found, [0.8, 0.95]), 1.2 * found.max()]
    too_large = crowded_radius(space, defaults.NEIGHBOURS_HELD)
    for radius in sorted({float(f"{radius:.3g}") for radius in wanted}):
        if 0 < radius < too_large:
            yield {
                "eps": int(radius) if radius.is_integer() else radius,
                "min_samples": _NEIGHBOURS,
            }


def _smallest_clusters(space: Space) -> Iterator[Settings]:
    usual = defaults.smallest_cluster(None, space).value
    for size in sorted({max(round(usual * factor), _NEIGHBOURS) for factor in (0.25, 0.5, 2, 4)}):
        if size != usual and 2 * size <= len(space):
            yield {"min_cluster_size": size}


def _resolutions(space: Space) -> Iterator[Settings]:
    return ({"resolution": resolution} for resolution in _RESOLUTIONS)


_SWEEPS: dict[str, Callable[[Space], Iterator[Settings]]] = {
    "dbscan": _radii,
    "hdbscan": _smallest_clusters,
    "louvain": _resolutions,
}
