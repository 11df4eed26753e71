"""Which of an engine's answers belongs to which spec of the model."""

from collections.abc import Sequence
from dataclasses import dataclass

from smvgen.engines.protocol import SpecAnswer
from smvgen.errors import InputError
from smvgen.model.formulas import Formula
from smvgen.model.model import Model, Role
from smvgen.model.parsing import parse_printed


@dataclass(frozen=True)
class Matched:
    by_name: dict[str, SpecAnswer]
    seal: SpecAnswer | None
    """The invariant that holds while every proposition is as recorded."""
    added: list[SpecAnswer]


def match(model: Model, answers: Sequence[SpecAnswer]) -> Matched:
    """By formula, since a plain NuSMV run prints no names and an edited spec keeps its name."""
    unclaimed = [(answer, parsed(answer.formula)) for answer in answers]
    by_name = {}
    # Users' specs go last, so that one which repeats a built-in spec cannot take its answer.
    for spec in sorted(model.specs, key=lambda spec: spec.role is Role.USER):
        # Printing and parsing flattens the chains of & and |, as it has in the answers.
        forms = [parsed(str(form)) for form in (spec.formula, model.encoded(spec.formula))]
        for position, (answer, formula) in enumerate(unclaimed):
            # A user's longest spec may be too deep to parse once NuSMV has bracketed it.
            unreadable = formula is None and spec.role is Role.USER and answer.name == spec.name
            if unreadable or (formula and formula in forms and answer.name in ("", spec.name)):
                by_name[spec.name] = unclaimed.pop(position)[0]
                break
    rest = [answer for answer, _ in unclaimed]
    seal = next((answer for answer in rest if answer.formula == model.fingerprint), None)
    return Matched(by_name, seal, [answer for answer in rest if answer is not seal])


def parsed(text: str) -> Formula | None:
    try:
        return parse_printed(text)
    except InputError:
        return None  # SMV has more operators than specs over propositions
