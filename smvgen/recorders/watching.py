"""Watches scikit-learn's own K-Means, which has no hook. This relies on its private names.

Nothing of scikit-learn is patched. Its functions are copied, with a few of their global names bound
to watchers, so a fit in another thread never meets them.
"""

import inspect
import weakref
from collections.abc import Callable
from functools import partial
from importlib import import_module
from types import FunctionType, MethodType
from typing import Any

import numpy as np
from sklearn import config_context

from smvgen.arrays import PENDING
from smvgen.geometry.blas import one_blas_thread
from smvgen.progress import tell
from smvgen.recorders.job import Fit, Job, Run
from smvgen.traces import History, Step


class CannotWatch(Exception):
    """scikit-learn's insides are not as expected."""


def watched(job: Job) -> tuple[Fit, Run]:
    """A real fit, and the run of the start that won."""
    estimator, starts = job.fresh(), _Starts()
    try:
        estimator.fit = MethodType(starts.watching_fit(), estimator)
    except (ImportError, AttributeError, KeyError) as error:
        raise CannotWatch from error
    fit = job.run(estimator)
    del estimator.fit
    run = starts.run_that_gave(estimator.labels_)
    if run is None or not np.array_equal(run.history.final, fit.labels):
        raise CannotWatch
    return fit, run


class _Starts:
    def __init__(self) -> None:
        self.runs: list[tuple[weakref.ref[Any], Run]] = []

    def watching_fit(self) -> Callable[..., Any]:
        module = import_module("sklearn.cluster._kmeans")
        watchers = {}
        for algorithm in ("lloyd", "elkan"):
            name = f"_kmeans_single_{algorithm}"
            steps = [f"{algorithm}_iter_chunked_{form}" for form in ("dense", "sparse")]
            originals = {step: getattr(module, step) for step in steps}
            watchers[name] = partial(self._start, getattr(module, name), originals)
        bare_fit = _rebound(module.KMeans.fit, watchers)
        validate = module.KMeans._validate_params

        def fit(estimator: Any, *args: Any, **keywords: Any) -> Any:
            # What the decorator of `fit` does, which the copy lacks.
            validate(estimator)
            with config_context(skip_parameter_validation=True):
                return bare_fit(estimator, *args, **keywords)

        return fit

    def run_that_gave(self, labels: Any) -> Run | None:
        return next((run for given, run in self.runs if given() is labels), None)

    def _start(self, single: Any, steps: dict[str, Any], *args: Any, **keywords: Any) -> Any:
        start = _Start()
        watchers = {name: partial(start.iterate, step) for name, step in steps.items()}
        with one_blas_thread():  # as the decorator of the original does
            result = _rebound(single, watchers)(*args, **keywords)
        if not start.steps or "tol" not in keywords:
            raise CannotWatch
        # scikit-learn lets go of a beaten start's labels, and so its run can go too.
        self.runs = [(given, run) for given, run in self.runs if given() is not None]
        self.runs.append((weakref.ref(result[0]), start.run(keywords["tol"])))
        return result


class _Start:
    def __init__(self) -> None:
        self.steps: list[Step] = []
        self.labels: Any = None
        self.shifts: Any = None
        self.repeated = True

    def iterate(self, step: Callable[..., None], *args: Any, **keywords: Any) -> None:
        step(*args, **keywords)
        *_, labels, self.shifts, _threads = args
        if getattr(labels, "dtype", None) != np.int32:
            raise CannotWatch
        if self.labels is None:
            self.labels = np.full(len(labels), PENDING, np.int32)
        rows = np.flatnonzero(labels != self.labels)
        self.steps.append(Step(rows, labels[rows]))
        self.labels[rows] = self.steps[-1].codes
        # Unless the labels repeated, a last assignment follows that leaves the centres alone.
        self.repeated = keywords.get("update_centers", True)
        tell(f"Fitting K-Means: iteration {len(self.steps)}")

    def run(self, tolerance: float) -> Run:
        converged = self.repeated or (self.shifts**2).sum() <= tolerance
        return Run(History.of_steps(len(self.labels), self.steps), bool(converged))


def _rebound(function: Any, names: dict[str, Any]) -> Any:
    """A copy of the function, without decorators, in which these global names mean other things."""
    bare = inspect.unwrap(function)
    scope = bare.__globals__ | names
    copy = FunctionType(bare.__code__, scope, bare.__name__, bare.__defaults__, bare.__closure__)
    copy.__kwdefaults__ = bare.__kwdefaults__
    return copy
