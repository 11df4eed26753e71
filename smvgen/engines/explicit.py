"""The built-in back end: the labelling algorithm over {AF, EU, EX}, on the Model's own states."""

import operator
from collections import deque
from collections.abc import Callable
from functools import reduce

from smvgen.engines.protocol import Answer, Counterexample, EngineInfo, Question, SpecAnswer
from smvgen.errors import EngineUnavailableError
from smvgen.model.ctl import Formula
from smvgen.model.model import Model
from smvgen.version import __version__

States = frozenset[int]
TRUE = Formula("TRUE")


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
            formula = adequate(spec.formula)
            holds = 0 in labelling.states(formula)
            path = (
                None if holds else _decoded(model, labelling.evidence(formula, 0), question.watch)
            )
            answers.append(SpecAnswer(spec.name, str(spec.formula), "CTL", holds, path))
        return Answer(EngineInfo("explicit", __version__), tuple(answers))


def adequate(formula: Formula) -> Formula:
    """The same formula with no temporal operator but AF, EU and EX, and no ->."""
    operands = tuple(map(adequate, formula.operands))
    match formula.op, operands:
        case "AX", (p,):
            return _not(Formula("EX", (_not(p),)))
        case "EF", (p,):
            return Formula("EU", (TRUE, p))
        case "AG", (p,):
            return _not(Formula("EU", (TRUE, _not(p))))
        case "EG", (p,):
            return _not(Formula("AF", (_not(p),)))
        case "AU", (p, q):
            stuck = Formula("EU", (_not(q), Formula("&", (_not(p), _not(q)))))
            return Formula("&", (_not(stuck), Formula("AF", (q,))))
        case "->", (p, q):
            return Formula("|", (_not(p), q))
    return Formula(formula.op, operands)


def _not(formula: Formula) -> Formula:
    return Formula("!", (formula,))


class Labelling:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.everything = frozenset(range(model.n_states))
        self.predecessors: list[list[int]] = [[] for _ in self.everything]
        for state in self.everything:
            for successor in model.successors(state):
                self.predecessors[successor].append(state)
        # By identity: AU shares its operands, and comparing trees would walk every copy.
        self._labelled: dict[int, tuple[Formula, States]] = {}

    def states(self, formula: Formula) -> States:
        if id(formula) not in self._labelled:
            self._labelled[id(formula)] = formula, self._label(formula)
        return self._labelled[id(formula)][1]

    def _label(self, formula: Formula) -> States:
        match formula.op, list(map(self.states, formula.operands)):
            case "TRUE", _:
                return self.everything
            case "FALSE", _:
                return frozenset()
            case "!", [p]:
                return self.everything - p
            case "&", operands:
                return reduce(operator.and_, operands)
            case "|", operands:
                return reduce(operator.or_, operands)
            case "xor", [p, q]:
                return p ^ q
            case (("<->" | "xnor"), [p, q]):
                return self.everything - (p ^ q)
            case "EX", [p]:
                return frozenset(before for state in p for before in self.predecessors[state])
            case "EU", [p, q]:
                return self._spread_back(q, lambda state, _: state in p)
            case "AF", [p]:
                successors = self.model.successors
                return self._spread_back(p, lambda state, seen: seen.issuperset(successors(state)))
        ranges = self.model.propositions[formula.op].ranges
        return frozenset(state for low, high in ranges for state in range(low, high + 1))

    def _spread_back(self, start: States, admits: Callable[[int, set[int]], bool]) -> States:
        labelled, frontier = set(start), list(start)
        while frontier:
            for state in self.predecessors[frontier.pop()]:
                if state not in labelled and admits(state, labelled):
                    labelled.add(state)
                    frontier.append(state)
        return frozenset(labelled)

    def evidence(self, formula: Formula, state: int) -> list[int]:
        """A path from the state that shows why the formula has the value that it has there."""
        holds = state in self.states(formula)
        match formula.op, formula.operands:
            case "EX", (p,) if holds:
                successor = next(s for s in self.model.successors(state) if s in self.states(p))
                return [state, *self.evidence(p, successor)]
            case "EU", (p, q) if holds:
                path = self._shortest_path(state, self.states(p), self.states(q))
                return path[:-1] + self.evidence(q, path[-1])
            case "AF", _ if not holds:
                return self._lasso(state, self.everything - self.states(formula))
            case (("EX" | "EU" | "AF"), _):
                return [state]  # the claim is about all paths, and no single one shows it
            case (("&" | "|"), operands):
                deciding = [p for p in operands if (state in self.states(p)) == holds]
            case _, operands:
                deciding = list(operands)
        for operand in deciding:
            if len(path := self.evidence(operand, state)) > 1:
                return path
        return [state]

    def _shortest_path(self, start: int, through: States, goal: States) -> list[int]:
        came_from, queue = {start: start}, deque([start])
        while (state := queue.popleft()) not in goal:
            if state in through:
                fresh = [s for s in self.model.successors(state) if s not in came_from]
                came_from |= dict.fromkeys(fresh, state)
                queue.extend(fresh)
        path = [state]
        while path[-1] != start:
            path.append(came_from[path[-1]])
        return path[::-1]

    def _lasso(self, state: int, within: States) -> list[int]:
        visited: dict[int, None] = {}
        while state not in visited:
            visited[state] = None
            state = next(s for s in self.model.successors(state) if s in within)
        return [*visited, state]


def _decoded(model: Model, path: list[int], watch: frozenset[str] | None) -> Counterexample:
    columns = {"step": list(map(str, path))} | {
        name: ["TRUE" if holds else "FALSE" for holds in proposition.holds_in(path)]
        for name, proposition in model.propositions.items()
        if watch is None or name in watch
    }
    states = tuple(
        dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)
    )
    return Counterexample(states, path.index(path[-1]) if path[-1] in path[:-1] else None)
