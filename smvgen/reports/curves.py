"""The curves by which a run's process is judged."""

from collections.abc import Sequence
from typing import NamedTuple

from smvgen.reports.result import Result


class Curve(NamedTuple):
    name: str
    rises: bool
    """Whether higher is better."""
    values: Sequence[float]
    violations: list[int]
    """The iterations in which it got worse. One that only an edited model has is in every curve."""


def curves_of(result: Result) -> list[Curve]:
    run = result.model.runs[0]
    violations = result.process.violations if result.process else []
    by_trend = {
        "DunnUp": ("Dunn", True, run.dunn),
        "diamDown": ("diam", False, run.diam),
        "trustUp": ("Trust", True, run.trust),
    }
    steady = {name: result.model.propositions[name].holds_in(violations) for name in run.trends}
    unexplained = [all(truths) for truths in zip(*steady.values(), strict=True)]

    def curve(trend: str) -> Curve:
        facts = zip(violations, steady[trend], unexplained, strict=True)
        return Curve(*by_trend[trend], [at for at, holds, edited in facts if edited or not holds])

    return list(map(curve, run.trends))
