"""Answers from outside: about a stored model that people may have edited, or checked by hand."""

import re
from dataclasses import replace

from smvgen.diagnosis.answers import Answers
from smvgen.diagnosis.matching import match
from smvgen.diagnosis.replay import replay, watched_names
from smvgen.engines import output
from smvgen.engines.explicit import Explicit, counterexample, decoded
from smvgen.engines.faults import COMPASSION_WARNING
from smvgen.engines.output import XmlTrace
from smvgen.engines.protocol import Answer, Counterexample, Engine, Question, SpecAnswer
from smvgen.engines.scrutiny import has_fairness, undecided
from smvgen.errors import InputError
from smvgen.model.model import Model, Proposition, Role, as_ranges
from smvgen.model.rendering import render_model
from smvgen.model.specs import SEAL

_FAIRNESS = "the fairness constraints"


def from_output(model: Model, text: str, where: object) -> Answers:
    """From what NuSMV printed, or from XML traces."""
    _require_fingerprint(model, text, where)
    answer = Answer(output.read_banner(text), tuple(s for _, s in output.read_verdicts(text)))
    # NuSMV also warns of empty sets for an LTL spec that cannot be false. If the model itself is
    # empty, comparing the answers with the recorded model shows it.
    if not any(re.search(r"\b[XFGUYZHOS]\b", spec.formula) for spec in answer.specs):
        output.refuse_empty_models(text)
    is_whole, traces = match(model, answer.specs).seal is not None, output.read_xml_traces(text)
    if not is_whole and not traces:
        raise InputError(f"{where} is cut short: the verdict on the closing invariant is missing.")
    if output.warns_of_compassion(text):
        # The output does not tell whether any path is fair, so the LTL answers say nothing either.
        specs = tuple(map(undecided, answer.specs))
        answer = replace(answer, specs=specs, warnings=(COMPASSION_WARNING,))
        return Answers(model, answer, edited=[_FAIRNESS], withheld=True)
    return _compared(model, answer) if is_whole else _from_traces(model, answer, traces)


def from_edited(model: Model, text: str, where: object, engine: Engine, timeout: float) -> Answers:
    """From an engine's check of the model's text as it now stands."""
    _require_fingerprint(model, text, where)
    # The explicit engine can stand in as long as the text says no more than the stored model.
    stands_in = isinstance(engine, Explicit) and text == render_model(model)
    states = model if stands_in else None
    answer = engine.ask(Question(text, states, watched_names(model), timeout=timeout))
    if match(model, answer.specs).seal is None and not stands_in:
        raise InputError(f"{where} has lost its closing INVARSPEC, which ties it to the run.")
    if has_fairness(text):
        return Answers(model, answer, edited=[_FAIRNESS], withheld=True)
    return _compared(model, answer)


def _require_fingerprint(model: Model, text: str, where: object) -> None:
    code = re.sub(r"(?m)^\s*-- (?!invariant).*", "", text)  # comments hold users' text
    found = set(re.findall(r"\brun_[0-9a-f]{16}\b", code))
    if others := found - {model.fingerprint}:
        raise InputError(f"{where} is of another run: {min(others)}, not {model.fingerprint}.")
    if not found:
        raise InputError(
            f"{where} lacks this run's fingerprint, {model.fingerprint}: "
            "it is cut short, not saved as UTF-8, or about another model."
        )


def _compared(model: Model, answer: Answer) -> Answers:
    """Edited transitions or fairness can turn specs true, with no counterexample to show it."""
    given = Answers(model, answer)
    if given.edited:
        refuted = [spec for spec in given.by_name.values() if not spec.holds]
        given.withheld = not all(spec.counterexample for spec in refuted)
        return given
    formulas = {id(added): given.formula_of(added) for added in given.added}
    formulas |= {
        id(given.by_name[spec.name]): spec.formula
        for spec in model.specs
        if spec.name in given.by_name
    }
    specs = []
    for spec in answer.specs:
        if (formula := formulas.get(id(spec))) and spec.holds is not None:
            path = counterexample(given.labelling, formula)
            if spec.holds != (path is None):
                return Answers(model, answer, edited=["the steps"], withheld=True)
            if path and not spec.counterexample:  # NuSMV -dcx prints none
                spec = replace(spec, counterexample=decoded(model, path, watched_names(model)))
        specs.append(spec)
    return Answers(model, replace(answer, specs=tuple(specs)))


def _from_traces(model: Model, printed: Answer, traces: list[XmlTrace]) -> Answers:
    """A trace has no verdicts, so they are decided again on the values that it shows."""
    walks = [replay(model, trace.path) for trace in traces]
    first_run = range(model.runs[0].done + 1)
    whole = [
        (t.path, w.states)
        for t, w in zip(traces, walks, strict=True)
        if {*first_run} <= {*w.states}
    ]
    decided: tuple[SpecAnswer, ...] = ()
    if whole:
        shown = _as_shown(model, *whole[-1])
        decided = Explicit().ask(Question("", shown, watched_names(model))).specs
    if printed.specs:
        # The output names its specs, but does not end as a whole one does.
        others = match(model, printed.specs).added if whole else list(printed.specs)
    else:
        others = _unaccounted(model, traces, decided)
    return Answers(
        model,
        replace(printed, specs=(*decided, *others)),
        edited=[name for walk in walks for name in walk.edited],
        missing=[SEAL] if printed.specs else [],
    )


def _unaccounted(
    model: Model, traces: list[XmlTrace], decided: tuple[SpecAnswer, ...]
) -> list[SpecAnswer]:
    """Each trace refutes some spec. If no recorded one has such a trace, it is an added one."""

    def shape(kind: str, path: Counterexample) -> tuple[str, bool, int]:
        return kind, path.loop is not None, len(set(path.values("step")))

    shapes = [shape(spec.kind, spec.counterexample) for spec in decided if spec.counterexample]
    # Engines differ in the restart that they pick, and in how far they follow it.
    tallies = {spec.name for spec in model.specs if spec.role in (Role.RESTARTS, Role.DIAGNOSTIC)}
    any_length = sum(spec.name in tallies and not spec.holds for spec in decided)
    any_length *= len(model.runs) > 1
    others = []
    for number, (kind, path) in enumerate(traces, 1):
        if shape(kind, path) in shapes:
            shapes.remove(shape(kind, path))
        elif any_length and shape(kind, path)[:2] == ("CTL", False):
            any_length -= 1
        elif kind or not decided:
            name = " ".join(filter(None, ["the", kind, f"spec of trace {number}"]))
            others.append(SpecAnswer("", name, kind, False, path))
    return others


def _as_shown(model: Model, trace: Counterexample, states: tuple[int, ...]) -> Model:
    propositions, seen = dict(model.propositions), set(states)
    unseen = [state for state in range(model.n_states) if state not in seen]
    for name in propositions.keys() & trace.changes[0].keys():
        values = dict(zip(unseen, propositions[name].holds_in(unseen), strict=True))
        values |= {s: v == "TRUE" for s, v in zip(states, trace.values(name), strict=True)}
        propositions[name] = Proposition(as_ranges(s for s in sorted(values) if values[s]))
    return replace(model, propositions=propositions)
