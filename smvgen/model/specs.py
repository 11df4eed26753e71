"""The specs that decide the verdicts, and those that make the checker show its evidence."""

from collections.abc import Iterator, Sequence

from smvgen.model.ctl import Formula, parse
from smvgen.model.model import Role, Spec
from smvgen.structure import RULES

WHOLE_RUN = "whole_run_if_invalid"

_ENDS_AT_BEST = "EF (conv & deal & maxDunn & minDiam)"
_IMPROVES = "E [DunnUp U maxDunn] & E [diamDown U minDiam]"
_DEFINITION_3 = f"{_ENDS_AT_BEST} & {_IMPROVES}"


def all_specs(checks: Sequence[str], n_runs: int, users: Sequence[Formula]) -> tuple[Spec, ...]:
    # With restarts, the verdicts are about the first run, and the users' specs about the tree.
    some, every = (
        ("EX (restart[0] & ({}))", "AX (restart[0] -> ({}))") if n_runs > 1 else ("{}",) * 2
    )
    specs = [
        _spec(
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
            _spec(rule.spec, some.format(_free_of(rule.proposition)), Role.STRUCTURE, rule.meaning)
            for rule in RULES
        ]
    if n_runs > 1:
        specs += [spec for check in checks for spec in _restarts(check)]
    specs += [
        Spec(f"spec_{number}", formula, Role.USER, "A spec of your own.")
        for number, formula in enumerate(users, 1)
    ]
    if "process" in checks:
        # Last, because NuSMV's show_traces saves the last trace unless told otherwise.
        meaning = (
            "A false EF or EU has a counterexample of one state; this one shows the whole run."
        )
        formula = every.format(f"({_DEFINITION_3}) | AG !done")
        specs.append(_spec(WHOLE_RUN, formula, Role.DIAGNOSTIC, meaning))
    return tuple(specs)


def restart_spec_names(check: str) -> tuple[str, str, str]:
    """Some restart is valid; every one is; and the spec whose counterexample is a witness."""
    return f"some_{check}_valid", f"every_{check}_valid", f"no_{check}_valid"


def _process(about: str) -> Iterator[Spec]:
    meaning = "The run ends, and ends at its best Dunn and its best diam."
    yield _spec("ends_at_best", about.format(_ENDS_AT_BEST), Role.PROCESS, meaning)
    meaning = "Dunn never falls, and diam never rises, before reaching its best."
    yield _spec("improves_steadily", about.format(_IMPROVES), Role.PROCESS, meaning)


def _restarts(check: str) -> Iterator[Spec]:
    if check == "process":
        valid = f"conclusive & {_DEFINITION_3}"
    else:
        valid = _free_of(*(rule.proposition for rule in RULES))
    some, every, none = restart_spec_names(check)
    yield _spec(some, f"EX ({valid})", Role.RESTARTS, f"Some restart's {check} is valid.")
    yield _spec(every, f"AX ({valid})", Role.RESTARTS, f"Every restart's {check} is valid.")
    meaning = "The counterexample enters a valid restart, if there is one."
    yield _spec(none, f"AX !({valid})", Role.DIAGNOSTIC, meaning)


def _free_of(*faults: str) -> str:
    return f"EF (done & {' & '.join(f'!{fault}' for fault in faults)})"


def _spec(name: str, text: str, role: Role, meaning: str) -> Spec:
    return Spec(name, parse(text), role, meaning)
