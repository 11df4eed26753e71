"""Traces and the user's options -> a model and its SMV text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

from smvgen import limits, progress
from smvgen.errors import InputError
from smvgen.indices import curves
from smvgen.model.atoms import require_known_terms
from smvgen.model.building import Measured, build_model
from smvgen.model.chains import TOLERANCE
from smvgen.model.model import Encoding, Model
from smvgen.model.own_specs import read_spec
from smvgen.model.propositions import Index, Values
from smvgen.model.rendering import Folder, render_model
from smvgen.stability import Resamples, resample
from smvgen.structure import Evidence, evidence_of
from smvgen.traces import Trace
from smvgen.traces.clusters import with_names
from smvgen.traces.history import Name

CHECKS = ("process", "structure", "stability")


@dataclass(frozen=True)
class Settings:
    """The keywords of `verify`, `check` and `to_smv`, checked before any long work starts."""

    checks: Sequence[str] = CHECKS
    specs: Sequence[str] = ()
    """Each is `formula` or `name: formula`. A mapping from names to formulas is taken too."""
    propositions: Mapping[str, Values | Index] = field(default_factory=dict)
    tolerance: float = TOLERANCE
    encoding: Encoding = "compact"
    templates: Folder | None = None
    names: Mapping[Any, Any] = field(default_factory=dict)
    n_jobs: int | None = None
    """How many resamples are refitted at once."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "checks", _as_tuple(self.checks))
        object.__setattr__(self, "specs", _as_tuple(self.specs))
        if unknown := [check for check in self.checks if check not in CHECKS]:
            raise InputError(f"Unknown check {unknown[0]!r}: use any of {', '.join(CHECKS)}.")
        if self.encoding not in ("compact", "paper"):
            raise InputError(f"Unknown encoding {self.encoding!r}: use compact or paper.")
        if not 0 <= self.tolerance < 1:
            raise InputError(f"The tolerance must be from 0 to below 1, not {self.tolerance}.")
        for spec in self.specs:
            if not isinstance(spec, str):
                raise InputError(f"A spec is CTL or LTL as text, such as 'EF conv', not {spec!r}.")
            require_known_terms(read_spec(spec).formula, self.propositions or ())


def _as_tuple(given: Any) -> tuple[Any, ...]:
    if isinstance(given, Mapping):
        return tuple(f"{name}: {formula}" for name, formula in given.items())
    return (given,) if isinstance(given, str) else tuple(given or ())


@dataclass(frozen=True, eq=False)
class Rendered:
    traces: tuple[Trace, ...]
    model: Model
    smv: str
    evidence: Evidence | None
    resamples: Resamples | None
    """Like the evidence, of the first run, and None without their check."""


def to_smv(trace: Trace | Sequence[Trace], **options: Any) -> str:
    """The model that `check` would hand to its engine, given the same keywords."""
    return render(as_traces(trace), Settings(**options)).smv


def render(traces: tuple[Trace, ...], settings: Settings) -> Rendered:
    traces = (with_names(traces[0], settings.names), *traces[1:])

    # An atom can ask for what its check would have measured, so each is worked out at most once.
    evidence = cache(evidence_of)

    @cache
    def resamples(trace: Trace) -> Resamples:
        progress.tell("Refitting on subsamples")
        return resample(trace, trace.origin.seed or 0, settings.n_jobs)

    def measure(trace: Trace) -> Measured:
        progress.tell("Measuring Dunn and diam")
        return Measured(
            trace,
            curves(trace.space, trace.history),
            evidence(trace) if "structure" in settings.checks else None,
            trust=lambda: _trust(evidence(trace)),
            stability=lambda: _stability(resamples(trace)),
        )

    measured = list(map(measure, traces))
    resampled = resamples(traces[0]) if "stability" in settings.checks else None
    progress.tell("Writing the model")
    model = build_model(
        measured,
        resampled,
        checks=settings.checks,
        specs=settings.specs,
        propositions=settings.propositions or {},
        tolerance=settings.tolerance,
        encoding=settings.encoding,
    )
    smv = render_model(model, settings.templates)
    return Rendered(traces, model, smv, measured[0].evidence, resampled)


def _trust(evidence: Evidence) -> dict[Name, float]:
    return {cluster.name: cluster.trust for cluster in evidence.clusters}


def _stability(resamples: Resamples) -> dict[Name, float]:
    return dict(zip(resamples.names, resamples.stability.tolist(), strict=True))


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
