"""Exact state counts. PyNuSMV's own are doubles: inexact above 2^53, and infinite above 2^1023."""

from typing import Any, Dict, List

from pynusmv_lower_interface.nusmv.dd import dd


def count_states(fsm: Any, states: Any) -> int:
    encoding = fsm.bddEnc
    manager = encoding.DDmanager._ptr
    # A cube has one node for each of its variables, and one constant.
    variables = encoding.statesCube.size - 1
    everything: int = 1 << variables
    proper = states & encoding.statesMask
    # For each node, how many of all the assignments satisfy it.
    counts: Dict[int, int] = {}
    stack: List[Any] = [proper._ptr]
    while stack:
        bdd = stack[-1]
        if dd.bdd_is_true(manager, bdd) or dd.bdd_is_false(manager, bdd):
            counts[int(stack.pop())] = everything if dd.bdd_is_true(manager, bdd) else 0
            continue
        branches = [dd.bdd_then(manager, bdd), dd.bdd_else(manager, bdd)]
        unknown = [branch for branch in branches if int(branch) not in counts]
        if unknown:
            stack += unknown
            continue
        count = sum(counts[int(branch)] for branch in branches) // 2
        # CUDD gives the branches of a complemented node without the complement.
        counts[int(stack.pop())] = (
            everything - count if dd.bdd_iscomplement(manager, bdd) else count
        )
    return counts[int(proper._ptr)]
