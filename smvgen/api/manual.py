"""Leads from models that people edited, or checked by hand, back to a stored run."""

import os
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from smvgen.api.report import passed
from smvgen.api.stored import StoredRun, load_run
from smvgen.diagnosis.findings import Diagnosis
from smvgen.diagnosis.matching import Matched, match
from smvgen.diagnosis.replay import replay, watched_names
from smvgen.diagnosis.verdicts import diagnose
from smvgen.engines import output
from smvgen.engines.choice import EngineChoice, choose_engine
from smvgen.engines.explicit import Explicit
from smvgen.engines.protocol import DEFAULT_TIMEOUT, Answer, Counterexample, Question, SpecAnswer
from smvgen.errors import InputError
from smvgen.files import read_text
from smvgen.model.model import Model, Proposition, Role
from smvgen.model.rendering import render_model
from smvgen.reports.answers import answer_dict
from smvgen.reports.document import diagnosis_dict
from smvgen.reports.terminal import paragraphs
from smvgen.reports.text import diagnosis_text

File = str | os.PathLike[str]


@dataclass(frozen=True, eq=False, repr=False)
class Explanation(Diagnosis):
    answer: Answer
    run: StoredRun

    def passed(self, fail_on: str | None = None) -> bool:
        """As `Report.passed`. An edited model, or one that lost a verdict, vouches for nothing."""
        roles = {spec.role for spec in self.run.model.specs}
        verdicts = {Role.PROCESS: self.process, Role.STRUCTURE: self.structure}
        if self.edited or any(role in roles and not found for role, found in verdicts.items()):
            return fail_on == "never" and passed(self, fail_on)
        return passed(self, fail_on)

    def to_dict(self) -> dict[str, Any]:
        header = answer_dict(replace(self.answer, specs=()))
        return header | diagnosis_dict(self, self.run.model)

    def __repr__(self) -> str:
        expected = any(spec.role is Role.PROCESS for spec in self.run.model.specs)
        missing = "No process verdict: Definition 3's specs are edited, or not answered here."
        return "\n".join(
            [
                *paragraphs([missing] if expected and not self.process else [], 0),
                diagnosis_text(self, self.run.model, self.run.traces),
                f"\nEngine: {self.answer.engine.name} {self.answer.engine.version}",
            ]
        )


def explain(folder: File, printed: File) -> Explanation:
    """Map what NuSMV printed about a stored run's model, or an XML trace, back to that run."""
    run, text = load_run(Path(folder)), read_text(Path(printed))
    _require_fingerprint(run.model, text, printed)
    if output.is_xml_trace(text):
        return _from_traces(run, list(output.read_xml_traces(text)))
    output.refuse_empty_models(text)
    specs = tuple(spec for _, spec in output.read_verdicts(text))
    answer = Answer(output.read_banner(text), specs)
    matched = match(run.model, specs)
    if matched.seal is None:
        raise InputError(
            f"{printed} is cut short: the verdict on the closing invariant is missing."
        )
    return _explanation(run, answer, matched)


def check_edited(
    smv: File, folder: File, *, engine: EngineChoice = "auto", timeout: float = DEFAULT_TIMEOUT
) -> Explanation:
    """Check a stored run's model as it now stands, and map its counterexamples back."""
    return check_against(load_run(Path(folder)), smv, engine, timeout)


def check_against(run: StoredRun, smv: File, engine: EngineChoice, timeout: float) -> Explanation:
    text = read_text(Path(smv))
    _require_fingerprint(run.model, text, smv)
    checker = choose_engine(engine)
    # The explicit engine can stand in as long as the text says no more than the stored model.
    stands_in = isinstance(checker, Explicit) and text == render_model(run.model)
    states = run.model if stands_in else None
    answer = checker.ask(Question(text, states, watched_names(run.model), timeout=timeout))
    matched = match(run.model, answer.specs)
    if matched.seal is None and not stands_in:
        raise InputError(f"{smv} has lost its closing INVARSPEC, which ties it to the run.")
    return _explanation(run, answer, matched)


def _require_fingerprint(model: Model, text: str, path: File) -> None:
    found = set(re.findall(r"\brun_[0-9a-f]{16}\b", text))
    if found - {model.fingerprint}:
        other = min(found - {model.fingerprint})
        raise InputError(f"{path} is of another run: {other}, not {model.fingerprint}.")
    if not found:
        raise InputError(
            f"{path} lacks this run's fingerprint, {model.fingerprint}: "
            "it is cut short, not saved as UTF-8, or about another model."
        )


def _explanation(run: StoredRun, answer: Answer, matched: Matched) -> Explanation:
    found = diagnose(run.model, run.traces, matched)
    if not found.edited:
        # Edited transitions or fairness can turn specs true with no counterexample to show it.
        recorded = Explicit().ask(Question("", run.model, frozenset())).specs
        given = matched.by_name
        if any(given[spec.name].holds != spec.holds for spec in recorded if spec.name in given):
            found = replace(found, process=None, structure=None, restarts={}, edited=["the steps"])
    return Explanation(**vars(found), answer=answer, run=run)


def _from_traces(run: StoredRun, traces: list[Counterexample]) -> Explanation:
    """An XML trace has no verdicts, so they are decided again on the values that it shows."""
    model = run.model
    walks = [replay(model, trace) for trace in traces]
    whole = [
        (trace, walk)
        for trace, walk in zip(traces, walks, strict=True)
        if set(walk.states) == set(range(model.runs[0].done + 1))
    ]
    specs: tuple[SpecAnswer, ...] = ()
    if whole:
        shown = _as_shown(model, whole[-1][0], whole[-1][1].states)
        specs = Explicit().ask(Question("", shown, watched_names(model))).specs
    partial = [
        SpecAnswer("", f"the spec of trace {number}", "CTL", False, trace)
        for number, trace in enumerate(traces, 1)
        if not whole
    ]
    answer = Answer(output.read_banner(""), (*specs, *partial))
    found = diagnose(model, run.traces, match(model, answer.specs))
    edited = sorted({*found.edited, *(name for walk in walks for name in walk.edited)})
    return Explanation(**vars(replace(found, edited=edited)), answer=answer, run=run)


def _as_shown(model: Model, trace: Counterexample, states: tuple[int, ...]) -> Model:
    propositions, last = dict(model.propositions), max(states)
    for name in propositions.keys() & trace.changes[0].keys():
        true = {s for s, value in zip(states, trace.values(name), strict=True) if value == "TRUE"}
        later = [bounds for bounds in propositions[name].ranges if bounds[1] > last]
        later = [(max(low, last + 1), high) for low, high in later]
        propositions[name] = Proposition((*((state, state) for state in sorted(true)), *later))
    return replace(model, propositions=propositions)
