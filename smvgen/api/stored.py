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
from smvgen.traces import Trace, read_traces, write_traces

MODEL_SMV, MODEL_JSON, TRACE = "model.smv", "model.json", "trace.npz"
REPORT_JSON, REPORT_HTML, OBJECTS = "report.json", "report.html", "objects.csv"
RUN_FILES = (MODEL_SMV, MODEL_JSON, TRACE)
ALL_FILES = (*RUN_FILES, REPORT_JSON, REPORT_HTML, OBJECTS)


@dataclass(frozen=True, eq=False)
class StoredRun:
    traces: tuple[Trace, ...]
    model: Model


def run_contents(traces: Sequence[Trace], model: Model, smv: str) -> dict[str, Content]:
    return {MODEL_SMV: smv, MODEL_JSON: model_to_json(model), TRACE: partial(write_traces, traces)}


def load_run(folder: Path) -> StoredRun:
    if not (folder / MODEL_JSON).is_file():
        raise InputError(f"{folder} holds no stored run: `smvgen verify --out` writes one.")
    traces = tuple(read_traces(folder / TRACE))
    model = model_from_json(read_text(folder / MODEL_JSON))
    if model.fingerprint != fingerprint(traces, model.propositions, model.encoding) or [
        len(run) for run in model.runs
    ] != [len(trace) for trace in traces]:
        raise InputError(f"{MODEL_JSON} and {TRACE} in {folder} are not of the same run.")
    return StoredRun(traces, model)
