"""An engine's answers, tied to the specs and the states of the model that they are about."""

from collections.abc import Sequence
from functools import cached_property

from smvgen.diagnosis.findings import Path, ResamplePath, SpecResult
from smvgen.diagnosis.locating import breaking_state
from smvgen.diagnosis.matching import match, parsed
from smvgen.diagnosis.replay import ReplayError, Walk, replay, watched_names
from smvgen.engines.labelling import Labelling
from smvgen.engines.protocol import Answer, Counterexample, Engine, Question, SpecAnswer
from smvgen.errors import EngineCrashError, InputError, ModelError, SmvgenError
from smvgen.model.formulas import Formula
from smvgen.model.model import Model, Role, Spec


def decide(
    model: Model, smv: str, engine: Engine, timeout: float, customised: bool = False
) -> "Answers":
    """An answer that leaves a spec out, or contradicts the model, is an error and no verdict.

    `customised`: the text is from a user's templates, which may change the model.
    """
    plain = None if customised or model.encoding == "paper" else model
    answer = engine.ask(Question(smv, plain, watched_names(model), timeout=timeout))
    fault = ModelError if customised else EngineCrashError
    answers = Answers(model, answer, fault=fault)
    for spec in model.specs:
        if spec.name in answers.missing:
            reason = f"The engine gave no answer to {spec.name}: {spec.text}"
            raise fault(". ".join([reason, *answer.warnings]))
        if spec.role is Role.GRAPH and not answers.by_name[spec.name].holds:
            raise ModelError(f"The run is no path of its program graph: {spec.text} is false.")
    if answers.edited and not customised:
        raise fault(f"The engine's values of {', '.join(answers.edited)} contradict the run.")
    return answers


class Answers:
    def __init__(
        self,
        model: Model,
        answer: Answer,
        *,
        edited: Sequence[str] = (),
        missing: Sequence[str] = (),
        withheld: bool = False,
        fault: type[SmvgenError] = InputError,
    ) -> None:
        """`edited` and `missing` add to what the answer shows. `withheld`: give no verdicts.

        `fault` is raised for a counterexample that does not fit, and says who is to blame.
        """
        self.model, self.answer, self.withheld, self.fault = model, answer, withheld, fault
        self.engine = answer.engine
        matched = match(model, answer.specs)
        self.seal, self.added = matched.seal, matched.added
        self.by_name = {
            name: given for name, given in matched.by_name.items() if given.holds is not None
        }
        paths = [given.counterexample for given in answer.specs if given.counterexample]
        try:
            self._walks = {id(path): replay(model, path) for path in paths}
        except ReplayError as error:
            raise fault(str(error)) from error
        names = {*edited, *(name for walk in self._walks.values() for name in walk.edited)}
        broken_seal = ["some propositions"] if self.seal and self.seal.holds is False else []
        self.edited = sorted(names) or broken_seal
        """What differs between the model that was checked and the recorded one."""
        self.missing = [*(s.name for s in model.specs if s.name not in self.by_name), *missing]
        """The names of the recorded specs that got no answer."""

    @cached_property
    def labelling(self) -> Labelling:
        return Labelling(self.model)

    def results(self, role: Role, explained: bool = True) -> list[SpecResult]:
        """Empty unless all the specs with that role were answered."""
        specs = [spec for spec in self.model.specs if spec.role is role]
        if self.withheld or not all(spec.name in self.by_name for spec in specs):
            return []
        return [self._result(spec, spec.meaning, explained) for spec in specs]

    def own(self) -> list[SpecResult]:
        """The user's recorded specs, answered or not, then those that were added to the text."""
        recorded = [self._result(s, "", True) for s in self.model.specs if s.role is Role.USER]
        return recorded + [
            SpecResult(a.name, a.formula, a.holds, "", self._path(a, self.formula_of(a)))
            for a in self.added
        ]

    def formula_of(self, added: SpecAnswer) -> Formula | None:
        """None unless it speaks of recorded propositions alone, and a step is an iteration."""
        formula = parsed(added.formula)
        if formula is None or self.model.encoding == "paper" or added.kind not in ("CTL", "LTL"):
            return None
        known = all(leaf.op in self.model.propositions for leaf in formula.leaves())
        return formula if known else None

    def evidence(self, name: str) -> tuple[Counterexample, Walk]:
        path = self.by_name[name].counterexample if name in self.by_name else None
        if path is None:
            raise self.fault(f"The counterexample of {name} is missing.")
        return path, self._walks[id(path)]

    def _result(self, spec: Spec, meaning: str, explained: bool) -> SpecResult:
        given = self.by_name.get(spec.name)
        path = self._path(given, spec.formula) if given and explained else None
        return SpecResult(spec.name, spec.text, given.holds if given else None, meaning, path)

    def _path(self, answer: SpecAnswer, formula: Formula | None) -> Path | None:
        if answer.counterexample is None:
            return None
        states = list(dict.fromkeys(self._walks[id(answer.counterexample)].states))
        located = None
        if formula and not self.edited:
            located = breaking_state(self.labelling, formula, states)
        if located is None and answer.counterexample.loop is not None:
            # Every endless path ends in some resample, which is not to blame for that.
            states = [state for state in states if state not in self.model.resample_states]
        state = states[-1] if located is None else located
        restart = self.model.run_of(state)
        run = self.model.runs[restart]
        passed = range(run.first, min(state + 1, run.done))
        # Edited steps can skip iterations.
        shown = sorted({*passed} & {*states}) if located is None else passed
        iterations = [visited - run.first + 1 for visited in shown]
        if state in self.model.resample_states:
            resample = self.model.resample_states.index(state)
            return ResamplePath(iterations, True, [], run.seed, restart, resample)
        return Path(iterations, state == run.done, [], run.seed, restart)
