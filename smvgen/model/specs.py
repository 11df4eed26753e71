"""The specs that decide the verdicts, and those that make the checker show its evidence."""

from collections.abc import Iterator, Sequence

from smvgen.model.model import Role, Spec
from smvgen.model.parsing import parse
from smvgen.structure import RULES

WHOLE_RUN = "whole_run_if_invalid"
SEAL = "as_recorded"
"""The closing invariant, which the template writes."""
# If one of these specs is false and the others of its verdict hold, the verdict is inconclusive.
STRONG_EVIDENCE, MEASURED = "evidence_is_strong", "stability_is_measured"
ALL_STABLE = "every_cluster_is_stable"
WEAK, UNMEASURED, UNSTABLE_LOST = "weakEvidence", "stabilityUnknown", "unstableLost"
TALLIED = ("process", "structure")
"""The verdicts that every restart gets."""

_ENDS_AT_BEST = "EF (conv & deal & maxDunn & minDiam)"
_IMPROVES = "E [DunnUp U maxDunn] & E [diamDown U minDiam]"
_DEFINITION_3 = f"{_ENDS_AT_BEST} & {_IMPROVES}"


def run_specs(checks: Sequence[str], n_runs: int) -> list[Spec]:
    # With restarts, the verdicts are about the first run, and the users' specs about the tree.
    some, every = (
        ("EX (restart[0] & ({}))", "AX (restart[0] -> ({}))") if n_runs > 1 else ("{}",) * 2
    )
    specs = [
        built_in(
            "obeys_graph",
            "AG (ended -> AX (ended & !changed))",
            Role.GRAPH,
            "The run is a path of its program graph: nothing moves after the end.",
        )
    ]
    if "process" in checks:
        specs += _process(some)
    if "structure" in checks:
        specs += [
            built_in(
                rule.spec, some.format(_free_of(rule.proposition)), Role.STRUCTURE, rule.meaning
            )
            for rule in RULES
        ]
        meaning = "The evidence is strong enough for a verdict."
        specs.append(
            built_in(STRONG_EVIDENCE, some.format(_free_of(WEAK)), Role.STRUCTURE, meaning)
        )
    if "stability" in checks:
        specs += _stability()
    if n_runs > 1:
        specs += [spec for check in TALLIED if check in checks for spec in _restarts(check)]
    if "process" in checks:
        meaning = (
            "A false EF or EU has a counterexample of one state; this one shows the whole run."
        )
        formula = every.format(f"({_DEFINITION_3}) | AG !done")
        specs.append(built_in(WHOLE_RUN, formula, Role.DIAGNOSTIC, meaning))
    return specs


def restart_spec_names(check: str) -> tuple[str, str, str]:
    """Some restart is valid; every one is; and the spec whose counterexample is a witness."""
    return f"some_{check}_valid", f"every_{check}_valid", f"no_{check}_valid"


def _process(about: str) -> Iterator[Spec]:
    meaning = "The run ends, and ends at its best Dunn and its best diam."
    yield built_in("ends_at_best", about.format(_ENDS_AT_BEST), Role.PROCESS, meaning)
    meaning = "Dunn never falls, and diam never rises, before reaching its best."
    yield built_in("improves_steadily", about.format(_IMPROVES), Role.PROCESS, meaning)


def _stability() -> Iterator[Spec]:
    # A mean below the bar has a resample below it, so the counterexample can end in that one.
    meaning = "Every cluster comes back on other samples of the data."
    yield built_in(ALL_STABLE, f"AG !{UNSTABLE_LOST}", Role.STABILITY, meaning)
    meaning = "There are clusters, and each is in some resample."
    yield built_in(MEASURED, f"EF resampled & !{UNMEASURED}", Role.STABILITY, meaning)


def _restarts(check: str) -> Iterator[Spec]:
    if check == "process":
        valid = f"conclusive & {_DEFINITION_3}"
    else:
        valid = _free_of(*(rule.proposition for rule in RULES), WEAK)
    some, every, none = restart_spec_names(check)
    yield built_in(some, f"EX ({valid})", Role.RESTARTS, f"Some restart's {check} is valid.")
    yield built_in(every, f"AX ({valid})", Role.RESTARTS, f"Every restart's {check} is valid.")
    meaning = "The counterexample enters a valid restart, if there is one."
    yield built_in(none, f"AX !({valid})", Role.DIAGNOSTIC, meaning)


def _free_of(*faults: str) -> str:
    return f"EF (done & {' & '.join(f'!{fault}' for fault in faults)})"


def built_in(name: str, text: str, role: Role, meaning: str) -> Spec:
    return Spec(name, parse(text), role, meaning)
