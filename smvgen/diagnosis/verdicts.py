"""Verdicts from a checker's answers and counterexamples, never from the model's own arrays."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from smvgen.diagnosis.answers import Answers
from smvgen.diagnosis.findings import (
    Diagnosis,
    Process,
    SpecResult,
    Stability,
    Structure,
    Tally,
    Verdict,
)
from smvgen.diagnosis.matching import parsed
from smvgen.diagnosis.objects import blame, named_objects
from smvgen.model import specs as built_in
from smvgen.model.facts import rows_with_id
from smvgen.model.formulas import TRUE
from smvgen.model.model import Role
from smvgen.model.resamples import mean_jaccard
from smvgen.model.subscripts import cluster_indices, clusters_named
from smvgen.structure import Finding
from smvgen.traces import Trace


def diagnose(
    answers: Answers, traces: Sequence[Trace], findings: tuple[Finding, ...] = ()
) -> Diagnosis:
    """A verdict whose specs were not all answered is None."""
    tallies = {check: _tally(answers, check) for check in built_in.TALLIED}
    return Diagnosis(
        process=_process(answers, traces[0]),
        structure=_structure(answers, findings),
        stability=_stability(answers),
        restarts={check: tally for check, tally in tallies.items() if tally},
        specs=[_with_objects(spec, traces) for spec in answers.own()],
        edited=answers.edited,
    )


def _process(answers: Answers, trace: Trace) -> Process | None:
    specs = answers.results(Role.PROCESS, explained=False)
    if not specs or built_in.WHOLE_RUN not in answers.by_name:
        return None
    run = answers.model.runs[0]
    if run.why_inconclusive:
        reason = trace.origin.final_only or run.why_inconclusive
        return Process(Verdict.INCONCLUSIVE, specs, reason)
    if all(spec.holds for spec in specs):
        return Process(Verdict.VALID, specs, vacuous=not any(run.moved[1:]))
    path, walk = answers.evidence(built_in.WHOLE_RUN)
    trends = list(map(path.values, run.trends))
    if run.done not in walk.states or any(values[0] is None for values in trends):
        raise answers.fault("The counterexample does not show the whole run with its DEFINEs.")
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


def _structure(answers: Answers, findings: tuple[Finding, ...]) -> Structure | None:
    specs = answers.results(Role.STRUCTURE, explained=False)
    return Structure(_verdict(specs, built_in.STRONG_EVIDENCE), specs, findings) if specs else None


def _stability(answers: Answers) -> Stability | None:
    model, specs = answers.model, answers.results(Role.STABILITY, explained=False)
    if not specs or model.resampling is None:
        return None
    verdict = _verdict(specs, built_in.MEASURED)
    if verdict is not Verdict.INVALID or answers.edited:
        return Stability(verdict, specs)
    state = answers.evidence(built_in.ALL_STABLE)[1].states[-1]
    if state not in model.resample_states:
        raise answers.fault(f"The counterexample of {built_in.ALL_STABLE} enters no resample.")
    resampling, resample = model.resampling, model.resample_states.index(state)
    means, there = mean_jaccard(resampling), resampling.jaccard[resample]

    def holds(family: str, column: int) -> bool:
        return model.propositions[f"{family}[{resampling.indices[column]}]"].holds_in([state])[0]

    measured = [column for column in np.argsort(means).tolist() if not np.isnan(means[column])]
    unstable = [column for column in measured if not holds("stable", column)]
    lost = [column for column in unstable if holds("lost", column)]
    if not lost:
        raise answers.fault(f"No unstable cluster is lost in resample {resample}.")
    worst = min(lost, key=there.__getitem__)
    names = [resampling.clusters[column] for column in unstable]
    return Stability(verdict, specs, names, resample, resampling.clusters[worst], there[worst])


def _verdict(specs: Sequence[SpecResult], precondition: str) -> Verdict:
    failed = {spec.name for spec in specs if not spec.holds}
    if failed - {precondition}:
        return Verdict.INVALID
    return Verdict.INCONCLUSIVE if failed else Verdict.VALID


def _tally(answers: Answers, check: str) -> Tally | None:
    some, every, none = names = built_in.restart_spec_names(check)
    if answers.withheld or not all(name in answers.by_name for name in names):
        return None
    some_valid, every_valid = (bool(answers.by_name[name].holds) for name in (some, every))
    witness = _seed_entered(answers, none) if some_valid else None
    offender = None if every_valid else _seed_entered(answers, every)
    return Tally(some_valid, every_valid, witness, offender)


def _seed_entered(answers: Answers, name: str) -> int | None:
    _, walk = answers.evidence(name)
    if walk.states[-1] == 0:
        raise answers.fault(f"The counterexample of {name} enters no restart.")
    return answers.model.runs[walk.run].seed


def _with_objects(spec: SpecResult, traces: Sequence[Trace]) -> SpecResult:
    path = spec.counterexample
    if path is None or path.reaches_end or not path.iterations:
        return spec
    objects = _movers(traces[path.restart], path.iterations[-1], spec.formula)
    return replace(spec, counterexample=replace(path, objects=objects))


def _movers(trace: Trace, iteration: int, text: str) -> list[int]:
    """Those that the spec names, else those of the clusters that it names, else all of them."""
    history = trace.history
    moves = next(islice(history.moves(), iteration - 1, None))
    formula = parsed(text) or TRUE
    ids = formula.arguments_of("moved", "together")
    clusters = clusters_named(formula, cluster_indices(history.names), "size")
    codes = [history.names.index(name) for name in clusters]
    named = np.isin(moves.rows, [row for id in ids for row in rows_with_id(trace, id)])
    involved = np.isin(moves.before, codes) | np.isin(moves.after, codes)
    chosen = next((flags for flags in (named, involved) if flags.any()), slice(None))
    rows: list[int] = moves.rows[chosen].tolist()
    return rows
