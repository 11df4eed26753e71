"""Runs and formulas that several test modules use."""

import json
from pathlib import Path

import numpy as np
from hypothesis import strategies as st

from smvgen import Trace
from smvgen.model.formulas import BINDING, CTL_UNARY, CTL_UNTIL, LTL_BINARY, LTL_UNARY, Formula
from smvgen.model.parsing import parse

CASES = {
    path.stem: json.loads(path.read_text())
    for path in sorted((Path(__file__).parent / "cases").glob("*.json"))
}
NAMES = ["conv", "deal", "DunnUp", "maxDunn", "diamDown", "minDiam", "done", "changed", "rs[0]"]
ATOMS = ["size(0) >= 3", "iteration > 1", "moved <= 1", "moved(1)", "together(0, 1)", "repeats"]


def case_trace(name):
    case = CASES[name]
    return Trace.from_labels(case["history"], case["X"], converged=case["converged"])


def random_trace(seed, X=None):
    """A few objects move in each iteration. Some runs have noise and pending objects."""
    rng = np.random.default_rng(seed)
    X = rng.integers(0, 9, (10, 2)) if X is None else X
    lowest = rng.choice([0, 0, -2])
    history = [rng.integers(lowest, 3, len(X))]
    for _ in range(rng.integers(0, 7)):
        moving = rng.random(len(X)) < 0.15
        history.append(np.where(moving, rng.integers(lowest, 3, len(X)), history[-1]))
    history = np.array(history)
    history[:, 0] = 0
    return Trace.from_labels(history, X, converged=rng.random() < 0.8)


seeds = st.integers(0, 2**32 - 1)
_CONNECTIVES = [op for op in BINDING if op not in LTL_BINARY]
_bounds = st.tuples(st.integers(0, 3), st.integers(0, 3)).map(sorted).map(tuple)


def _formulas(leaves, unary, binary, bounded_unary, bounded_binary):
    def wider(inner):
        one, two = st.tuples(inner), st.tuples(inner, inner)
        return st.one_of(
            st.builds(Formula, st.sampled_from(["!", *unary]), one),
            st.builds(Formula, st.sampled_from([*_CONNECTIVES, *binary * 2]), two),
            st.builds(Formula, st.sampled_from(bounded_unary), one, _bounds),
            *[st.builds(Formula, st.just(op), two, _bounds) for op in bounded_binary],
        )

    return st.recursive(st.sampled_from([*leaves, "TRUE", "FALSE"]).map(parse), wider, max_leaves=6)


def formulas_over(leaves):
    """CTL and LTL, with every operator."""
    branching = _formulas(leaves, CTL_UNARY, CTL_UNTIL, ["EF", "AF", "EG", "AG"], CTL_UNTIL)
    linear = _formulas(leaves, LTL_UNARY, LTL_BINARY, ["F", "G", "O", "H"], [])
    return branching | linear


formulas = formulas_over([*NAMES, *ATOMS])
