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
# Not AG, whose counterexample would stop at the first fall.
_TRUST_NEVER_FALLS = "EG trustUp"


def run_specs(checks: Sequence[str], n_runs: int, repair: bool) -> list[Spec]:
    valid_process = _TRUST_NEVER_FALLS if repair else _DEFINITION_3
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
        specs += _repair(some) if repair else _process(some)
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
        valid = {
            "process": f"conclusive & {valid_process}",
            "structure": _free_of(*(rule.proposition for rule in RULES), WEAK),
        }
        for check in filter(checks.__contains__, TALLIED):
            specs += _restarts(check, valid[check])
    if "process" in checks:
        meaning = (
            "A false EF or EU has a counterexample of one state; this one shows the whole run."
        )
        formula = every.format(f"({valid_process}) | AG !done")
        specs.append(built_in(WHOLE_RUN, formula, Role.DIAGNOSTIC, meaning))
    return specs


def restart_spec_names(check: str) -> tuple[str, str, str]:
    """Some restart is valid; every one is; and the spec whose counterexample is a witness."""
    return f"some_{check}_valid", f"every_{check}_valid", f"no_{check}_valid"


def _process(about: str) -> Iterator[Spec]:
    meaning = "The run ends, with its clusters as far apart (Dunn) and as tight (diam) as ever."
    yield built_in("ends_at_best", about.format(_ENDS_AT_BEST), Role.PROCESS, meaning)
    meaning = (
        "Up to the iteration in which each is at its best, Dunn and diam do not get worse. "
        "Later ones do not count here."
    )
    yield built_in("improves_steadily", about.format(_IMPROVES), Role.PROCESS, meaning)


def _repair(about: str) -> Iterator[Spec]:
    meaning = "No step of the repair lowers the partition's trust."
    yield built_in("trust_never_falls", about.format(_TRUST_NEVER_FALLS), Role.PROCESS, meaning)


def _stability() -> Iterator[Spec]:
    # A mean below the bar has a resample below it, so the counterexample can end in that one.
    meaning = "Every cluster comes back on other samples of the data."
    yield built_in(ALL_STABLE, f"AG !{UNSTABLE_LOST}", Role.STABILITY, meaning)
    meaning = "There are clusters, and each is in some resample."
    yield built_in(MEASURED, f"EF resampled & !{UNMEASURED}", Role.STABILITY, meaning)


def _restarts(check: str, valid: str) -> Iterator[Spec]:
    some, every, none = restart_spec_names(check)
    yield built_in(some, f"EX ({valid})", Role.RESTARTS, f"Some restart's {check} is valid.")
    yield built_in(every, f"AX ({valid})", Role.RESTARTS, f"Every restart's {check} is valid.")
    meaning = "The counterexample enters a valid restart, if there is one."
    yield built_in(none, f"AX !({valid})", Role.DIAGNOSTIC, meaning)


def _free_of(*faults: str) -> str:
    return f"EF (done & {' & '.join(f'!{fault}' for fault in faults)})"


def built_in(name: str, text: str, role: Role, meaning: str) -> Spec:
    return Spec(name, parse(text), role, meaning)
