"""The folder that `--out` writes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from smvgen.errors import InputError
from smvgen.files import Content, read_text
from smvgen.model.building import fingerprint
from smvgen.model.model import Model
from smvgen.model.storage import model_from_json, model_to_json
from smvgen.profiles.fitted import Fitted
from smvgen.profiles.predictor import Predictor
from smvgen.stability import Resamples
from smvgen.structure import Evidence
from smvgen.traces import Trace, read_traces, write_traces

MODEL_SMV, MODEL_JSON, TRACE = "model.smv", "model.json", "trace.npz"
REPORT_JSON, REPORT_HTML, OBJECTS = "report.json", "report.html", "objects.csv"
PREDICTOR, EVIDENCE, LINEAGE = "predictor.npz", "evidence.npz", "timeline.npz"
RUN_FILES = (MODEL_SMV, MODEL_JSON, TRACE, PREDICTOR)
ALL_FILES = (*RUN_FILES, EVIDENCE, REPORT_JSON, REPORT_HTML, OBJECTS)


@dataclass(frozen=True, eq=False)
class StoredRun:
    traces: tuple[Trace, ...]
    model: Model


@dataclass(frozen=True, eq=False)
class Measured:
    """What the reports are made from, beside the run and the engine's answers."""

    evidence: Evidence | None = None
    resamples: Resamples | None = None


def run_contents(
    traces: Sequence[Trace], model: Model, smv: str, fitted: Fitted | None = None
) -> dict[str, Content]:
    return {
        MODEL_SMV: smv,
        MODEL_JSON: model_to_json(model),
        TRACE: partial(write_traces, traces),
        PREDICTOR: (fitted or Fitted.of(traces[0].estimator)).write,
    }


def load_run(folder: Path) -> StoredRun:
    if not (folder / MODEL_JSON).is_file():
        raise InputError(f"{folder} holds no stored run: `smvgen verify --out` writes one.")
    if (folder / LINEAGE).exists():
        raise InputError(f"{folder} holds a timeline, and no run: `track` opens it.")
    traces = tuple(read_traces(folder / TRACE))
    model = model_from_json(read_text(folder / MODEL_JSON))
    if model.fingerprint != fingerprint(traces, model.propositions, model.encoding) or [
        len(run) for run in model.runs
    ] != [len(trace) for trace in traces]:
        raise InputError(f"{MODEL_JSON} and {TRACE} in {folder} are not of the same run.")
    return StoredRun(traces, model)


def load_fitted(folder: Path) -> Fitted:
    """Format 1 has no such file."""
    path = folder / PREDICTOR
    return Fitted.read(path) if path.exists() else Fitted()


def load_predictor(folder: Path) -> Predictor:
    return Predictor(load_run(folder).traces[0], load_fitted(folder))
