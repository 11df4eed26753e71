"""Does a stored run reproduce on this machine, with these versions?"""

import json
import os
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from smvgen.api.manual import check_against
from smvgen.api.modelling import CHECKS, Settings, render
from smvgen.api.stored import MODEL_SMV, REPORT_JSON, StoredRun, load_run
from smvgen.engines.choice import EngineChoice
from smvgen.engines.protocol import DEFAULT_TIMEOUT, EngineInfo
from smvgen.errors import InputError
from smvgen.files import altered_files, read_text
from smvgen.reports.document import versions
from smvgen.reports.terminal import marked, paragraphs
from smvgen.traces import Trace
from smvgen.version import REPORT_FORMAT

# A stored name is looked up in these modules alone, so a stored run cannot name other code.
_ESTIMATOR_MODULES = ("sklearn.cluster", "sklearn.mixture", "smvgen.algorithms")


@dataclass(frozen=True)
class Stage:
    name: str
    same: bool | None
    """None if it could not be repeated."""
    detail: str


@dataclass(frozen=True, repr=False)
class Recheck:
    stages: tuple[Stage, ...]
    engine: EngineInfo
    changed_versions: dict[str, tuple[str, str]]
    """(then, now) for each library whose version differs."""

    @property
    def reproduces(self) -> bool:
        return all(stage.same is not False for stage in self.stages)

    def to_dict(self) -> dict[str, Any]:
        return {"format": REPORT_FORMAT, "reproduces": self.reproduces, **asdict(self)}

    def __repr__(self) -> str:
        partly = " as far as it could be repeated" * any(s.same is None for s in self.stages)
        lines = [
            f"The stored run {f'reproduces{partly}' if self.reproduces else 'does not reproduce'}."
        ]
        lines += [line for stage in self.stages for line in marked(stage.same, stage.detail)]
        changes = self.changed_versions.items()
        lines += paragraphs(f"{name} was {then}, and is {now}." for name, (then, now) in changes)
        return "\n".join([*lines, f"Engine: {self.engine.name} {self.engine.version}"])


def recheck(
    folder: str | os.PathLike[str],
    *,
    engine: EngineChoice = "auto",
    timeout: float = DEFAULT_TIMEOUT,
) -> Recheck:
    """Repeat each stage of a stored run, and compare it with what was stored."""
    folder = Path(folder)
    run, report = load_run(folder), _stored_report(folder)
    altered = altered_files(folder)
    found = check_against(run, folder / MODEL_SMV, engine, timeout)
    stages = (
        Stage("files", not altered, f"The files are as they were written{_unless(altered)}"),
        Stage(
            "data", report["data"] == run.traces[0].data_digest, "The data has the report's hash."
        ),
        _clustering(run),
        *_measurements(run, report["tolerance"]),
        Stage(
            "verdicts",
            _outcome(found.to_dict()) == report["outcome"],
            "The engine's answers are the report's.",
        ),
    )
    then, now = report["versions"], versions()
    changed = {
        name: (then[name], now[name]) for name in now if then.get(name, now[name]) != now[name]
    }
    return Recheck(stages, found.answer.engine, changed)


def _stored_report(folder: Path) -> dict[str, Any]:
    text = read_text(folder / REPORT_JSON)
    try:
        report = json.loads(text)
        return {
            "data": report["data"]["sha256"],
            "tolerance": float(report["model"]["tolerance"]),
            "outcome": _outcome(report),
            "versions": dict(report["versions"]),
        }
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise InputError(f"{folder / REPORT_JSON} is not a report of smvgen: {error!r}") from error


def _outcome(report: dict[str, Any]) -> list[Any]:
    """What every engine must agree on. Each may pick its own witness among the restarts."""
    restarts = report["restarts"] or {}
    tallies = [restarts[check] for check in CHECKS if check in restarts]
    return [
        report["process"],
        report["structure"] and report["structure"]["specs"],
        [(tally["some_valid"], tally["every_valid"]) for tally in tallies],
        [spec["holds"] for spec in report["specs"]],
    ]


def _clustering(run: StoredRun) -> Stage:
    try:
        same = all(_run_again(t).history.digest == t.history.digest for t in run.traces)
    except InputError as error:
        return Stage("clustering", None, f"The clustering was not run again. {error}")
    return Stage("clustering", same, "Running the algorithm again gives the same iterations.")


def _run_again(trace: Trace) -> Trace:
    from smvgen.recorders import record

    origin = trace.origin
    homes = [m for m in map(import_module, _ESTIMATOR_MODULES) if origin.algorithm in m.__all__]
    kind = getattr(homes[0], origin.algorithm) if homes else None
    if not isinstance(kind, type):
        raise InputError(f"smvgen cannot build its algorithm ({origin.algorithm}).")
    if origin.seed is None and "random_state" in origin.parameters and origin.final_only:
        raise InputError("It was fitted without an integer seed.")
    try:
        estimator, data = kind(**origin.parameters), trace.space.points.astype(origin.dtype)
    except TypeError as error:
        raise InputError(f"Its parameters do not fit this version: {error}.") from error
    return record(estimator, data, sample_weight=trace.sample_weight)


def _measurements(run: StoredRun, tolerance: float) -> Iterator[Stage]:
    checks = [check for check in CHECKS if any(spec.role == check for spec in run.model.specs)]
    fresh, stored = render(run.traces, Settings(checks, tolerance=tolerance)).model, run.model
    same = all(
        np.allclose([a.dunn, a.diam], [b.dunn, b.diam], rtol=1e-9, atol=0, equal_nan=True)
        for a, b in zip(fresh.runs, stored.runs, strict=True)
    )
    yield Stage("indices", same, "Dunn and diam are the same in every iteration.")
    differing = [
        name
        for name, proposition in fresh.propositions.items()
        if name in stored.propositions and proposition.ranges != stored.propositions[name].ranges
    ]
    yield Stage(
        "propositions", not differing, f"The built-in propositions are the same{_unless(differing)}"
    )


def _unless(exceptions: list[str]) -> str:
    return f", but for {', '.join(exceptions[:8])}." if exceptions else "."
