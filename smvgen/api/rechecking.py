"""Does a stored run reproduce on this machine, with these versions?"""

import json
import os
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from smvgen.api.manual import check_against
from smvgen.api.modelling import CHECKS, Settings, render
from smvgen.api.stored import MODEL_SMV, REPORT_JSON, StoredRun, load_run
from smvgen.archives import DAMAGE
from smvgen.engines.choice import EngineChoice
from smvgen.engines.protocol import DEFAULT_TIMEOUT, EngineInfo
from smvgen.errors import InputError
from smvgen.files import altered_files, read_text
from smvgen.reports.document import versions
from smvgen.reports.terminal import marked, paragraphs
from smvgen.stability import resample
from smvgen.traces import Trace
from smvgen.version import METHOD, REPORT_FORMAT

# A stored name is looked up in these modules alone, so a stored run cannot name other code.
_ESTIMATOR_MODULES = ("sklearn.cluster", "sklearn.mixture", "smvgen.algorithms")
_DECIDED = ("verdict", "specs", "violations", "cause", "objects", "unstable")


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
        Stage("data", report.data == run.traces[0].data_digest, "The data has the report's hash."),
        _clustering(run),
        *_measurements(run, report),
        Stage(
            "verdicts",
            not (found.edited or found.missing) and _outcome(found.to_dict()) == report.outcome,
            "The engine's answers are the report's.",
        ),
    )
    then, now = report.versions, versions()
    changed = {
        name: (then[name], now[name]) for name in now if then.get(name, now[name]) != now[name]
    }
    return Recheck(stages, found.answer.engine, changed)


class _Claims(NamedTuple):
    """What report.json says."""

    data: str
    tolerance: float
    outcome: list[Any]
    versions: dict[str, str]
    method: int
    trusts: list[float]
    """The partition's, then each cluster's."""
    kinds: list[str]
    stabilities: list[float]
    stood_in: bool


def _stored_report(folder: Path) -> _Claims:
    text = read_text(folder / REPORT_JSON)
    try:
        report = json.loads(text)
        clusters = report.get("clusters", [])
        return _Claims(
            data=report["data"]["sha256"],
            tolerance=float(report["model"]["tolerance"]),
            outcome=_outcome(report),
            versions=dict(report["versions"]),
            method=report.get("method", 1),
            trusts=[_number(entry.get("trust")) for entry in (report, *clusters)],
            kinds=[cluster["kind"] for cluster in clusters],
            stabilities=[_number(cluster["stability"]) for cluster in clusters],
            stood_in=bool((report.get("resamples") or {}).get("stand_in")),
        )
    except DAMAGE as error:
        raise InputError(f"{folder / REPORT_JSON} is not a report of smvgen: {error!r}") from error


def _number(value: Any) -> float:
    return np.nan if value is None else float(value)


def _outcome(report: dict[str, Any]) -> list[Any]:
    """What every engine must agree on. Each may pick its own witness, restart or resample."""
    restarts = report["restarts"] or {}
    tallies = [restarts[check] for check in CHECKS if check in restarts]
    return [
        [{key: (report.get(check) or {}).get(key) for key in _DECIDED} for check in CHECKS],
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


def _measurements(run: StoredRun, report: _Claims) -> Iterator[Stage]:
    checked = {spec.role for spec in run.model.specs}
    judged = "structure" in checked and report.method == METHOD
    checks = ["process", *["structure"] * judged]
    fresh = render(run.traces, Settings(checks, tolerance=report.tolerance))
    same = all(
        _alike([a.dunn, a.diam], [b.dunn, b.diam])
        for a, b in zip(fresh.model.runs, run.model.runs, strict=True)
    )
    yield Stage("indices", same, "Dunn and diam are the same in every iteration.")
    differing = fresh.model.differences(run.model)
    yield Stage(
        "propositions", not differing, f"The built-in propositions are the same{_unless(differing)}"
    )
    if report.method != METHOD and checked & {"structure", "stability"}:
        changed = "The method of judging clusters has changed since, so the stored verdict stands "
        yield Stage("trust", None, f"{changed}as it was. `verify` gives today's.")
        return
    if evidence := fresh.evidence:
        trusts = [evidence.trust, *(cluster.trust for cluster in evidence.clusters)]
        kinds = [cluster.kind for cluster in evidence.clusters]
        same = _alike(trusts, report.trusts, 1e-3) and kinds == report.kinds
        yield Stage("trust", same, "Each cluster has the report's trust and kind.")
    if "stability" in checked:
        yield _stability(run.traces[0], report)


def _stability(trace: Trace, report: _Claims) -> Stage:
    found = resample(trace, trace.origin.seed or 0, None)
    if bool(found.stand_in) != report.stood_in:
        return Stage("stability", None, "The refits were not made again: they need the estimator.")
    same = _alike(found.stability, report.stabilities, 1e-3)
    return Stage("stability", same, "Refitting on the same subsamples gives the same stability.")


def _alike(fresh: Any, stored: Any, tolerance: float = 1e-9) -> bool:
    fits = np.shape(fresh) == np.shape(stored)
    return fits and np.allclose(fresh, stored, rtol=tolerance, atol=0, equal_nan=True)


def _unless(exceptions: list[str]) -> str:
    return f", but for {', '.join(exceptions[:8])}." if exceptions else "."
