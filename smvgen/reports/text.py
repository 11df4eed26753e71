"""The terminal report."""

from collections.abc import Mapping, Sequence

from smvgen.diagnosis.findings import Diagnosis, Process, SpecResult, Stability, Structure, Tally
from smvgen.model.model import Model
from smvgen.reports import wording
from smvgen.reports.fuzzy import fuzzy_notes
from smvgen.reports.result import Result
from smvgen.reports.specs import restart_note, spec_lines, stability_notes
from smvgen.reports.terminal import marked, paragraphs, section
from smvgen.traces import Trace

_VIOLATIONS_SHOWN = 5
_SUSPECTS_SHOWN = 5


def report_text(result: Result) -> str:
    suspects = [
        f"{s.id} (cluster {s.cluster}, {s.suspicion:.2f}): {s.reason}"
        for s in result.suspects(_SUSPECTS_SHOWN)
    ]
    lines = [
        *_verdicts(result),
        *paragraphs([wording.summary(result)], 0),
        *section(wording.headline(result), paragraphs(wording.data_notes(result))),
        *_structure(result.structure),
        *_stability(result.stability, result.model),
        *section("Most suspect objects", paragraphs(suspects)),
        *section("Fuzzy memberships", paragraphs(fuzzy_notes(result.trace))),
        *_process(result.process, result.model, result.trace),
        *_restarts(result.restarts, result.traces),
        *_own_specs(result.specs, result.traces),
        *section("Indices", paragraphs([", ".join(wording.index_notes(result)) + "."])),
        "",
        f"Engine: {result.engine.name} {result.engine.version}",
    ]
    return "\n".join(lines)


def diagnosis_text(diagnosis: Diagnosis, model: Model, traces: Sequence[Trace]) -> str:
    """For a model that was checked by hand, or edited."""
    lines = [
        *_verdicts(diagnosis),
        *_structure(diagnosis.structure),
        *_stability(diagnosis.stability, model),
        *_process(diagnosis.process, model, traces[0]),
        *_restarts(diagnosis.restarts, traces),
        *_own_specs(diagnosis.specs, traces),
    ]
    return "\n".join(lines).strip("\n")


def _verdicts(found: Diagnosis | Result) -> list[str]:
    structure, process, edited = found.structure, found.process, found.edited
    return [
        *([f"Structure: {structure.verdict}"] if structure else []),
        *([f"Stability: {found.stability.verdict}"] if found.stability else []),
        *([f"Process:   {process.verdict}"] if process else []),
        *paragraphs([wording.edited_note(edited)] if edited else [], 0),
    ]


def _structure(structure: Structure | None) -> list[str]:
    if structure is None:
        return []
    lines = [line for spec in structure.specs for line in marked(spec.holds, spec.meaning)]
    lines += paragraphs([f"{f.message} {f.advice}" for f in structure.findings], bullet="* ")
    return section("Structure: do the final clusters fit the data?", lines)


def _stability(stability: Stability | None, model: Model) -> list[str]:
    notes = stability_notes(stability, model) if stability else []
    return section("Stability: do the clusters come back on other samples?", paragraphs(notes))


def _process(process: Process | None, model: Model, trace: Trace) -> list[str]:
    if process is None:
        return []
    judged = [] if process.reason else process.specs
    lines = [line for spec in judged for line in marked(spec.holds, spec.meaning)]
    lines += paragraphs(wording.process_notes(process, trace))
    for violation in process.details[:_VIOLATIONS_SHOWN]:
        lines += paragraphs([wording.violation_note(violation, model.runs[0])], bullet="* ")
        lines += paragraphs(wording.move_notes(violation, trace), 3)
    if (more := len(process.details) - _VIOLATIONS_SHOWN) > 0:
        lines += paragraphs(
            [f"And {wording.counted(more, 'more violation')}: see --json."], bullet="* "
        )
    return section("Process: did the run improve steadily (Definition 3)?", lines)


def _restarts(restarts: Mapping[str, Tally], traces: Sequence[Trace]) -> list[str]:
    notes = [restart_note(check, tally) for check, tally in restarts.items()]
    seeds = f"seeds {traces[0].origin.seed} to {traces[-1].origin.seed}"
    return section(f"Restarts ({seeds}; the verdicts above are the first one's)", paragraphs(notes))


def _own_specs(specs: Sequence[SpecResult], traces: Sequence[Trace]) -> list[str]:
    return section("Your specs", [line for spec in specs for line in spec_lines(spec, traces)])
