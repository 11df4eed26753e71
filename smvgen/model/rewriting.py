"""The same claim in other operators, or about a model with other states."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from smvgen.model.formulas import CTL, FALSE, LTL, TRUE, Formula, apply

ALLOCATING = Formula("allocating")
"""In the paper's encoding: the first of an iteration's two states."""
INITIAL = apply("Z", FALSE)
# For each bounded operator of LTL: its step, and what joins the steps.
_UNROLLED = {"F": ("X", "|"), "G": ("X", "&"), "O": ("Y", "|"), "H": ("Z", "&")}


def substituted(formula: Formula, leaves: Mapping[str, Formula]) -> Formula:
    if not formula.operands:
        return leaves.get(formula.op, formula)
    return formula.with_operands(lambda operand: substituted(operand, leaves))


def portable(formula: Formula) -> Formula:
    """In operators that every NuSMV reads, explains and prints back unchanged."""
    return _with_safe_bounds(spelled_out(formula.with_operands(portable)))


def _with_safe_bounds(formula: Formula) -> Formula:
    """NuSMV 2.5.4 crashes on traces of ABF, EBG and A [BU], so they are put as E [BU]."""
    if formula.bounds is None or formula.op not in ("AF", "EG", "AU"):
        return formula
    (low, high), goal = formula.bounds, formula.operands[-1]
    waiting = goal if formula.op == "EG" else apply("!", goal)
    # From the lower bound on: some path waits throughout, or loses `held` while it waits.
    failure = Formula("EU", (waiting, waiting), (high - low, high - low))
    if formula.op == "AU":
        lost = apply("!", formula.operands[0])
        too_soon = Formula("EU", (waiting, apply("&", lost, waiting)), (0, high - low))
        failure = apply("|", too_soon, failure)
    if low:
        failure = Formula("EF", (failure,), (low, low))
    if low and formula.op == "AU":
        failure = apply("|", Formula("EF", (lost,), (0, low - 1)), failure)
    return failure if formula.op == "EG" else apply("!", failure)


def spelled_out(formula: Formula) -> Formula:
    """Rewrites the outermost operator, if it is V, T or a bounded one of LTL."""
    if formula.op in ("V", "T"):
        negated = (apply("!", operand) for operand in formula.operands)
        return apply("!", apply("U" if formula.op == "V" else "S", *negated))
    if formula.bounds is None or formula.op not in LTL:
        return formula
    (low, high), (step, joint) = formula.bounds, _UNROLLED[formula.op]
    # As p | X p | X X p. Nested as p | X (p | X p), it takes NuSMV time exponential in the bound.
    shifted = [formula.operands[0]]
    for _ in range(high):
        shifted.append(apply(step, shifted[-1]))
    return apply(joint, *shifted[low:]) if low < high else shifted[-1]


def at_half_speed(formula: Formula) -> Formula:
    """A portable formula, for a model that takes two steps for each iteration."""
    slowed = formula.with_operands(at_half_speed)
    if slowed.bounds:
        slowed = replace(slowed, bounds=(2 * slowed.bounds[0], 2 * slowed.bounds[1]))
    match slowed.op, slowed.operands:
        case (("EX" | "AX" | "X"), _):
            return apply(slowed.op, slowed)
        case (("EU" | "AU"), (held, goal)) if slowed.bounds:
            # The lower bound can end halfway into the goal's iteration, where `held` is not due.
            return replace(slowed, operands=(apply("|", ALLOCATING, held), goal))
        case "Y", (earlier,):
            return _in_the_iteration_before(earlier)
        case "Z", (earlier,):
            return apply("!", _in_the_iteration_before(apply("!", earlier)))
    return slowed


def _in_the_iteration_before(formula: Formula) -> Formula:
    return apply("S", apply("!", ALLOCATING), apply("&", ALLOCATING, apply("Y", formula)))


def on_each_branch(formula: Formula, initially: Callable[[str], bool | None]) -> Formula:
    """For restarts that differ in their first iteration, and so cannot share an initial state.

    `initially` gives a proposition's value there, or None if each branch has its own, which is
    then read one step into the branch.
    """
    if formula.logic == "LTL":
        own = [leaf for leaf in formula.leaves() if initially(leaf.op) is None]
        return substituted(formula, {leaf.op: _read_ahead(leaf) for leaf in own})
    if formula.op in CTL:
        return apply(f"{formula.op[0]}X", _a_step_ago(formula, initially))
    return formula.with_operands(lambda operand: on_each_branch(operand, initially))


def _read_ahead(leaf: Formula) -> Formula:
    now = apply("&", apply("!", INITIAL), leaf)
    return apply("|", apply("&", INITIAL, apply("X", leaf)), now)


def _a_step_ago(formula: Formula, initially: Callable[[str], bool | None]) -> Formula:
    """Holds in a branch's first iteration if the formula held in that branch's initial state."""
    if not formula.operands:
        value = None if formula in (TRUE, FALSE) else initially(formula.op)
        return formula if value is None else TRUE if value else FALSE
    if formula.op in ("EX", "AX"):
        return formula.operands[0]
    then = formula.with_operands(lambda operand: _a_step_ago(operand, initially))
    if formula.op not in CTL:
        return then
    low, high = formula.bounds or (0, None)
    if high == 0:
        return then.operands[-1]
    rest = formula if high is None else replace(formula, bounds=(max(0, low - 1), high - 1))
    if formula.op[1] == "U":
        rest = apply("&", then.operands[0], rest)
    return rest if low else apply("&" if formula.op[1] == "G" else "|", then.operands[-1], rest)
