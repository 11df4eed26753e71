"""What a recorder is given, and what it hands back."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, field
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.cluster import BisectingKMeans, KMeans

from smvgen.arrays import Floats
from smvgen.errors import InputError, SmvgenError
from smvgen.geometry.space import Space
from smvgen.progress import tell
from smvgen.recorders import translation
from smvgen.traces import History


class NotReplayable(Exception):
    """The iterations cannot be had. The message says why, as a sentence for the report."""


class Fit(NamedTuple):
    estimator: Any
    labels: NDArray[Any]


@dataclass(frozen=True, eq=False)
class Run:
    history: History
    converged: bool
    growing: bool = False
    notes: tuple[str, ...] = ()
    space: Space | None = None
    """The one that a user's recorder chose."""


@dataclass(eq=False)
class Job:
    plan: Any
    """The clusterer, unfitted. Only its clones are fitted."""
    data: Any
    """What the clusterer sees, in the user's dtype. Never written to."""
    weights: Floats | None
    space: Space
    prefitted: bool
    """The user brought the fit, so no other fit may take its place."""
    result: Fit | None = None
    """The fit that the trace has to end on."""
    fit_params: Mapping[str, Any] = field(default_factory=dict)

    @property
    def keywords(self) -> dict[str, Any]:
        """For a call of `fit`."""
        weights = {} if self.weights is None else {"sample_weight": self.weights.copy()}
        return {**self.fit_params, **weights}

    def plain(self) -> Fit:
        if self.result is None:
            self.result = self.fit()
        return self.result

    def fresh(self, **changes: Any) -> Any:
        estimator = clone(self.plan, safe=False)
        # A subclass may fix a parameter, and then set_params does not know it.
        vars(estimator).update(changes)
        return estimator

    def fit(self, **changes: Any) -> Fit:
        """A new fit, with these parameters changed."""
        return self.run(self.fresh(**changes))

    def run(self, estimator: Any) -> Fit:
        """Fits this clone of the plan."""
        tell(f"Fitting {type(estimator).__name__}")
        with refusals_of(estimator), self._data_for(estimator) as data:
            if hasattr(estimator, "fit_predict") and getattr(estimator, "compute_labels", True):
                return Fit(estimator, np.asarray(estimator.fit_predict(data, **self.keywords)))
            estimator.fit(data, **self.keywords)
        return Fit(estimator, labels_of(estimator, self.data))

    @contextmanager
    def _data_for(self, estimator: Any) -> Iterator[Any]:
        if translation.is_needed(estimator):
            own = estimator.metric
            estimator.metric, data = translation.translated(estimator, self.data)
            yield data
            estimator.metric = own
        else:
            # A fit may write to its input, unless it is one that takes its own copy.
            copies = type(estimator) in (KMeans, BisectingKMeans) and estimator.copy_x
            yield self.data if copies else deepcopy(self.data)

    def require_seed(self) -> None:
        """Another start may reach the same labels by other iterations, so luck is not tried."""
        if self.prefitted and not isinstance(getattr(self.plan, "random_state", 0), Integral):
            raise NotReplayable(
                "The estimator was fitted without an integer random_state, so its run cannot be "
                "replayed. Set one, or pass the estimator unfitted."
            )

    def mismatch(self) -> NotReplayable:
        if self.prefitted:
            return NotReplayable(
                "A replay did not end on the estimator's labels: it may have been fitted with "
                "other data, weights, parameters or threads. Pass it unfitted to record a run."
            )
        return NotReplayable("A replay did not end on the labels of a plain fit.")


def labels_of(fitted: Any, data: Any) -> NDArray[Any]:
    if hasattr(fitted, "labels_"):
        return np.asarray(fitted.labels_)
    if not hasattr(fitted, "predict"):
        raise InputError(
            f"{type(fitted).__name__} is not a clusterer: it has neither labels_ nor predict. "
            "Pass one such as KMeans(3), or a Pipeline that ends in one."
        )
    with refusals_of(fitted):
        return np.asarray(fitted.predict(data))


@contextmanager
def refusals_of(estimator: Any) -> Iterator[None]:
    """Turns an estimator's complaint about its parameters or data into one line."""
    try:
        yield
    except SmvgenError:
        raise
    except (
        ValueError,
        TypeError,
        KeyError,
        AssertionError,
        NotImplementedError,
        MemoryError,
    ) as error:
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise InputError(f"{type(estimator).__name__} cannot run: {cause}") from error
