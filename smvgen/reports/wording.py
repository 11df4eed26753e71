"""The sentences that the terminal and the HTML report share."""

import math
from collections.abc import Iterable, Sequence

from smvgen.diagnosis.findings import Process, Verdict
from smvgen.diagnosis.objects import Violation
from smvgen.geometry.space import Space
from smvgen.indices import THRESHOLDS
from smvgen.model.model import Run, as_ranges
from smvgen.reports.phrases import counted, figure, listed, score
from smvgen.reports.result import Result
from smvgen.reports.routes import place_name, routes_of
from smvgen.structure import UNDERMINING, Kind
from smvgen.tables import Source
from smvgen.traces import Trace
from smvgen.traces.content import REPAIR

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


def summary(result: Result) -> str:
    """The verdicts, read together. What undermines them is said before them."""
    findings = result.structure.findings if result.structure else ()
    lead = [finding.message for finding in findings if finding.kind in UNDERMINING][:1]
    trust = [] if result.trust is None else [f"Trust: {score(result.trust)} of 1."]
    return " ".join([*lead, _reading(result, bool(lead)), *trust])


def _reading(result: Result, undermined: bool) -> str:
    stable = result.stability.verdict if result.stability else None
    return_ = {
        Verdict.VALID: "they come back on other samples",
        Verdict.INVALID: "not all of them come back on other samples",
    }.get(stable or Verdict.INCONCLUSIVE)
    if result.structure is None:
        return f"The clusters were not checked against the data{f'; {return_}' * bool(return_)}."
    kinds = [cluster.kind for cluster in result.clusters]
    natural = kinds.count(Kind.NATURAL)
    some = f"{natural:,} of the {len(kinds):,} clusters {'is' if natural == 1 else 'are'} natural"
    shown = {finding.kind for finding in result.structure.findings if finding.proposition}
    if result.structure.verdict is Verdict.VALID:
        whole = "The clusters are natural groups" if natural == len(kinds) else some
        claim = whole if result.evidence else "The clusters fit the data"
        link = ", and " if stable is Verdict.VALID else ", but "
        return f"{claim}{f'{link}{return_}' * bool(return_)}."
    if result.structure.verdict is Verdict.INCONCLUSIVE:
        claim = "The data does not show whether these clusters are its natural groups"
        usable = ", so they are fine as segments" * (stable is Verdict.VALID and not undermined)
        return f"{claim}{f'; {return_}{usable}' * bool(return_)}."
    if not shown <= {"no_natural_gaps", "should_merge"}:
        return f"The clusters do not fit the data{f', though {some}' * bool(natural)}."
    others = f"{some}, and others" if natural else "The clusters"
    if stable is Verdict.VALID:
        usable = ": fine as segments" * (not undermined)
        return f"{others} are slices of one cloud that come back on other samples{usable}."
    if stable is Verdict.INVALID:
        return f"{others} are arbitrary cuts: no gaps part them, and {return_}."
    return f"{others} are slices of one cloud, with no gaps between them."


def resample_notes(result: Result) -> list[str]:
    found = result.resamples
    return [note for note in (found.stand_in, *found.notes) if note] if found else []


def headline(result: Result) -> str:
    trace = result.trace
    seed = "" if trace.origin.seed is None else f" (seed {trace.origin.seed})"
    where = f" on {trace.source.name}" if trace.source.name else ""
    rows = "object" if trace.sample_weight is None else "weighted row"
    sizes = [counted(len(trace.space), rows), counted(result.n_clusters, "cluster")]
    if result.steps:
        return f"Repair of {trace.origin.parameters['of']}{where}: {', '.join(sizes)}"
    sizes += [counted(len(trace), "iteration")] * (not trace.origin.final_only)
    return f"{trace.origin.algorithm}{seed}{where}: {', '.join(sizes)}"


def source_notes(source: Source, space: Space) -> list[str]:
    features = listed(list(dict.fromkeys(source.own_names)), 12) or counted(
        space.points.shape[1], "column"
    )
    notes = [f"Features: {features}."]
    if source.left_out:
        notes.append(f"Left out: {listed([f'{c} ({why})' for c, why in source.left_out], 12)}.")
    numbering = "count from 0" if source.rows is None else "are numbered as in the file"
    rows = f" Rows {numbering}." if source.ids is None else ""
    return [*notes, f"Distance: {space.metric}. Scaling: {source.scaling}.{rows}", *source.notes]


def data_notes(result: Result) -> list[str]:
    trace = result.trace
    notes = [*source_notes(trace.source, trace.space), *trace.origin.notes]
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
    if trace.origin.algorithm == REPAIR:
        fell = process.violations
        return [f"The trust fell in {iterations(fell)}." if fell else "No step lowered the trust."]
    cut_off = "The run stopped before it converged: allow more iterations."
    notes = [] if trace.converged else [cut_off]
    if process.reason:
        return [process.reason, *notes]
    if process.vacuous:
        return ["No object moved after the first iteration, so this verdict says little."]
    if process.verdict is Verdict.VALID:
        return ["Every iteration left the clusters at least as tight and as far apart."]
    if not trace.deal[-1]:
        notes.append("Some objects were still pending when the run stopped.")
    if process.violations:
        notes.append(
            f"The clusters got wider (diam) or less separate (Dunn) in "
            f"{iterations(process.violations)}. Good runs often do that too."
        )
    return notes


def violation_note(violation: Violation, run: Run) -> str:
    now = violation.iteration - 1
    changes = []
    indices = (("Dunn", "fell", run.dunn, 1), ("diam", "rose", run.diam, -1))
    for name, turn, curve, sign in [("trust", "fell", run.trust, 1)] if run.trust else indices:
        before, after = curve[now - 1], curve[now]
        if now and not math.isnan(before) and not sign * after >= sign * before:
            finite = before > 0 and math.isfinite(before + after)
            share = f" ({100 * (after / before - 1):+.3g}%)" if finite else ""
            changes.append(f"{name} {turn} from {figure(before)} to {figure(after)}{share}")
    what = " and ".join(changes) or "the model marks it as a violation"
    return (
        f"Iteration {violation.iteration}: {what}; {counted(len(violation.named), 'object')} moved."
    )


def move_notes(violation: Violation, trace: Trace, most: int) -> list[str]:
    """Which rows went from where to where, the busiest routes first."""
    routes, history = routes_of(violation.moves), trace.history
    notes = [
        f"{place_name(history, route.before)} -> {place_name(history, route.after)}: "
        f"{object_ids(trace, route.rows.tolist(), most)}"
        for route in routes[:most]
    ]
    more = len(routes) - most
    return notes + [f"and {counted(more, 'more route')}"] * (more > 0)


def edited_note(edited: Sequence[str]) -> str:
    return (
        f"The model was edited: {listed(edited, 8)} differ from the recorded run, "
        "so these answers are about the edited model."
    )


def object_ids(trace: Trace, rows: Sequence[int], most: int = 8) -> str:
    return listed([trace.source.id_of(row) for row in rows[:most]], most, len(rows))


def iterations(numbers: Iterable[int]) -> str:
    """[5, 7, 8, 9] -> "iterations 5, 7-9"."""
    spans = as_ranges(numbers)
    parts = [str(low) if low == high else f"{low}-{high}" for low, high in spans]
    return f"iteration{'' if parts == [str(spans[0][0])] else 's'} {listed(parts, 12)}"
