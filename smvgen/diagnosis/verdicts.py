"""Verdicts from a checker's answers and counterexamples, never from the model's own arrays."""

import re
from collections.abc import Sequence
from itertools import islice

import numpy as np

from smvgen.diagnosis.findings import (
    Diagnosis,
    Path,
    Process,
    SpecResult,
    Structure,
    Tally,
    Verdict,
)
from smvgen.diagnosis.matching import Matched
from smvgen.diagnosis.objects import blame, named_objects
from smvgen.diagnosis.replay import ReplayError, Walk, replay
from smvgen.engines.protocol import Counterexample, SpecAnswer
from smvgen.model.building import rs_names
from smvgen.model.model import Model, Role, Spec
from smvgen.model.specs import WHOLE_RUN, restart_spec_names
from smvgen.structure import Finding
from smvgen.traces import History, Trace


def diagnose(
    model: Model, traces: Sequence[Trace], matched: Matched, findings: tuple[Finding, ...] = ()
) -> Diagnosis:
    """A verdict whose specs were not all answered is None."""
    reader = _Reader(model, traces, matched)
    users = [spec for spec in model.specs if spec.role is Role.USER and spec.name in reader.answers]
    specs = [reader.explained(reader.answers[spec.name], str(spec.formula)) for spec in users]
    specs += [reader.explained(answer, answer.formula) for answer in matched.added]
    tallies = {check: reader.tally(check) for check in ("process", "structure")}
    return Diagnosis(
        process=reader.process(),
        structure=reader.structure(findings),
        restarts={check: tally for check, tally in tallies.items() if tally},
        specs=specs,
        edited=reader.edited(),
    )


class _Reader:
    def __init__(self, model: Model, traces: Sequence[Trace], matched: Matched) -> None:
        self.model, self.traces, self.seal = model, traces, matched.seal
        self.answers = matched.by_name
        every = [*matched.by_name.values(), *matched.added, *filter(None, [matched.seal])]
        paths = [answer.counterexample for answer in every if answer.counterexample]
        self.walks = {id(path): replay(model, path) for path in paths}

    def edited(self) -> list[str]:
        names = {name for walk in self.walks.values() for name in walk.edited}
        if not names and self.seal and not self.seal.holds:
            return ["some propositions"]
        return sorted(names)

    def process(self) -> Process | None:
        specs = self._results(Role.PROCESS)
        if not specs or WHOLE_RUN not in self.answers:
            return None
        run, trace = self.model.runs[0], self.traces[0]
        if run.why_inconclusive:
            reason = trace.origin.final_only or run.why_inconclusive
            return Process(Verdict.INCONCLUSIVE, specs, reason)
        if all(spec.holds for spec in specs):
            return Process(Verdict.VALID, specs, vacuous=not any(run.moved[1:]))
        path, walk = self._evidence(WHOLE_RUN)
        trends = path.values("DunnUp"), path.values("diamDown")
        if walk.states[-1] != run.done or None in (trends[0][0], trends[1][0]):
            raise ReplayError("The counterexample does not show the whole run with its DEFINEs.")
        violations = sorted(
            {
                state
                for state, *values in zip(walk.states, *trends, strict=True)
                if run.first <= state < run.done and "FALSE" in values
            }
        )
        details = blame(trace.history, violations)
        cause = list(range(violations[0], run.done)) if violations else []
        objects = named_objects(details)
        return Process(Verdict.INVALID, specs, "", False, violations, cause, objects, details)

    def structure(self, findings: tuple[Finding, ...]) -> Structure | None:
        if not (specs := self._results(Role.STRUCTURE)):
            return None
        valid = all(spec.holds for spec in specs)
        return Structure(Verdict.VALID if valid else Verdict.INVALID, specs, findings)

    def tally(self, check: str) -> Tally | None:
        some, every, none = names = restart_spec_names(check)
        if not all(name in self.answers for name in names):
            return None
        some_valid, every_valid = (bool(self.answers[name].holds) for name in (some, every))
        witness = self._seed_entered(none) if some_valid else None
        return Tally(
            some_valid, every_valid, witness, None if every_valid else self._seed_entered(every)
        )

    def explained(self, answer: SpecAnswer, formula: str) -> SpecResult:
        path = None
        if answer.counterexample:
            walk = self.walks[id(answer.counterexample)]
            run = self.model.runs[walk.run]
            states = [
                state for state in dict.fromkeys(walk.states) if run.first <= state < run.done
            ]
            iterations = [state - run.first + 1 for state in states]
            reaches_end = walk.states[-1] == run.done
            history = self.traces[walk.run].history
            objects = (
                _movers(history, iterations[-1], formula) if states and not reaches_end else []
            )
            path = Path(iterations, reaches_end, objects, run.seed, walk.run)
        return SpecResult(answer.name, formula, answer.holds, counterexample=path)

    def _results(self, role: Role) -> list[SpecResult]:
        specs: list[Spec] = [spec for spec in self.model.specs if spec.role is role]
        if not all(spec.name in self.answers for spec in specs):
            return []
        return [
            SpecResult(spec.name, str(spec.formula), self.answers[spec.name].holds, spec.meaning)
            for spec in specs
        ]

    def _evidence(self, name: str) -> tuple[Counterexample, Walk]:
        path = self.answers[name].counterexample
        if path is None:
            raise ReplayError(f"The counterexample of {name} is missing.")
        return path, self.walks[id(path)]

    def _seed_entered(self, name: str) -> int | None:
        _, walk = self._evidence(name)
        if walk.states[-1] == 0:
            raise ReplayError(f"The counterexample of {name} enters no restart.")
        return self.model.runs[walk.run].seed


def _movers(history: History, iteration: int, formula: str) -> list[int]:
    moves = next(islice(history.moves(), iteration - 1, None))
    named = set(re.findall(r"rs\[\d+\]", formula))
    codes = [code for code, name in enumerate(rs_names(history)) if name in named]
    involved = np.isin(moves.before, codes) | np.isin(moves.after, codes)
    rows: list[int] = (moves.rows[involved] if involved.any() else moves.rows).tolist()
    return rows
