"""The built-in back end, which works on the Model's own states."""

from smvgen.engines.labelling import Labelling, adequate, settle
from smvgen.engines.linear import violating_path
from smvgen.engines.protocol import Answer, Counterexample, EngineInfo, Question, SpecAnswer
from smvgen.errors import EngineUnavailableError
from smvgen.model.formulas import Formula
from smvgen.model.model import Model
from smvgen.version import __version__


class Explicit:
    location = "built in"

    def ask(self, question: Question) -> Answer:
        model = question.model
        if model is None:
            raise EngineUnavailableError(
                "The explicit engine reads no SMV, so it cannot check files, program graphs, "
                "your templates or the paper's encoding: use PyNuSMV or NuSMV."
            )
        labelling = Labelling(model)
        answers = []
        for spec in model.specs:
            path = counterexample(labelling, spec.formula)
            shown = decoded(model, path, question.watch) if path else None
            formula = spec.formula
            answers.append(SpecAnswer(spec.name, str(formula), formula.logic, not path, shown))
        return Answer(EngineInfo("explicit", __version__), tuple(answers))


def counterexample(labelling: Labelling, formula: Formula) -> list[int] | None:
    """None if the formula holds. A path that goes on for ever ends with its last state twice."""
    if formula.logic == "LTL":
        path = violating_path(labelling.model, formula)
        return path and [*path, path[-1]]
    return None if labelling.values(formula)[0] else _evidence(labelling, formula, 0)


def _evidence(labelling: Labelling, formula: Formula, state: int) -> list[int]:
    """A path from the state that shows why the formula has the value that it has there."""
    holds = labelling.values(formula)[state]
    formula = adequate(formula)
    match formula.op, formula.operands:
        case "EX", (p,) if holds:
            successor = next(s for s in labelling.model.successors(state) if labelling.values(p)[s])
            return [state, *_evidence(labelling, p, successor)]
        case (("EU" | "AU"), _) if holds == (formula.op == "EU"):
            return _evidence_of_until(labelling, formula, state, holds)
        case (("EX" | "EU" | "AU"), _):
            return [state]  # the claim is about all paths, and no single one shows it
        case (("&" | "|"), operands):
            deciding = [p for p in operands if labelling.values(p)[state] == holds]
        case _, operands:
            deciding = list(operands)
    for operand in deciding:
        if len(path := _evidence(labelling, operand, state)) > 1:
            return path
    return [state]


def _evidence_of_until(labelling: Labelling, until: Formula, state: int, holds: bool) -> list[int]:
    held, reached = map(labelling.values, until.operands)
    for path in labelling.model.paths(state):
        value, end = settle([held[s] for s in path], [reached[s] for s in path], until.bounds)
        if value != holds:
            continue
        if end is None:
            return path[: until.bounds[1] + 1] if until.bounds else [*path, path[-1]]
        return path[:end] + _evidence(labelling, until.operands[-1 if holds else 0], path[end])
    raise AssertionError(f"No path from state {state} shows the value of {until}.")


def decoded(model: Model, path: list[int], watch: frozenset[str] | None) -> Counterexample:
    steps, numbers = zip(*map(model.counters, path), strict=True)
    columns = {"step": list(map(str, steps)), "resample_number": list(map(str, numbers))} | {
        name: ["TRUE" if holds else "FALSE" for holds in proposition.holds_in(path)]
        for name, proposition in model.propositions.items()
        if watch is None or name in watch
    }
    states = tuple(
        dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)
    )
    return Counterexample(states, len(path) - 2 if path[-2:-1] == path[-1:] else None)
