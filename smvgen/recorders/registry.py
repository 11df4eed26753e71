"""Which recorder follows which estimator."""

from collections.abc import Callable
from copy import deepcopy
from functools import partial
from inspect import isfunction
from typing import Any, TypeVar

from sklearn.cluster import DBSCAN, Birch, BisectingKMeans, KMeans, MiniBatchKMeans

from smvgen.algorithms.stepwise import Stepwise
from smvgen.errors import InputError
from smvgen.recorders import birch, bisecting, dbscan, kmeans, minibatch, stepwise
from smvgen.recorders.job import Job, NotReplayable, Run
from smvgen.traces import Trace

Recorder = Callable[[Job], Run]
UserRecorder = TypeVar("UserRecorder", bound=Callable[..., Trace])

_RECORDERS: dict[type, Recorder] = {
    KMeans: kmeans.record,
    MiniBatchKMeans: minibatch.record,
    BisectingKMeans: bisecting.record,
    DBSCAN: dbscan.record,
    Birch: birch.record,
    Stepwise: stepwise.record,
}


def register_recorder(estimator_class: type) -> Callable[[UserRecorder], UserRecorder]:
    """Decorates `function(estimator, X) -> Trace`, which then records that class.

    The function gets an unfitted clone and a copy of the data, and any weights and fit
    parameters. If the class has a `fit`, the trace has to end on the partition of a plain one.
    """
    if not isinstance(estimator_class, type):
        raise InputError("register_recorder takes a class: write @register_recorder(MyEstimator).")

    def register(function: UserRecorder) -> UserRecorder:
        _RECORDERS[estimator_class] = partial(_record_with, function)
        return function

    return register


def is_registered(estimator: Any) -> bool:
    return isinstance(estimator, tuple(_RECORDERS))


def recorder_for(estimator: Any) -> Recorder:
    kind = type(estimator)
    parent = next((base for base in kind.__mro__ if base in _RECORDERS), None)
    if parent is None:
        raise NotReplayable(
            f"{kind.__name__} has no recorder of iterations, so only its final labels are known."
        )
    if parent is not kind and (method := _overridden(kind, parent)):
        raise NotReplayable(
            f"{kind.__name__} overrides {method}, so its iterations may not be those of "
            f"{parent.__name__}. Register a recorder for it."
        )
    return _RECORDERS[parent]


def _overridden(kind: type, parent: type) -> str | None:
    """A method that takes part in fitting, and that the subclass replaces."""
    for name in dir(parent):
        private = name.startswith("_") and not name.startswith("__")
        inherited = getattr(parent, name, None)
        if (private or name == "fit") and isfunction(inherited):  # noqa: SIM102
            if getattr(kind, name) is not inherited:
                return name
    return None


def _record_with(function: Callable[..., Trace], job: Job) -> Run:
    job.require_seed()
    estimator = job.fresh()
    trace = function(estimator, deepcopy(job.data), **job.keywords)
    if not isinstance(trace, Trace) or trace.history.n_objects != len(job.space):
        raise InputError(
            f"The recorder of {type(estimator).__name__} must return a Trace of all the objects, "
            "such as Trace.from_labels(history, X)."
        )
    if hasattr(estimator, "fit") or hasattr(estimator, "fit_predict"):
        job.plain()
    return Run(trace.history, trace.converged, trace.growing, trace.origin.notes, trace.space)
