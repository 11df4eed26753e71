"""The sentences that the terminal and the HTML report share."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from smvgen.diagnosis.findings import Process, Verdict
from smvgen.diagnosis.objects import Violation
from smvgen.geometry.space import Space
from smvgen.indices import THRESHOLDS
from smvgen.model.model import Run, as_ranges
from smvgen.reports.result import Result
from smvgen.tables import Source
from smvgen.traces import Trace

INDEX_NAMES = {
    "dunn": "Dunn",
    "davies_bouldin": "Davies-Bouldin",
    "rmsstd": "RMSSTD",
    "purity": "Purity",
    "entropy": "Entropy",
    "rand": "Rand",
    "jaccard": "Jaccard",
    "adjusted_rand": "adjusted Rand",
}
_READINGS: dict[tuple[str | None, str | None], str] = {
    ("valid", "valid"): "{fit}, and the run improved steadily on its way there.",
    ("valid", "invalid"): "{fit}; the run did not reach them steadily, which is common in good "
    "runs and no reason by itself to reject them.",
    ("valid", "inconclusive"): "{fit}; there is no process to judge.",
    ("valid", None): "{fit}.",
    ("invalid", "valid"): "The run improved steadily, but toward clusters that do not fit the "
    "data: do not rely on them.",
    ("invalid", "invalid"): "The clusters do not fit the data, and the run did not reach them "
    "steadily: do not rely on them.",
    ("invalid", "inconclusive"): "The clusters do not fit the data: do not rely on them.",
    ("invalid", None): "The clusters do not fit the data: do not rely on them.",
    (None, "valid"): "The run improved steadily; its clusters were not checked against the data.",
    (None, "invalid"): "The run did not improve steadily to a proper end; its clusters were not "
    "checked against the data.",
    (None, "inconclusive"): "There is no process to judge, and the clusters were not checked.",
    (None, None): "Neither verdict was asked for.",
}


def summary(result: Result) -> str:
    """Both verdicts, read together. One column that decides everything is said before them."""
    structure, process = result.structure, result.process
    findings = structure.findings if structure else ()
    reading = _READINGS[
        structure.verdict if structure else None, process.verdict if process else None
    ]
    flawed = any(finding.kind in ("should_split", "should_merge") for finding in findings)
    fit = "The clusters mostly fit the data" if flawed else "The clusters fit the data"
    warned = f" (with {counted(len(findings), 'warning')})" if findings else ""
    lead = [f"{f.message} {f.advice}" for f in findings if f.kind == "dominant_column"]
    return " ".join([*lead, reading.format(fit=fit + warned)])


def headline(result: Result) -> str:
    trace = result.trace
    seed = "" if trace.origin.seed is None else f" (seed {trace.origin.seed})"
    where = f" on {trace.source.name}" if trace.source.name else ""
    sizes = [counted(len(trace.space), "object"), counted(result.n_clusters, "cluster")]
    sizes.append(counted(len(trace), "iteration"))
    return f"{trace.origin.algorithm}{seed}{where}: {', '.join(sizes)}"


def source_notes(source: Source, space: Space) -> list[str]:
    features = listed(source.columns, 12) or counted(space.points.shape[1], "column")
    notes = [f"Features: {features}."]
    if source.left_out:
        notes.append(f"Left out: {listed([f'{c} ({why})' for c, why in source.left_out], 12)}.")
    numbering = "count from 0" if source.rows is None else "are numbered as in the file"
    rows = f" Rows {numbering}." if source.ids is None else ""
    return [*notes, f"Distance: {space.metric}. Scaling: {source.scaling}.{rows}", *source.notes]


def data_notes(result: Result) -> list[str]:
    trace = result.trace
    sizes = [f"{size:,} ({name})" for name, size in result.cluster_sizes().items()]
    notes = [*source_notes(trace.source, trace.space), *trace.origin.notes]
    notes.append(f"Objects in each cluster: {listed(sizes, 12)}.")
    if result.noise_share:
        notes.append(
            f"{result.noise_share:.1%} of the objects are noise, and left out of the indices."
        )
    return notes


def index_notes(result: Result) -> list[str]:
    notes = []
    for name, value in result.indices.items():
        note = f"{INDEX_NAMES[name]} {figure(value)}"
        if threshold := THRESHOLDS.get(name):
            note += f" ({'passes' if threshold.passes(value) else 'fails'}: must be {threshold})"
        notes.append(note)
    return notes


def process_notes(process: Process, trace: Trace) -> list[str]:
    """What the verdict rests on, apart from the single violations."""
    if process.verdict is not Verdict.INVALID:
        vacuous = "No object moved after the first iteration, so this verdict says little."
        return [process.reason] if process.reason else [vacuous] if process.vacuous else []
    notes = []
    if not trace.converged:
        notes.append("The run stopped before its own stopping test passed: allow more iterations.")
    if not trace.deal[-1]:
        notes.append("Some objects were still pending when the run stopped.")
    if process.violations:
        notes.append(
            f"It went wrong in {iterations(process.violations)}. "
            f"The cause is {iterations(process.cause)}."
        )
        ids = [trace.source.id_of(row) for row in process.objects[:8]]
        named = f"{counted(len(process.objects), 'object')}: {listed(ids, 8, len(process.objects))}"
        notes.append(
            f"Algorithm 3 names {named}."
            if process.objects
            else "Algorithm 3 names no object: those that moved then stayed where they went."
        )
    return notes


def violation_note(violation: Violation, run: Run) -> str:
    now = violation.iteration - 1
    changes = []
    for name, turn, curve, sign in (("Dunn", "fell", run.dunn, 1), ("diam", "rose", run.diam, -1)):
        before, after = curve[now - 1], curve[now]
        if now and not math.isnan(before) and not sign * after >= sign * before:
            finite = before > 0 and math.isfinite(before + after)
            share = f" ({100 * (after / before - 1):+.3g}%)" if finite else ""
            changes.append(f"{name} {turn} from {figure(before)} to {figure(after)}{share}")
    what = " and ".join(changes) or "the model marks it as a violation"
    return (
        f"Iteration {violation.iteration}: {what}; {counted(len(violation.named), 'object')} moved."
    )


def move_notes(violation: Violation, trace: Trace, most: int = 4) -> list[str]:
    """Which rows went from where to where, the busiest routes first."""
    rows, before, after = violation.moves
    width = len(trace.history.names) + 2
    routes = (before.astype(np.intp) + 2) * width + after + 2
    distinct, counts = np.unique(routes, return_counts=True)
    notes = []
    for route in distinct[np.argsort(-counts, kind="stable")][:most]:
        source, target = (_place(trace, code - 2) for code in divmod(int(route), width))
        notes.append(f"{source} -> {target}: {object_ids(trace, rows[routes == route].tolist())}")
    return notes + (
        [f"and {counted(len(distinct) - most, 'more route')}"] if len(distinct) > most else []
    )


def edited_note(edited: Sequence[str]) -> str:
    return (
        f"The model was edited: {listed(edited, 8)} differ from the recorded run, "
        "so these answers are about the edited model."
    )


def object_ids(trace: Trace, rows: Sequence[int]) -> str:
    return listed([trace.source.id_of(row) for row in rows[:8]], 8, len(rows))


def iterations(numbers: Iterable[int]) -> str:
    """[5, 7, 8, 9] -> "iterations 5, 7-9"."""
    spans = as_ranges(numbers)
    parts = [str(low) if low == high else f"{low}-{high}" for low, high in spans]
    return f"iteration{'' if parts == [str(spans[0][0])] else 's'} {listed(parts, 12)}"


def listed(items: Sequence[str], most: int, total: int | None = None) -> str:
    more = (len(items) if total is None else total) - most
    return ", ".join(items[:most]) + (f" and {more:,} more" if more > 0 else "")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def figure(value: float) -> str:
    return "undefined" if math.isnan(value) else f"{value:.4g}"


def _place(trace: Trace, code: int) -> str:
    return ("cluster " if code >= 0 else "") + trace.history.describe(code)
