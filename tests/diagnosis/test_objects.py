import numpy as np
from hypothesis import given, settings

import smvgen
from tests.samples import random_trace, seeds


def by_the_definition(labels, violations):
    counted = labels[-1] != -1
    before = np.vstack([np.full(labels.shape[1], -2), labels[:-1]])
    moved = (labels != before) & counted
    named = np.zeros(labels.shape[1], bool)
    for t in violations:
        following = [later for later in range(t + 1, len(labels) + 1) if moved[later - 1].any()]
        kept = moved[t - 1]
        if following and following[0] not in violations:
            kept = kept & (moved[following[0] - 1] | (before[t - 1] == -2))
        named |= kept
    return np.flatnonzero(named).tolist()


@settings(max_examples=200)
@given(seeds)
def test_algorithm_3(seed):
    trace = random_trace(seed)
    process = smvgen.check(trace, checks=["process"], engine="explicit").process
    assert process.objects == by_the_definition(trace.labels, process.violations)


def test_a_run_in_which_nothing_moves_is_vacuous():
    X = [[0], [1], [9]]
    still = smvgen.check(smvgen.Trace.from_labels([[0, 0, 1]] * 2, X), engine="explicit").process
    moving = smvgen.check(
        smvgen.Trace.from_labels([[0, 1, 1], [0, 0, 1]], X), engine="explicit"
    ).process
    assert (still.verdict, still.vacuous, moving.verdict, moving.vacuous) == (
        "valid",
        True,
        "valid",
        False,
    )
