"""`verify` and `check`: the main job."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from smvgen import limits, progress
from smvgen.api.modelling import Rendered, Settings, as_traces, render
from smvgen.api.report import Report
from smvgen.diagnosis.answers import decide
from smvgen.diagnosis.verdicts import diagnose
from smvgen.engines.choice import EngineChoice, choose_engine
from smvgen.engines.protocol import DEFAULT_TIMEOUT, Engine
from smvgen.errors import InputError
from smvgen.geometry.validation import valid_weights
from smvgen.indices import external_indices, internal_indices
from smvgen.reports.findings import worded
from smvgen.tables import Table, in_order_of
from smvgen.traces import Origin, Trace


def verify(
    estimator: Any,
    X: Any,
    *,
    metric: Any = None,
    sample_weight: Any = None,
    fit_params: Mapping[str, Any] | None = None,
    noise: Any = None,
    restarts: int = 1,
    truth: Any = None,
    engine: EngineChoice = "auto",
    timeout: float = DEFAULT_TIMEOUT,
    **options: Any,
) -> Report:
    """Record the estimator's run on X, then `check` it. Final labels can stand for the estimator.

    metric: the distance to judge by. By default the estimator's own, and Euclidean for labels.
    fit_params: further keywords for the estimator's `fit`.
    noise: a label that means noise, where it is not -1.
    restarts: this many runs, with the following seeds, go into the same model.
    """
    settings, checker = Settings(**options), choose_engine(engine)
    if _are_labels(estimator):
        if restarts != 1 or fit_params:
            raise InputError("Labels cannot be fitted again: leave out restarts and fit_params.")
        traces = [labelled(estimator, X, metric=metric, noise=noise, sample_weight=sample_weight)]
    elif noise is not None:
        raise InputError("noise= describes labels made elsewhere, and an estimator was given.")
    else:
        traces = record_restarts(
            estimator,
            X,
            restarts,
            sample_weight=sample_weight,
            metric=metric,
            fit_params=fit_params,
        )
    if truth is None and isinstance(X, Table):
        truth = X.truth
    return check_traces(traces, settings, truth, checker, timeout)


def _are_labels(given: Any) -> bool:
    return isinstance(given, list | tuple | range) or hasattr(given, "__array__")


def labelled(
    labels: Any, X: Any, *, metric: Any = None, noise: Any = None, sample_weight: Any = None
) -> Trace:
    """Final labels made elsewhere, as a run of one step."""
    if np.shape(labels)[1:] not in ((), (1,)):
        raise InputError(
            f"The labels must hold one label for each object, not shape {np.shape(labels)}. "
            "The labels come first, and the data second."
        )
    trace = Trace.from_labels([labels], X, metric=metric or "euclidean", noise=noise)
    reason = "Only the final labels were given, so there is no process to check."
    if sample_weight is not None:
        weights = valid_weights(in_order_of(X, sample_weight, "weights"), len(trace.space))
        trace = replace(trace, sample_weight=weights)
    return replace(trace, origin=Origin("imported labels", final_only=reason))


def check(
    trace: Trace | Sequence[Trace],
    *,
    truth: Any = None,
    engine: EngineChoice = "auto",
    timeout: float = DEFAULT_TIMEOUT,
    **options: Any,
) -> Report:
    """Model-check a run, or several restarts on the same data, and explain the answers.

    checks: any of "process" (Definition 3), "structure" and "stability". The default is all.
    specs: CTL or LTL formulas of your own, as a list or by name.
    propositions: Booleans or `Index`es for them to use.
    names: your own for some clusters, such as {0: "regulars"}.
    n_jobs: how many resamples are refitted at once.
    tolerance: how much worse, relatively, an index may get and still count as equal.
    encoding: "compact", or "paper" for Definition 2 literally. templates: a folder of your own.
    truth: the known class of each object, for Purity, Entropy, Rand and Jaccard.
    engine: "auto", "pynusmv", "nusmv", "nuxmv", "explicit", or an executable's path.
    timeout: the seconds that the engine may take.
    """
    return check_traces(trace, Settings(**options), truth, engine, timeout)


def check_traces(
    given: Trace | Sequence[Trace],
    settings: Settings,
    truth: Any,
    engine: EngineChoice,
    timeout: float,
) -> Report:
    traces = as_traces(given)
    truth = None if truth is None else traces[0].in_order(truth, "known classes")
    external = {} if truth is None else external_indices(truth, traces[0].history.final)
    checker = choose_engine(engine)
    report = check_rendered(render(traces, settings), settings, checker, timeout)
    asked = {"truth": truth, "engine": checker, "timeout": timeout, "checks": settings.checks}
    return replace(report, indices={**report.indices, **external}, asked=asked)


def check_rendered(
    rendered: Rendered, settings: Settings, engine: Engine, timeout: float = DEFAULT_TIMEOUT
) -> Report:
    model, trace, evidence = rendered.model, rendered.traces[0], rendered.evidence
    progress.tell("Model checking")
    answers = decide(model, rendered.smv, engine, timeout, settings.templates is not None)
    progress.tell("Explaining the answers")
    found = diagnose(answers, rendered.traces, worded(evidence.findings, trace) if evidence else ())
    internal = internal_indices(trace.space, trace.history.final)
    return Report(
        traces=rendered.traces,
        model=model,
        smv=rendered.smv,
        evidence=evidence,
        resamples=rendered.resamples,
        engine=answers.engine,
        process=found.process,
        structure=found.structure,
        stability=found.stability,
        restarts=found.restarts,
        specs=found.specs,
        edited=found.edited,
        indices={"dunn": model.runs[0].dunn[-1], **internal},
        tolerance=settings.tolerance,
    )


def record_restarts(estimator: Any, X: Any, count: int, **recording: Any) -> list[Trace]:
    """The user's own run, then the same with each following seed."""
    from smvgen.recorders import record, reseeded  # scikit-learn is slow to import

    if count < 1:
        raise InputError(f"The number of restarts must be at least 1, not {count}.")
    limits.require_within(count, limits.RESTARTS, "restarts")
    first = record(estimator, X, **recording)
    # A search is not made again: its winner is restarted.
    winner = estimator if first.estimator is None else first.estimator
    if count > 1:
        reseeded(winner, 0)  # refuses an algorithm that has no seed
    traces = [first]
    for offset in range(1, count):
        if first.origin.seed is None:
            raise InputError("Restarts are named by their seeds: give an integer random_state.")
        seed = (first.origin.seed + offset) % 2**32
        progress.tell(f"Recording restart {offset + 1} of {count}")
        trace = record(reseeded(winner, seed), X, space=first.space, **recording)
        traces.append(as_traces([first, trace])[1])
    return traces
