"""Runs and formulas that several test modules use."""

import json
from pathlib import Path

import numpy as np
from hypothesis import strategies as st

from smvgen import Trace
from smvgen.model.ctl import BINDING, UNARY, UNTIL, Formula

CASES = {
    path.stem: json.loads(path.read_text())
    for path in sorted((Path(__file__).parent / "cases").glob("*.json"))
}
NAMES = ["conv", "deal", "DunnUp", "maxDunn", "diamDown", "minDiam", "done", "changed", "rs[0]"]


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
formulas = st.recursive(
    st.sampled_from([*NAMES, "TRUE", "FALSE"]).map(Formula),
    lambda inner: (
        st.builds(Formula, st.sampled_from(UNARY), st.tuples(inner))
        | st.builds(Formula, st.sampled_from([*BINDING, *UNTIL]), st.tuples(inner, inner))
    ),
    max_leaves=6,
)
