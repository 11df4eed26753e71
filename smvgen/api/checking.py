"""`verify` and `check`: the main job."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from smvgen import limits, progress
from smvgen.api.modelling import Rendered, Settings, as_traces, render
from smvgen.api.report import Report
from smvgen.diagnosis.answers import decide
from smvgen.diagnosis.verdicts import diagnose
from smvgen.engines.choice import EngineChoice, choose_engine
from smvgen.engines.protocol import DEFAULT_TIMEOUT, Engine
from smvgen.errors import InputError
from smvgen.indices import external_indices, internal_indices
from smvgen.tables import Table
from smvgen.traces import Trace


def verify(
    estimator: Any,
    X: Any,
    *,
    sample_weight: Any = None,
    restarts: int = 1,
    truth: Any = None,
    engine: EngineChoice = "auto",
    timeout: float = DEFAULT_TIMEOUT,
    **options: Any,
) -> Report:
    """Record the estimator's run on X, then `check` it.

    With `restarts`, further runs with the following seeds go into the same model.
    """
    settings, checker = Settings(**options), choose_engine(engine)
    traces = record_restarts(estimator, X, restarts, sample_weight)
    if truth is None and isinstance(X, Table):
        truth = X.truth
    return check_traces(traces, settings, truth, checker, timeout)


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
    external = {} if truth is None else external_indices(truth, traces[0].history.final)
    checker = choose_engine(engine)
    report = check_rendered(render(traces, settings), settings, checker, timeout)
    return replace(report, indices={**report.indices, **external})


def check_rendered(
    rendered: Rendered, settings: Settings, engine: Engine, timeout: float = DEFAULT_TIMEOUT
) -> Report:
    model, trace, evidence = rendered.model, rendered.traces[0], rendered.evidence
    progress.tell("Model checking")
    answers = decide(model, rendered.smv, engine, timeout, settings.templates is not None)
    progress.tell("Explaining the answers")
    found = diagnose(answers, rendered.traces, evidence.findings if evidence else ())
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


def record_restarts(estimator: Any, X: Any, count: int, sample_weight: Any = None) -> list[Trace]:
    """The user's own run, then the same with each following seed."""
    from smvgen.recorders import record, reseeded  # scikit-learn is slow to import

    if count < 1:
        raise InputError(f"The number of restarts must be at least 1, not {count}.")
    limits.require_within(count, limits.RESTARTS, "restarts")
    if count > 1:
        reseeded(estimator, 0)  # refuses at once an algorithm that has no seed
    first = record(estimator, X, sample_weight=sample_weight)
    traces = [first]
    for offset in range(1, count):
        if first.origin.seed is None:
            raise InputError("Restarts are named by their seeds: give an integer random_state.")
        seed = (first.origin.seed + offset) % 2**32
        progress.tell(f"Recording restart {offset + 1} of {count}")
        trace = record(reseeded(estimator, seed), X, sample_weight=sample_weight)
        traces.append(as_traces([first, trace])[1])
    return traces
