"""Loads one model and decides its specs with PyNuSMV's BDD API."""

from typing import Any, Dict, Optional, Tuple

from pynusmv import glob, mc, prop
from pynusmv_lower_interface.nusmv.dd import dd
from pynusmv_lower_interface.nusmv.ltl import ltl
from pynusmv_lower_interface.nusmv.mc import mc as low_mc
from pynusmv_lower_interface.nusmv.node import node
from pynusmv_lower_interface.nusmv.prop import prop as low_prop

from .counting import count_states
from .decoding import Decoder, as_changes

KINDS = {"CTL": "CTL", "LTL": "LTL", "PSL": "PSL", "Invariant": "invariant", "Compute": "COMPUTE"}
Verdict = Tuple[Optional[bool], Any]


class Refusal(Exception):
    """The model is one on which specs would be true for want of paths."""


def answer(path: str, question: Dict[str, Any]) -> Dict[str, Any]:
    glob.load_from_file(path)
    glob.compute_model()
    database = glob.prop_database()
    fsm = database.master.bddFsm
    initial = fsm.init & fsm.state_constraints
    if initial.is_false():
        raise Refusal("no initial state")
    if (fsm.reachable_states & fsm.deadlock_states).isnot_false():
        raise Refusal("deadlock")
    if (initial & fsm.fair_states).is_false():
        raise Refusal("no fair path")
    decoder = Decoder(fsm, question["watch"])
    kinds = {prop.propTypes[name]: kind for name, kind in KINDS.items()}
    specs = []
    for spec in database:
        kind = kinds[spec.type]
        decide = DECIDERS[kind] if question["counterexamples"] else VERDICTS[kind]
        holds, counterexample = decide(fsm, spec, decoder)
        named = low_prop.Prop_get_name(spec._ptr) is not None
        specs.append([spec.name if named else "", str(spec.expr), kind, holds, counterexample])
    # In hexadecimal, because Python limits the digits of a decimal integer.
    reachable = hex(count_states(fsm, fsm.reachable_states)) if question["count_states"] else None
    return {"specs": specs, "reachable_states": reachable}


def _failing(fsm: Any, spec: Any) -> Any:
    satisfying = mc.eval_ctl_spec(fsm, spec.exprcore)
    return fsm.init & fsm.state_constraints & fsm.fair_states & ~satisfying


def _ctl_verdict(fsm: Any, spec: Any, decoder: Decoder) -> Verdict:
    return bool(_failing(fsm, spec).is_false()), None


def _ctl(fsm: Any, spec: Any, decoder: Decoder) -> Verdict:
    failing = _failing(fsm, spec)
    if failing.is_false():
        return True, None
    state = fsm.pick_one_state(failing)
    start = node.cons(node.bdd2node(dd.bdd_dup(state._ptr)), None)
    explanation = low_mc.explain(fsm._ptr, fsm.bddEnc._ptr, start, spec.exprcore._ptr, None)
    if explanation is None:  # no path shows it
        return False, as_changes([decoder.values(state._ptr)], [])
    return False, decoder.explanation(explanation)


def _invariant(fsm: Any, spec: Any, decoder: Decoder) -> Verdict:
    if spec.need_rewriting:  # it speaks of inputs or of next(), which are no set of states
        return _by_nusmv(fsm, spec, decoder)
    failing = fsm.reachable_states & ~mc.eval_ctl_spec(fsm, spec.exprcore)
    if failing.is_false():
        return True, None
    # Invariants ignore fairness, so mc.explain, which does not, could miss the way there.
    layers = [fsm.init & fsm.state_constraints]
    seen = layers[0]
    while (layers[-1] & failing).is_false():
        layers.append(fsm.post(layers[-1]) & ~seen)
        seen = seen | layers[-1]
    states = [fsm.pick_one_state(layers.pop() & failing)]
    while layers:
        states.append(fsm.pick_one_state(layers.pop() & fsm.pre(states[-1])))
    return False, as_changes([decoder.values(state._ptr) for state in reversed(states)], [])


def _ltl_verdict(fsm: Any, spec: Any, decoder: Decoder) -> Verdict:
    return _ltl(fsm, spec, None)


def _ltl(fsm: Any, spec: Any, decoder: Optional[Decoder]) -> Verdict:
    check = ltl.Ltl_StructCheckLtlSpec_create(spec._ptr)
    ltl.Ltl_StructCheckLtlSpec_build(check)
    ltl.Ltl_StructCheckLtlSpec_check(check)
    holds, path = spec.status == low_prop.Prop_True, None
    if decoder and not holds:
        trace = ltl.Ltl_StructCheckLtlSpec_build_counter_example(check, decoder.variables)
        path = decoder.trace(trace)
    ltl.Ltl_StructCheckLtlSpec_destroy(check)
    return holds, path


def _by_nusmv(fsm: Any, spec: Any, decoder: Decoder) -> Verdict:
    """The verdict alone, for the specs that the BDD API has no call for."""
    low_prop.Prop_verify(spec._ptr)
    return {low_prop.Prop_True: True, low_prop.Prop_False: False}.get(spec.status), None


def _undecided(fsm: Any, spec: Any, decoder: Decoder) -> Verdict:
    return None, None


DECIDERS = {
    "CTL": _ctl,
    "invariant": _invariant,
    "LTL": _ltl,
    "PSL": _by_nusmv,
    "COMPUTE": _undecided,
}
VERDICTS = {**DECIDERS, "CTL": _ctl_verdict, "LTL": _ltl_verdict}
