"""Traces and the user's options -> a model and its SMV text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypedDict, Unpack

from smvgen import limits, progress
from smvgen.errors import InputError
from smvgen.indices import curves
from smvgen.model.building import Measured, build_model
from smvgen.model.ctl import parse
from smvgen.model.model import Encoding, Model
from smvgen.model.propositions import Index, Values
from smvgen.model.rendering import Folder, render_model
from smvgen.structure import Evidence, assess
from smvgen.traces import Trace

CHECKS = ("process", "structure")


class ModelOptions(TypedDict, total=False):
    checks: Sequence[str]
    specs: Sequence[str]
    propositions: Mapping[str, Values | Index]
    tolerance: float
    encoding: Encoding
    templates: Folder | None


@dataclass(frozen=True)
class Settings:
    """ModelOptions with their defaults, checked before any long work starts."""

    checks: Sequence[str] = CHECKS
    specs: Sequence[str] = ()
    propositions: Mapping[str, Values | Index] = field(default_factory=dict)
    tolerance: float = 1e-9
    encoding: Encoding = "compact"
    templates: Folder | None = None

    def __post_init__(self) -> None:
        for name in ("checks", "specs"):
            value = getattr(self, name)
            object.__setattr__(
                self, name, (value,) if isinstance(value, str) else tuple(value or ())
            )
        if unknown := [check for check in self.checks if check not in CHECKS]:
            raise InputError(f"Unknown check {unknown[0]!r}: use process, structure or both.")
        if self.encoding not in ("compact", "paper"):
            raise InputError(f"Unknown encoding {self.encoding!r}: use compact or paper.")
        if not 0 <= self.tolerance < 1:
            raise InputError(f"The tolerance must be from 0 to below 1, not {self.tolerance}.")
        for spec in self.specs:
            if not isinstance(spec, str):
                raise InputError(f"A spec is CTL as text, such as 'EF conv', not {spec!r}.")
            # What is stored is the printed form, so that must be within the limits too.
            parse(str(parse(spec)))


@dataclass(frozen=True, eq=False)
class Rendered:
    traces: tuple[Trace, ...]
    model: Model
    smv: str
    evidence: Evidence | None
    """Of the first run."""


def to_smv(trace: Trace | Sequence[Trace], **options: Unpack[ModelOptions]) -> str:
    """The model that `check` would hand to its engine."""
    return render(as_traces(trace), Settings(**options)).smv


def render(traces: tuple[Trace, ...], settings: Settings) -> Rendered:
    measured = [_measure(trace, "structure" in settings.checks) for trace in traces]
    progress.tell("Writing the model")
    model = build_model(
        measured,
        checks=[check for check in CHECKS if check in settings.checks],
        specs=settings.specs,
        propositions=settings.propositions or {},
        tolerance=settings.tolerance,
        encoding=settings.encoding,
    )
    return Rendered(traces, model, render_model(model, settings.templates), measured[0].evidence)


def as_traces(given: Any) -> tuple[Trace, ...]:
    traces = tuple(given) if isinstance(given, list | tuple) else (given,)
    if not traces or not all(isinstance(trace, Trace) for trace in traces):
        raise InputError("Expected a Trace: use smvgen.record or smvgen.Trace.from_labels.")
    limits.require_within(len(traces), limits.RESTARTS, "restarts")
    first, *others = traces
    if any(
        (t.data_digest, t.space.metric) != (first.data_digest, first.space.metric) for t in others
    ):
        raise InputError("Restarts must be runs on the same data, with the same metric.")
    # One Space, so that the runs share what depends on the data alone.
    return (first, *(replace(trace, space=first.space) for trace in others))


def _measure(trace: Trace, with_structure: bool) -> Measured:
    history, space = trace.history, trace.space
    progress.tell("Measuring Dunn and diam")
    measured = curves(space, history)
    if not with_structure:
        return Measured(trace, measured, None)
    progress.tell("Examining the final partition")
    return Measured(
        trace, measured, assess(space, history.final, history.names, trace.source.columns)
    )
