"""The terminal report: the clusters first, and how the run went last."""

from collections.abc import Mapping, Sequence

from smvgen.diagnosis.findings import Diagnosis, Process, SpecResult, Structure, Tally
from smvgen.model.model import Model
from smvgen.reports import wording
from smvgen.reports.clusters import Cluster, cluster_table, legend
from smvgen.reports.fuzzy import fuzzy_notes
from smvgen.reports.profiles import profile_text
from smvgen.reports.result import Result
from smvgen.reports.specs import restart_note, spec_lines, stability_notes
from smvgen.reports.steps import repair_notes, step_text
from smvgen.reports.terminal import marked, paragraphs, section
from smvgen.traces import Trace

_PROFILES_SHOWN = 8
_SUSPECTS_SHOWN = _OBJECTS_SHOWN = 3


def report_text(result: Result) -> str:
    suspects = [
        f"{s.id} ({'cluster ' * (s.cluster != 'noise')}{s.cluster}, {s.suspicion:.2f}): {s.reason}"
        for s in result.suspects(_SUSPECTS_SHOWN)
    ]
    table = cluster_table(result.clusters)
    lines = [
        *paragraphs([wording.headline(result), wording.summary(result)], 0),
        *_edited(result),
        *([""] if table else []),
        *table,
        *paragraphs(legend(result.clusters)),
        *section("What sets them apart", _profiles(result.clusters)),
        *section("Repair", _repair(result)),
        "",
        *_structure(result.structure),
        *paragraphs([" ".join(result.advice)] * bool(result.advice), bullet="> "),
        *_stability(result, result.model, wording.resample_notes(result)),
        *_process(result.process, result.model, result.trace),
        *_restarts(result.restarts, result.traces),
        *_own_specs(result.specs, result.traces),
        *section("Most suspect objects", paragraphs(suspects)),
        *section("Fuzzy memberships", paragraphs(fuzzy_notes(result.trace))),
        "",
        *paragraphs([" ".join(wording.data_notes(result))], 0),
        *paragraphs([f"Indices: {', '.join(wording.index_notes(result))}."], 0),
        f"Engine: {result.engine.name} {result.engine.version}",
    ]
    return "\n".join(lines)


def diagnosis_text(diagnosis: Diagnosis, model: Model, traces: Sequence[Trace]) -> str:
    """For a model that was checked by hand, or edited."""
    lines = [
        *_edited(diagnosis),
        *_structure(diagnosis.structure),
        *_stability(diagnosis, model),
        *_process(diagnosis.process, model, traces[0]),
        *_restarts(diagnosis.restarts, traces),
        *_own_specs(diagnosis.specs, traces),
    ]
    return "\n".join(lines).strip("\n")


def _profiles(clusters: Sequence[Cluster]) -> list[str]:
    """Of more clusters than fit a screen, the page and the JSON tell."""
    described = [cluster.profile for cluster in clusters if cluster.profile.columns]
    shown = described if len(described) <= _PROFILES_SHOWN else []
    return [line for profile in shown for line in paragraphs([profile_text(profile)])]


def _repair(result: Result) -> list[str]:
    lines = paragraphs(repair_notes(result))
    for number, step in enumerate(result.steps, 1):
        moved = wording.object_ids(result.trace, step.objects.tolist(), _OBJECTS_SHOWN)
        lines += paragraphs([f"{step_text(step)} Relabelled: {moved}."], bullet=f"{number}. ")
    return lines


def _edited(found: Diagnosis) -> list[str]:
    return paragraphs([wording.edited_note(found.edited)] if found.edited else [], 0)


def _failed(specs: Sequence[SpecResult]) -> list[str]:
    return [line for spec in specs if not spec.holds for line in marked(spec.holds, spec.meaning)]


def _structure(structure: Structure | None) -> list[str]:
    if structure is None:
        return []
    findings = paragraphs(
        [f"{f.message} {f.advice}".strip() for f in structure.findings], bullet="* "
    )
    return [f"Structure: {structure.verdict}", *(findings or _failed(structure.specs))]


def _stability(found: Diagnosis, model: Model, notes: Sequence[str] = ()) -> list[str]:
    if found.stability is None:
        return []
    sentences = " ".join([*stability_notes(found.stability, model), *notes])
    return [f"Stability: {found.stability.verdict}", *paragraphs([sentences])]


def _process(process: Process | None, model: Model, trace: Trace) -> list[str]:
    if process is None:
        return []
    lines = paragraphs([" ".join(wording.process_notes(process, trace))])
    for first in process.details[:1]:
        moves = "; ".join(wording.move_notes(first, trace, _OBJECTS_SHOWN))
        lines += paragraphs(
            [f"{wording.violation_note(first, model.runs[0])} {moves}"], bullet="* "
        )
    return [f"Process:   {process.verdict}", *lines]


def _restarts(restarts: Mapping[str, Tally], traces: Sequence[Trace]) -> list[str]:
    notes = [restart_note(check, tally) for check, tally in restarts.items()]
    seeds = f"seeds {traces[0].origin.seed} to {traces[-1].origin.seed}"
    return section(f"Restarts ({seeds}; the verdicts above are the first one's)", paragraphs(notes))


def _own_specs(specs: Sequence[SpecResult], traces: Sequence[Trace]) -> list[str]:
    return section("Your specs", [line for spec in specs for line in spec_lines(spec, traces)])
