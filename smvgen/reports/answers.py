"""An engine's answers about any SMV file, with no run behind it."""

from typing import Any

from smvgen.engines.protocol import Answer, Counterexample, SpecAnswer
from smvgen.reports.terminal import marked, paragraphs
from smvgen.version import REPORT_FORMAT

_STATES_SHOWN = 30
_VALUES_SHOWN = 20


def answer_dict(answer: Answer) -> dict[str, Any]:
    return {
        "format": REPORT_FORMAT,
        "engine": vars(answer.engine),
        "specs": list(map(_spec_dict, answer.specs)),
        "warnings": list(answer.warnings),
    }


def _spec_dict(spec: SpecAnswer) -> dict[str, Any]:
    path = spec.counterexample
    return vars(spec) | {"counterexample": path and {"changes": path.changes, "loop": path.loop}}


def answer_text(answer: Answer) -> str:
    lines = [] if answer.specs else ["The model has no specs."]
    for spec in answer.specs:
        name = f"{spec.name}: " if spec.name else ""
        kind = "" if spec.kind == "CTL" else f" ({spec.kind})"
        lines += marked(spec.holds, f"{name}{spec.formula}{kind}")
        if spec.counterexample:
            lines += paragraphs(_states(spec.counterexample), 3)
    lines += paragraphs(answer.warnings, 0)
    return "\n".join([*lines, f"Engine: {answer.engine.name} {answer.engine.version}"])


def _states(counterexample: Counterexample) -> list[str]:
    lines = []
    for position, changes in enumerate(counterexample.changes[:_STATES_SHOWN]):
        values = [f"{name}={value}" for name, value in changes.items()]
        shown = values[:_VALUES_SHOWN] + ["..."] * (len(values) > _VALUES_SHOWN)
        loop = " (the loop starts here)" if position == counterexample.loop else ""
        lines.append(f"state {position + 1}{loop}: {' '.join(shown) or 'no change'}")
    more = len(counterexample.changes) - _STATES_SHOWN
    return lines + [f"and {more:,} more states: see --json"] * (more > 0)
