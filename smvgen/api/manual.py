"""Leads from models that people edited, or checked by hand, back to a stored run."""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from smvgen.api.report import passed
from smvgen.api.stored import StoredRun, load_run
from smvgen.api.timeline import Timeline, is_timeline, open_timeline
from smvgen.diagnosis.answers import Answers
from smvgen.diagnosis.findings import Diagnosis
from smvgen.diagnosis.outside import from_edited, from_output
from smvgen.diagnosis.verdicts import diagnose
from smvgen.engines.choice import EngineChoice, choose_engine
from smvgen.engines.protocol import DEFAULT_TIMEOUT, Answer
from smvgen.files import read_text
from smvgen.model.model import Model
from smvgen.reports.answers import answer_dict
from smvgen.reports.document import diagnosis_dict
from smvgen.reports.specs import missing_note
from smvgen.reports.terminal import paragraphs
from smvgen.reports.text import diagnosis_text

File = str | os.PathLike[str]


@dataclass(frozen=True, eq=False, repr=False)
class Explanation(Diagnosis):
    missing: list[str]
    """The names of the stored model's specs that have no answer."""
    answer: Answer
    run: StoredRun

    @classmethod
    def of(cls, run: StoredRun, answers: Answers) -> "Explanation":
        found = diagnose(answers, run.traces)
        return cls(
            process=found.process,
            structure=found.structure,
            stability=found.stability,
            restarts=found.restarts,
            specs=found.specs,
            edited=found.edited,
            missing=answers.missing,
            answer=answers.answer,
            run=run,
        )

    def passed(self, fail_on: str | None = None) -> bool:
        """As `Report.passed`. An edited model, or one that lost a spec, vouches for nothing."""
        if self.edited or self.missing:
            return fail_on == "never" and not self.edited and passed(self, fail_on)
        return passed(self, fail_on)

    def to_dict(self) -> dict[str, Any]:
        header = answer_dict(replace(self.answer, specs=()))
        return (
            header
            | diagnosis_dict(self, self.run.model, self.run.traces[0])
            | {"missing": list(self.missing)}
        )

    def __repr__(self) -> str:
        notes = [*self.answer.warnings, *([missing_note(self.missing)] if self.missing else [])]
        return "\n".join(
            [
                *paragraphs(notes, 0),
                diagnosis_text(self, self.run.model, self.run.traces),
                f"\nEngine: {self.answer.engine.name} {self.answer.engine.version}",
            ]
        )


def explain(folder: File, printed: File) -> Explanation | Timeline:
    """Map what NuSMV printed about a stored model, or an XML trace, back to its run or timeline."""
    return _mapped_back(folder, lambda model: from_output(model, read_text(Path(printed)), printed))


def check_edited(
    smv: File, folder: File, *, engine: EngineChoice = "auto", timeout: float = DEFAULT_TIMEOUT
) -> Explanation | Timeline:
    """Check a stored model as it now stands, and map its counterexamples back."""
    return _mapped_back(folder, lambda model: _checked(model, smv, engine, timeout))


def check_against(run: StoredRun, smv: File, engine: EngineChoice, timeout: float) -> Explanation:
    return Explanation.of(run, _checked(run.model, smv, engine, timeout))


def _mapped_back(folder: File, answers: Callable[[Model], Answers]) -> Explanation | Timeline:
    if is_timeline(folder):
        lineage, model = open_timeline(Path(folder))
        return Timeline.of(lineage, answers(model))
    run = load_run(Path(folder))
    return Explanation.of(run, answers(run.model))


def _checked(model: Model, smv: File, engine: EngineChoice, timeout: float) -> Answers:
    return from_edited(model, read_text(Path(smv)), smv, choose_engine(engine), timeout)
