"""The algorithms of the command line, by name."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any

from smvgen.errors import InputError, option
from smvgen.geometry.metrics import Metric
from smvgen.geometry.reading import space_of
from smvgen.geometry.space import Space
from smvgen.recorders import defaults
from smvgen.recorders.defaults import Choice
from smvgen.recorders.job import refusals_of
from smvgen.recorders.measures import named_metric


@dataclass(frozen=True)
class Entry:
    module: str
    name: str
    count: str | None = "n_clusters"
    """The parameter that -k sets."""
    instead: str = ""
    """A setting that decides the number of clusters in another way."""
    chosen: Mapping[str, Callable[[Any, Space], Choice | None]] = field(default_factory=dict)
    """The parameters whose defaults depend on the data."""
    fixed: Mapping[str, Any] = field(default_factory=dict)


_SKLEARN, _OURS = "sklearn.cluster", "smvgen.algorithms"
_ENTRIES = {
    "kmeans": Entry(_SKLEARN, "KMeans", chosen={"n_init": defaults.starts}),
    "minibatch": Entry(_SKLEARN, "MiniBatchKMeans", chosen={"n_init": defaults.starts}),
    "bisecting": Entry(_SKLEARN, "BisectingKMeans", chosen={"n_init": defaults.starts}),
    "dbscan": Entry(
        _SKLEARN, "DBSCAN", None, chosen={"min_samples": defaults.min_samples, "eps": defaults.eps}
    ),
    "hdbscan": Entry(
        _SKLEARN,
        "HDBSCAN",
        None,
        chosen={
            "min_cluster_size": defaults.smallest_cluster,
            "min_samples": defaults.core_size,
            "algorithm": defaults.tree_or_pairs,
        },
        fixed={"copy": True},  # scikit-learn warns unless this is given
    ),
    "louvain": Entry(_OURS, "Louvain", None, chosen={"resolution": defaults.resolution}),
    "birch": Entry(_SKLEARN, "Birch", chosen={"threshold": defaults.threshold}),
    "agglomerative": Entry(
        _SKLEARN,
        "AgglomerativeClustering",
        instead="distance_threshold",
        chosen={"linkage": defaults.linkage, "connectivity": defaults.connectivity},
    ),
    "gmm": Entry(
        "sklearn.mixture",
        "GaussianMixture",
        "n_components",
        chosen={"covariance_type": defaults.covariance_type, "reg_covar": defaults.reg_covar},
    ),
    "som": Entry(_OURS, "SOM", instead="grid", chosen={"grid": defaults.grid}),
    "fcm": Entry(_OURS, "FuzzyCMeans", chosen={"m": defaults.fuzziness}),
}
ALGORITHMS = tuple(_ENTRIES)


def takes_k(name: str) -> bool:
    return _entry(name).count is not None


def build_estimator(
    name: str, data: Any, k: int | None, seed: int, settings: Mapping[str, Any]
) -> tuple[Any, tuple[str, ...]]:
    """An unfitted estimator, and a sentence for each default that was chosen from the data.

    `data` is features, a Table, or their Space. Any algorithm takes the setting metric=euclidean.
    """
    entry = _entry(name)
    estimator = getattr(import_module(entry.module), entry.name)(**entry.fixed)
    known = estimator.get_params()
    if "metric" in settings and "metric" not in known:
        settings = _without_metric(name, settings)
    if unknown := [setting for setting in settings if setting not in known]:
        raise InputError(f"{name} has no setting {unknown[0]!r}: use one of {', '.join(known)}.")
    if "random_state" in known:
        estimator.set_params(random_state=seed)
    estimator.set_params(**settings)
    if isinstance(settings.get("metric"), str):  # under the one name that every estimator knows
        estimator.set_params(metric=_usual_name(settings["metric"]))
    space = (
        data if isinstance(data, Space) else space_of(data, named_metric(estimator) or Metric())[1]
    )
    notes = _set_count(name, estimator, space, k, settings)
    for parameter, choose in entry.chosen.items():
        with refusals_of(estimator):
            choice = None if parameter in settings else choose(estimator, space)
        if choice:
            estimator.set_params(**{parameter: choice.value})
            notes.append(choice.note)
    return estimator, tuple(notes)


def _usual_name(metric: str) -> str:
    """A bare minkowski waits for the setting p."""
    return metric if metric == "minkowski" else Metric.of(metric).as_json()


def _without_metric(name: str, settings: Mapping[str, Any]) -> dict[str, Any]:
    if (metric := Metric.of(settings["metric"])) != Metric():
        raise InputError(
            f"{name} clusters by Euclidean distance only. "
            f"For {metric}, use agglomerative, dbscan, hdbscan or louvain."
        )
    return {key: value for key, value in settings.items() if key != "metric"}


def _entry(name: str) -> Entry:
    if name not in _ENTRIES:
        raise InputError(f"Unknown algorithm {name!r}: use one of {', '.join(ALGORITHMS)}.")
    return _ENTRIES[name]


def _set_count(
    name: str, estimator: Any, space: Space, k: int | None, settings: Mapping[str, Any]
) -> list[str]:
    entry, flag = _entry(name), option("k")
    if entry.count is None:
        if k is not None:
            raise InputError(f"{name} finds the number of clusters itself: leave out {flag}.")
        return []
    if deciding := [setting for setting in (entry.count, entry.instead) if setting in settings]:
        if k is not None and settings[deciding[0]] != k:
            raise InputError(f"{flag} and {deciding[0]} both set the number of clusters: give one.")
        if entry.count not in settings:
            estimator.set_params(**{entry.count: None})
        return []
    notes = []
    if k is None:
        k, note = defaults.cluster_count(estimator, space)
        notes.append(note)
    if not 1 <= k <= len(space):
        raise InputError(f"k is {k:,}, but must be from 1 to the {len(space):,} objects.")
    estimator.set_params(**{entry.count: k})
    return notes
