"""All engines and both encodings give the same answers."""

from dataclasses import replace
from itertools import count

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import smvgen
from smvgen import limits
from smvgen.traces import Origin
from tests.samples import ATOMS, NAMES, formulas, formulas_over, random_trace, seeds


def outcomes(traces, specs, pynusmv, nusmv):
    ways = [(pynusmv, "compact"), (pynusmv, "paper"), (nusmv, "compact"), (nusmv, "paper")]
    for engine, encoding in [("explicit", "compact"), *ways]:
        yield smvgen.check(
            traces,
            checks=["process"],
            specs=list(map(str, specs)),
            engine=engine,
            encoding=encoding,
        )


@settings(max_examples=25)
@given(seed=seeds, specs=st.lists(formulas, min_size=8, max_size=12))
def test_on_one_run(pynusmv, nusmv, seed, specs):
    first, *others = outcomes(random_trace(seed), specs, pynusmv, nusmv)
    for other in others:
        assert other.process == first.process
        assert other.specs == first.specs


@settings(max_examples=25)
@given(run_seeds=st.lists(seeds, min_size=2, max_size=4, unique=True), spec=formulas)
def test_on_restarts(pynusmv, nusmv, run_seeds, spec):
    X = np.random.default_rng(0).normal(size=(6, 1))
    traces = [replace(random_trace(seed, X), origin=Origin(seed=seed)) for seed in run_seeds]
    alone = {
        t.origin.seed: smvgen.check(t, checks=["process"], engine="explicit").process
        for t in traces
    }
    valid = [seed for seed, process in alone.items() if process.verdict == "valid"]
    invalid = [seed for seed in alone if seed not in valid]
    reports = list(outcomes(traces, [spec], pynusmv, nusmv))
    assert len({report.specs[0].holds for report in reports}) == 1
    for report in reports:
        tally = report.restarts["process"]
        assert (tally.some_valid, tally.every_valid) == (bool(valid), not invalid)
        assert tally.witness in (valid or [None])
        assert tally.offender in (invalid or [None])
        assert replace(report.process, specs=[]) == replace(alone[run_seeds[0]], specs=[])


@given(run_seeds=st.lists(seeds, min_size=2, max_size=3), spec=formulas_over(NAMES + ATOMS))
def test_restarts_that_start_differently_are_each_judged_as_if_alone(run_seeds, spec):
    X = np.random.default_rng(0).normal(size=(6, 1))
    traces = [random_trace(seed, X) for seed in run_seeds]
    every_path = "G [0,0]" if spec.logic == "LTL" else "ABG 0..0"

    def holds(runs):
        calls = count()  # `first` holds in the first restart's first iteration alone
        own = {"first": lambda *_: next(calls) == 0}
        specs = [f"{every_path} (({spec}) & (first | !first))"]
        report = smvgen.check(runs, checks=[], specs=specs, propositions=own, engine="explicit")
        return report.specs[0].holds

    assert holds(traces) == all(map(holds, traces))


@pytest.mark.parametrize("wrapping", ["A [FALSE U {}]", "AG {}", "AX {}", "E [conv U {}]"])
def test_on_the_deepest_spec(engine, wrapping):
    spec = "FALSE"
    for _ in range(limits.SPEC_NESTING):
        spec = wrapping.format(spec)
    assert (
        smvgen.check(random_trace(1), checks=[], specs=[spec], engine=engine).specs[0].holds
        is False
    )


@pytest.fixture(scope="module")
def periods():
    """The third group is missing in the second period, and object 1 changes sides in the last."""
    rng, groups = np.random.default_rng(0), np.arange(45) // 15
    every = [groups, groups[:30], np.where(np.arange(45) == 1, 1, groups)]
    frames = [
        pd.DataFrame({"id": [f"o{i}" for i in range(len(x))], "x": rng.normal(20 * x)})
        for x in every
    ]
    return [
        smvgen.verify(x, smvgen.read_table(frame, id="id"), checks=["structure"], engine="explicit")
        for x, frame in zip(every, frames, strict=True)
    ]


_OF_TIMELINES = ["alive[2]", "born", "died", "done", "size(0) < 15", 'moved("o1")', "period > 1"]


@settings(max_examples=10)
@given(specs=st.lists(formulas_over(_OF_TIMELINES), min_size=8, max_size=12))
def test_on_a_timeline(pynusmv, nusmv, periods, specs):
    first, *others = (
        smvgen.track(periods, specs=list(map(str, specs)), engine=engine).specs
        for engine in ("explicit", pynusmv, nusmv)
    )
    assert others == [first, first]


def test_on_the_widest_ltl_bounds(engine):
    trace = smvgen.Trace.from_labels([[0, 0, 1]] * 31, [[0], [1], [5]])
    expected = {
        "F [0,32] conv": True,
        "F [0,30] conv": False,
        "G [0,32] !done": False,
        "G (conv -> O [0,32] changed)": False,
    }
    report = smvgen.check(trace, checks=[], specs=list(expected), engine=engine, timeout=60)
    assert {spec.formula: spec.holds for spec in report.specs} == expected
