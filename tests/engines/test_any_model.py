"""The two symbolic back ends, on SMV that smvgen did not write."""

import pytest

from smvgen.engines.executable import Executable
from smvgen.engines.protocol import Question
from smvgen.errors import (
    DeadlockError,
    EngineCrashError,
    EngineTimeoutError,
    ModelError,
    NoInitialStateError,
)

COUNTER = """MODULE main
IVAR go : boolean;
VAR x : 0..2;
ASSIGN init(x) := 0; next(x) := go ? (x + 1) mod 3 : x;
"""
ENDLESS = """MODULE main
VAR x : unsigned word[60];
ASSIGN init(x) := 0ud60_0; next(x) := x + 0ud60_1;
CTLSPEC AG EF x = 0ud60_0
"""


def test_no_kind_of_spec_is_skipped(symbolic_engine):
    specs = """CTLSPEC NAME stuck := AF x = 2
    CTLSPEC EF x = 2
    LTLSPEC G x < 2
    INVARSPEC x < 2
    PSLSPEC always x < 3;
    COMPUTE MIN [x = 0, x = 2]"""
    answers = symbolic_engine.ask(Question(COUNTER + specs)).specs
    assert {(answer.kind, answer.holds) for answer in answers} == {
        ("CTL", False),
        ("CTL", True),
        ("LTL", False),
        ("invariant", False),
        ("PSL", True),
        ("COMPUTE", None),
    }
    (stuck,) = (answer for answer in answers if answer.name == "stuck")
    assert (stuck.counterexample.values("x"), stuck.counterexample.loop) == (["0", "0"], 0)
    (invariant,) = (answer for answer in answers if answer.kind == "invariant")
    assert invariant.counterexample.values("x") == ["0", "1", "2"]


@pytest.mark.parametrize(
    ("rest", "error"),
    [
        ("INIT FALSE", NoInitialStateError),
        ("TRANS x < 2", DeadlockError),
        ("FAIRNESS FALSE", ModelError),
        ("CTLSPEC nothing", ModelError),
        ("VAR y boolean;", ModelError),
        ("VAR y : 0..1; ASSIGN next(y) := y + 1;", ModelError),
        ("VAR é : boolean;", ModelError),
    ],
)
def test_a_bad_model_is_an_error_and_the_next_check_works(symbolic_engine, rest, error):
    with pytest.raises(error):
        symbolic_engine.ask(Question(f"{COUNTER}{rest}\nCTLSPEC FALSE"))
    assert symbolic_engine.ask(Question(COUNTER + "CTLSPEC FALSE")).specs[0].holds is False


def test_an_unreachable_dead_end_is_no_deadlock(symbolic_engine):
    smv = "MODULE main VAR x : boolean; INIT x TRANS x & next(x) CTLSPEC AG x"
    assert symbolic_engine.ask(Question(smv)).specs[0].holds


def test_the_time_limit(symbolic_engine):
    with pytest.raises(EngineTimeoutError):
        symbolic_engine.ask(Question(ENDLESS, timeout=0.3))
    assert symbolic_engine.ask(Question(COUNTER + "CTLSPEC EF x = 2")).specs[0].holds


@pytest.mark.parametrize("program", ["true", "false", "echo", "cat"])
def test_another_program_gives_no_verdict(program):
    with pytest.raises(EngineCrashError):
        Executable(program).ask(Question(COUNTER + "CTLSPEC TRUE"))
