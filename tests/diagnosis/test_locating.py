"""A false spec points at the iteration that breaks it, whichever path the engine prints."""

import smvgen
from tests.samples import case_trace

PROPOSITIONS = {
    "ask": [0, 1, 0, 0, 1, 0, 0, 0, 0],
    "reply": [0, 0, 0, 1, 0, 0, 0, 0, 0],
    "fine": [1, 1, 1, 1, 1, 1, 0, 1, 0],
}
BROKEN_IN = {
    "AG (ask -> AF reply)": 5,
    "G (ask -> F reply)": 5,
    "AG (ask -> ABF 0..1 reply)": 2,
    "G (ask -> F [0,2] reply)": 5,
    "G (ask -> X reply)": 3,
    "G (ask -> X F reply)": 5,
    "AG (ask -> AX AF reply)": 5,
    "X G (ask -> F reply)": 5,
    "G (ask -> G fine)": 7,
    "G fine & G !reply": 4,
    "!F reply": 4,
    "G (ask -> O reply)": 2,
    "G F reply": 5,
    "F G fine": 9,
    "AF AG fine": 9,
    "fine U done": 7,
    "A [fine U done]": 7,
    "done V fine": 7,
    "ABF 0..3 reply": 3,
    "ABG 5..8 fine": 7,
    "AG ask": 1,
    "F (ask & reply)": "the whole run",
    "AF (ask & reply)": "the whole run",
}


def test_the_iteration(engine):
    assert broken_in(engine, "compact") == BROKEN_IN


def test_the_iteration_in_the_papers_encoding(symbolic_engine):
    assert broken_in(symbolic_engine, "paper") == BROKEN_IN


def broken_in(engine, encoding):
    report = smvgen.check(
        case_trace("steady"),
        checks=[],
        specs=list(BROKEN_IN),
        propositions=PROPOSITIONS,
        engine=engine,
        encoding=encoding,
    )
    paths = [spec.counterexample for spec in report.specs]
    found = ["the whole run" if path.reaches_end else path.iterations[-1] for path in paths]
    return dict(zip(BROKEN_IN, found, strict=True))


def test_a_fault_before_iteration_1_says_how_to_leave_it_out():
    def checked(spec):
        return smvgen.check(case_trace("steady"), checks=[], specs=[spec], engine="explicit")

    assert "begin with AX AG" in " ".join(str(checked("AG deal")).split())
    assert checked("AX AG deal").specs[0].holds


def test_a_run_that_was_cut_off_is_called_so():
    trace = smvgen.Trace.from_labels([[0, 0, 1], [0, 1, 1]], [[0], [1], [2]], converged=False)
    report = smvgen.check(trace, checks=[], specs=["F G !changed"], engine="explicit")
    assert "iteration 2. Moved then: row 1. The run was cut off" in str(report)
