"""`load`: a stored run as a Report. No verdict is decided again."""

import csv
import io
import json
import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from smvgen.api import stored
from smvgen.api.report import Report
from smvgen.archives import DAMAGE, read_archive, restored
from smvgen.arrays import Floats
from smvgen.diagnosis.findings import Diagnosis, ResamplePath, SpecResult
from smvgen.diagnosis.objects import blame
from smvgen.engines.protocol import EngineInfo
from smvgen.errors import InputError
from smvgen.files import altered_files, read_text
from smvgen.model.rendering import render_model
from smvgen.reports.result import StoredSuspects, Suspect

_VOUCHING = (stored.REPORT_JSON, stored.EVIDENCE)


def load(folder: str | os.PathLike[str]) -> Report:
    """The report that `--out` or `Report.save` stored, with the verdicts that it had then."""
    folder = Path(folder)
    run, path = stored.load_run(folder), folder / stored.REPORT_JSON
    if not path.exists():
        raise InputError(f"{folder} holds a run that was never checked, so it has no report.")
    altered = altered_files(folder)
    if edited := [name for name in _VOUCHING if name in altered]:
        raise InputError(f"{folder / edited[0]} is not as smvgen wrote it.")
    # Editing the model by hand is allowed, but the verdicts are about it as it was.
    as_checked = stored.MODEL_SMV not in altered and (folder / stored.MODEL_SMV).is_file()
    smv = read_text(folder / stored.MODEL_SMV) if as_checked else render_model(run.model)
    fitted, measured = stored.load_fitted(folder), stored.Measured()
    if (folder / stored.EVIDENCE).exists():
        measured = read_archive(stored.Measured, folder / stored.EVIDENCE)
    try:
        document = json.loads(read_text(path))
        if document["model"]["fingerprint"] != run.model.fingerprint:
            raise ValueError("it is about another run.")
        found, indices = _diagnosis(document, run), document["indices"].items()
        report = Report(
            process=found.process,
            structure=found.structure,
            stability=found.stability,
            restarts=found.restarts,
            specs=found.specs,
            edited=found.edited,
            traces=run.traces,
            model=run.model,
            smv=smv,
            engine=restored(EngineInfo, document["engine"], {}),
            evidence=measured.evidence,
            resamples=measured.resamples,
            indices={name: float("nan" if value is None else value) for name, value in indices},
            tolerance=float(document["model"]["tolerance"]),
            unrepaired=str(document.get("unrepaired") or ""),
            stored_advice=restored(tuple[str, ...], document.get("advice", []), {}),
            fitted=fitted,
        )
        if measured.evidence or not found.structure:
            return report
        listed = restored(tuple[Suspect, ...], document["suspects"], {})
        scores = _suspicion(folder / stored.OBJECTS, len(run.traces[0].space))
        return replace(report, stored_suspects=StoredSuspects(listed, scores))
    except DAMAGE as error:
        raise InputError(f"{path} is not this run's report: {error}") from error


def _diagnosis(document: dict[str, Any], run: stored.StoredRun) -> Diagnosis:
    """The JSON leaves out what follows from the run and its model."""
    meanings = {spec.name: spec.meaning for spec in run.model.specs}
    for check in filter(None, map(document.get, ("process", "structure", "stability"))):
        check["specs"] = [spec | {"meaning": meanings[spec["name"]]} for spec in check["specs"]]
    tallies = {name: x for name, x in (document["restarts"] or {}).items() if name != "seeds"}
    found: Diagnosis = restored(Diagnosis, {"stability": None, **document, "restarts": tallies}, {})
    process = found.process and replace(
        found.process, details=blame(run.traces[0].history, found.process.violations)
    )
    specs = [_with_resample(*pair) for pair in zip(found.specs, document["specs"], strict=True)]
    return replace(found, process=process, specs=specs)


def _with_resample(spec: SpecResult, entry: dict[str, Any]) -> SpecResult:
    if "resample" not in (entry["counterexample"] or ()):
        return spec
    return replace(spec, counterexample=restored(ResamplePath, entry["counterexample"], {}))


def _suspicion(path: Path, n_objects: int) -> Floats | None:
    rows = csv.DictReader(io.StringIO(read_text(path) if path.is_file() else ""))
    scores = [float(row["suspicion"]) for row in rows if row.get("suspicion")]
    return np.array(scores) if len(scores) == n_objects else None
