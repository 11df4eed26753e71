"""The JSON report: plain values only. null is undefined, and "inf" is infinity."""

import hashlib
import math
import platform
from collections.abc import Sequence
from dataclasses import asdict
from functools import cache
from importlib import metadata
from typing import Any

import numpy as np

from smvgen.diagnosis.findings import Diagnosis, Process, SpecResult, Stability, Structure
from smvgen.indices import THRESHOLDS
from smvgen.model.model import Model
from smvgen.reports import wording
from smvgen.reports.fuzzy import fuzzy_dict
from smvgen.reports.result import Result
from smvgen.reports.routes import routes_of
from smvgen.reports.steps import step_dict
from smvgen.traces import History, Trace
from smvgen.version import METHOD, REPORT_FORMAT, __version__


def report_dict(result: Result) -> dict[str, Any]:
    trace, source = result.trace, result.trace.source
    return {
        "format": REPORT_FORMAT,
        "method": METHOD,
        "summary": wording.summary(result),
        "trust": result.trust,
        "clusters": [cluster.to_dict() for cluster in result.clusters],
        "advice": result.advice,
        "steps": list(map(step_dict, result.steps)),
        "unrepaired": result.unrepaired or None,
        "engine": asdict(result.engine),
        **diagnosis_dict(result, result.model, trace),
        "resamples": result.resamples
        and {
            "count": len(result.resamples.jaccard),
            "share": result.resamples.share,
            "stand_in": result.resamples.stand_in,
            "notes": list(result.resamples.notes),
        },
        "suspects": [suspect._asdict() for suspect in result.suspects()],
        "n_suspects": result.evidence and int(np.count_nonzero(result.evidence.suspicion.doubts)),
        "fuzzy": fuzzy_dict(trace),
        "indices": {name: number(value) for name, value in result.indices.items()},
        "thresholds_passed": {
            name: threshold.passes(result.indices[name])
            for name, threshold in THRESHOLDS.items()
            if name in result.indices
        },
        "run": {
            "algorithm": trace.origin.algorithm,
            "parameters": dict(trace.origin.parameters),
            "seed": trace.origin.seed,
            "converged": bool(trace.converged),
            "clusters": result.n_clusters,
            "sizes": result.cluster_sizes(),
            "noise_share": result.noise_share,
            "notes": list(trace.origin.notes),
        },
        "data": {
            "name": source.name,
            "objects": len(trace.space),
            "features": list(source.columns),
            "metric": trace.space.metric,
            "scaling": source.scaling,
            "left_out": [{"column": name, "reason": why} for name, why in source.left_out],
            "dropped_rows": [row for row, _ in source.dropped],
            "notes": list(source.notes),
            "sha256": trace.data_digest,
        },
        "model": {
            "encoding": result.model.encoding,
            "tolerance": result.tolerance,
            "fingerprint": result.model.fingerprint,
            "sha256": hashlib.sha256(result.smv.encode()).hexdigest(),
        },
        "versions": dict(versions()),
    }


def diagnosis_dict(found: Diagnosis, model: Model, trace: Trace) -> dict[str, Any]:
    run = model.runs[0]
    restarts = {check: asdict(tally) for check, tally in found.restarts.items()}
    return {
        "iterations": [
            {"iteration": iteration, "dunn": number(dunn), "diam": number(diam), "moved": moved}
            for iteration, (dunn, diam, moved) in enumerate(
                zip(run.dunn, run.diam, run.moved, strict=True), 1
            )
        ],
        "process": found.process and _process(found.process, trace.history),
        "structure": found.structure and _structure(found.structure),
        "stability": found.stability and _stability(found.stability),
        "restarts": {"seeds": [run.seed for run in model.runs], **restarts} if restarts else None,
        "specs": [asdict(spec) for spec in found.specs],
        "edited": list(found.edited),
    }


def number(value: float) -> float | str | None:
    return None if math.isnan(value) else "inf" if math.isinf(value) else float(value)


@cache
def versions() -> dict[str, str]:
    libraries = {name: metadata.version(name) for name in ("numpy", "scipy", "scikit-learn")}
    return {"smvgen": __version__, "python": platform.python_version(), **libraries}


def _process(process: Process, history: History) -> dict[str, Any]:
    return {
        "verdict": process.verdict.value,
        "reason": process.reason,
        "vacuous": process.vacuous,
        "specs": _specs(process.specs),
        "violations": list(process.violations),
        "cause": list(process.cause),
        "objects": list(process.objects),
        "moves": [
            {
                "iteration": violation.iteration,
                "from": history.describe(route.before),
                "to": history.describe(route.after),
                "objects": route.rows.tolist(),
            }
            for violation in process.details
            for route in routes_of(violation.moves)
        ],
    }


def _structure(structure: Structure) -> dict[str, Any]:
    findings = [
        vars(finding) | {"clusters": list(finding.clusters), "evidence": dict(finding.evidence)}
        for finding in structure.findings
    ]
    return {
        "verdict": structure.verdict.value,
        "specs": _specs(structure.specs),
        "findings": findings,
    }


def _stability(stability: Stability) -> dict[str, Any]:
    return vars(stability) | {"verdict": stability.verdict.value, "specs": _specs(stability.specs)}


def _specs(specs: Sequence[SpecResult]) -> list[dict[str, Any]]:
    return [{"name": spec.name, "formula": spec.formula, "holds": spec.holds} for spec in specs]
