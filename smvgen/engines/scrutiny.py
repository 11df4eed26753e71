"""What NuSMV's answers leave in doubt, settled by asking it more. Both symbolic back ends do so."""

import re
import time
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace

from smvgen.engines.faults import COMPASSION_WARNING, REFUSALS, NoFairPathError
from smvgen.engines.protocol import Answer, Counterexample, Question, SpecAnswer
from smvgen.errors import EngineCrashError, EngineTimeoutError, ModelError

Ask = Callable[[Question], Answer]
_PROBE, _POSITION = "smvgen_no_fair_path", "smvgen_position"
_CRASHED = "The engine crashed on the trace of a bounded operator, so no spec has one here."
_STUCK = "The engine did not finish a trace under COMPASSION, so no spec has one here."
_COMMENT = re.compile(r"/--.*?--/|--[^\n]*", re.DOTALL)
_BRANCHING = re.compile(r"\b[AE](?:[FGX]\b| *\[)")


def scrutinised(ask: Ask, question: Question) -> Answer:
    deadline = time.monotonic() + question.timeout
    try:
        answer = _minding_compassion(ask, question)
    except EngineCrashError:
        if not _declares(question.smv, "ABF", "EBG", "BU"):
            raise
        answer = _minding_compassion(ask, replace(question, counterexamples=False))
        return replace(answer, warnings=(*answer.warnings, _CRASHED))
    if question.watch is not None:
        return answer  # a loop cannot be tried without all its values, and a run's are alike

    def on_lasso(path: Counterexample, start: int) -> Answer:
        smv = _added_to_main(question.smv, _held_to(path, start, answer.variables))
        seconds = max(deadline - time.monotonic(), 1)
        return _minding_compassion(ask, Question(smv, timeout=seconds, counterexamples=False))

    specs = list(answer.specs)
    for position, spec in enumerate(specs):
        if (path := spec.counterexample) and path.repeats:
            loop = _real_loop(spec, position, on_lasso, has_fairness(question.smv))
            specs[position] = replace(spec, counterexample=replace(path, loop=loop))
    return replace(answer, specs=tuple(specs))


def has_fairness(smv: str) -> bool:
    return _declares(smv, "FAIRNESS", "JUSTICE", "COMPASSION")


def _minding_compassion(ask: Ask, question: Question) -> Answer:
    """NuSMV heeds COMPASSION in LTL alone, and not when it looks whether any path is fair."""
    if not _declares(question.smv, "COMPASSION"):
        return ask(question)
    probed = _added_to_main(question.smv, f"LTLSPEC NAME {_PROBE} := FALSE;")
    started = time.monotonic()
    answer = ask(replace(question, smv=probed, counterexamples=False))
    if any(spec.name == _PROBE and spec.holds for spec in answer.specs):
        raise REFUSALS["no fair path"]()
    answer = replace(answer, specs=tuple(spec for spec in answer.specs if spec.name != _PROBE))
    refuted = any(spec.holds is False and not _is_branching(spec) for spec in answer.specs)
    if question.counterexamples and refuted:
        answer = _with_traces(ask, question, answer, time.monotonic() - started)
    specs = [undecided(spec) if _is_branching(spec) else spec for spec in answer.specs]
    warnings = (COMPASSION_WARNING,) if any(map(_is_branching, answer.specs)) else ()
    return replace(answer, specs=tuple(specs), warnings=(*answer.warnings, *warnings))


def _with_traces(ask: Ask, question: Question, verdicts: Answer, seconds_taken: float) -> Answer:
    """NuSMV 2.5.4 can search for ever for a loop that meets a COMPASSION constraint."""
    patience = min(3 + 20 * seconds_taken, max(question.timeout - seconds_taken, 1))
    try:
        return ask(replace(question, timeout=patience))
    except EngineTimeoutError:
        return replace(verdicts, warnings=(_STUCK,))


def undecided(spec: SpecAnswer) -> SpecAnswer:
    return replace(spec, holds=None, counterexample=None)


def _is_branching(spec: SpecAnswer) -> bool:
    return spec.kind == "CTL" or (spec.kind == "PSL" and bool(_BRANCHING.search(spec.formula)))


def _real_loop(
    spec: SpecAnswer,
    position: int,
    on_lasso: Callable[[Counterexample, int], Answer],
    with_fairness: bool,
) -> int | None:
    """NuSMV marks every state that the last one repeats, and only some of them start its loop.

    From some state on, a CTL trace stays within the states that show the fault, so the last fair
    loop is right. An LTL trace hides the formula's own states, so the loop must break the spec too.
    """
    path, branching = spec.counterexample, _is_branching(spec)
    assert path is not None
    if (not with_fairness and branching) or (not branching and len(path.repeats) == 1):
        return path.repeats[-1]
    for start in reversed(path.repeats):
        try:
            verdict = on_lasso(path, start).specs[position].holds
        except NoFairPathError:
            continue
        except ModelError:
            return None  # it prints values that it cannot read, so no loop is claimed
        if branching or verdict is False:
            return start
    return None


def _held_to(path: Counterexample, start: int, variables: Collection[str]) -> str:
    """SMV that leaves a model this one path, looping back to `start`."""
    last = len(path.changes) - 2
    sections = [
        f"VAR {_POSITION} : 0..{last + 1};",
        f"INIT {_POSITION} = 0;",
        f"TRANS next({_POSITION}) = ({_POSITION} = {last} ? {start} : {_POSITION} + 1);",
    ]
    values = dict(path.changes[0])

    def equations(names: Iterable[str]) -> list[str]:
        return [f"{name} = {values[name]}" for name in names if name in variables or not variables]

    for position, changes in enumerate(path.changes[1:]):
        # The first state has no inputs, and each later one lists those that led to it.
        state = equations(name for name in values if name in path.changes[0])
        values.update(changes)
        inputs = equations(name for name in values if name not in path.changes[0])
        sections.append(f"INVAR {_POSITION} = {position} -> {_all_of(state)};")
        sections.append(f"TRANS {_POSITION} = {position} -> {_all_of(inputs)};")
    return " ".join(sections)


def _all_of(terms: Sequence[str]) -> str:
    if len(terms) < 2:
        return terms[0] if terms else "TRUE"
    middle = len(terms) // 2
    return f"({_all_of(terms[:middle])} & {_all_of(terms[middle:])})"


def _added_to_main(smv: str, sections: str) -> str:
    """On the module's own line, so that the lines in NuSMV's complaints stay right."""
    header = re.search(r"\bMODULE\s+main(?![\w$#-])(\s*\(\s*\))?", _without_comments(smv))
    return f"{smv[: header.end()]} {sections} {smv[header.end() :]}" if header else smv


def _declares(smv: str, *keywords: str) -> bool:
    mentioned = "|".join(word for word in keywords if word in smv)
    as_word = rf"(?<![\w$#.-])(?:{mentioned})(?![\w$#-])"
    return bool(mentioned and re.search(as_word, _without_comments(smv)))


def _without_comments(smv: str) -> str:
    """Of the same length."""
    return _COMMENT.sub(lambda comment: " " * len(comment[0]), smv)
