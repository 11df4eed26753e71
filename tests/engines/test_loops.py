"""A printed loop is a real counterexample, and fairness never makes a spec true in silence."""

from pathlib import Path

import numpy as np
import pytest

from smvgen.engines.protocol import Question
from smvgen.errors import ModelError

REQUESTS = """MODULE main
VAR s : {idle, ack, req};
ASSIGN init(s) := idle; next(s) := case s = idle : {idle, ack}; s = ack : req; TRUE : idle; esac;
"""
STAR = """MODULE main -- FAIRNESS in a comment means nothing
VAR s : {hub, a, b};
ASSIGN init(s) := hub; next(s) := s = hub ? {a, b} : hub;
"""


def lasso(answer, name="s"):
    """The values before the loop, and those in it."""
    path = answer.counterexample
    values = path.values(name)
    assert values[path.loop] == values[-1]
    return values[: path.loop], values[path.loop : -1]


@pytest.mark.parametrize(
    "spec", ["CTLSPEC AG (s = req -> AF s = ack)", "LTLSPEC G (s = req -> F s = ack)"]
)
def test_the_first_repeat_would_meet_the_spec(symbolic_engine, spec):
    before, loop = lasso(*symbolic_engine.ask(Question(REQUESTS + spec)).specs)
    assert (before[-1], set(loop)) == ("req", {"idle"})


@pytest.mark.parametrize(
    "rest",
    [
        "FAIRNESS s = a FAIRNESS s = b CTLSPEC AF FALSE",
        "LTLSPEC F G s != a | F G s != b",
    ],
)
def test_the_last_repeat_would_leave_a_state_out(symbolic_engine, rest):
    _, loop = lasso(*symbolic_engine.ask(Question(STAR + rest)).specs)
    assert set(loop) == {"hub", "a", "b"}


def test_a_trace_that_the_engine_never_finishes_leaves_the_verdict(symbolic_engine):
    rest = "COMPASSION (s = hub, s = a) COMPASSION (s = a, s = b) LTLSPEC G s = hub"
    answer = symbolic_engine.ask(Question(STAR + rest, timeout=30))
    (spec,) = answer.specs
    assert spec.holds is False
    if spec.counterexample:  # from a later NuSMV
        assert set(lasso(spec)[1]) == {"hub", "a", "b"}
    else:
        assert "did not finish" in answer.warnings[0]


def test_a_loop_through_inputs_and_processes(symbolic_engine):
    smv = """MODULE cell(x) VAR v : boolean; ASSIGN next(v) := x; FAIRNESS running
    LTLSPEC F G v | F G !v
    MODULE main IVAR go : boolean; VAR a : process cell(go); b : process cell(!go);
    DEFINE both := go & a.v;"""
    for answer in symbolic_engine.ask(Question(smv)).specs:
        assert set(lasso(answer, f"{answer.formula[-1]}.v")[1]) == {"TRUE", "FALSE"}
        after_loop = answer.counterexample.values("_process_selector_")[
            answer.counterexample.loop + 1 :
        ]
        assert {"a", "b"} <= set(after_loop)


def never_answered(before, loop, trigger, response):
    path = [*before, *loop]
    return response not in loop and any(
        state == trigger and response not in path[i:] for i, state in enumerate(path)
    )


def test_on_random_graphs(symbolic_engine):
    rng, checked = np.random.default_rng(0), 0
    for _ in range(12):
        edges = [sorted({*rng.integers(0, 5, 3).tolist(), (s + 1) % 5}) for s in range(5)]
        cases = " ".join(f"s = {s} : {{{str(to)[1:-1]}}};" for s, to in enumerate(edges))
        trigger, response, *fair = map(str, rng.permutation(5)[: rng.integers(2, 5)])
        smv = f"""MODULE main VAR s : 0..4; ASSIGN init(s) := 0; next(s) := case {cases} esac;
        {" ".join(f"JUSTICE s = {state}" for state in fair)}
        CTLSPEC AG (s = {trigger} -> AF s = {response})
        LTLSPEC G (s = {trigger} -> F s = {response})"""
        for answer in symbolic_engine.ask(Question(smv)).specs:
            if not answer.holds:
                before, loop = lasso(answer)
                assert set(fair) <= set(loop)
                assert never_answered(before, loop, trigger, response)
                checked += 1
    assert checked >= 10


@pytest.mark.parametrize("spec", ["LTLSPEC FALSE", "CTLSPEC AG s = hub"])
def test_no_compassionate_path_is_an_error(symbolic_engine, spec):
    with pytest.raises(ModelError, match="No fair"):
        symbolic_engine.ask(Question(f"{STAR}COMPASSION (s = hub, FALSE) {spec}"))


def test_compassion_leaves_ctl_undecided(symbolic_engine):
    # NuSMV finds the second true, though no compassionate path does that.
    rest = "COMPASSION (s = hub, s = a) LTLSPEC G F s = a CTLSPEC EG s != a"
    answer = symbolic_engine.ask(Question(STAR + rest))
    assert {spec.kind: spec.holds for spec in answer.specs} == {"LTL": True, "CTL": None}
    assert "may be wrong" in answer.warnings[0]


def test_an_ltl_spec_that_cannot_be_false_is_no_empty_model(symbolic_engine):
    assert symbolic_engine.ask(Question(STAR + "LTLSPEC s = hub")).specs[0].holds


def test_a_bounded_spec_whose_trace_crashes_nusmv_is_still_decided(symbolic_engine):
    smv = """MODULE main VAR s : 0..5; ASSIGN init(s) := 0; next(s) := s < 5 ? s + 1 : 3;
    CTLSPEC ABF 1..1 s = 2 LTLSPEC G s = 2"""
    assert [spec.holds for spec in symbolic_engine.ask(Question(smv)).specs] == [False, False]


@pytest.mark.parametrize(
    "rest", ["DEFINE m := abs(-1); CTLSPEC m = 1", "/-- a\nnote --/ CTLSPEC TRUE"]
)
def test_later_syntax_names_the_version(pynusmv, cli, rest):
    with pytest.raises(ModelError, match=r"NuSMV 2\.5\.4.*engine="):
        pynusmv.ask(Question(STAR + rest))
    Path("m.smv").write_text(STAR + rest)
    assert "with --engine" in cli("check", "m.smv")[2]
