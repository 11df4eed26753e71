from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given

from smvgen import Trace, read_table
from smvgen.errors import InputError
from tests.samples import random_trace, seeds


def trace_of(history):
    return Trace.from_labels(history, np.arange(len(history[0]))[:, None])


def moved(trace):
    return [len(step.rows) for step in trace.history.steps]


@given(seeds)
def test_renaming_moves_nothing(seed):
    rng = np.random.default_rng(seed)
    trace = random_trace(seed)
    renamed = [np.r_[rng.permutation(50)[:20] * 3, -2, -1][labels] for labels in trace.labels]
    other = trace_of(renamed)
    assert moved(other) == moved(trace)
    assert other.final_labels.tolist() == renamed[-1].tolist()


@given(seeds)
def test_the_overlap_is_the_best_possible(seed):
    before, after = np.random.default_rng(seed).integers(0, 4, (2, 12))
    fewest = min((np.array(names)[after] != before).sum() for names in permutations(range(4)))
    assert moved(trace_of([before, after]))[1] == fewest


def test_a_tie_keeps_the_given_names():
    for history in ([[0, 0, 1, 1], [0, 1, 0, 1]], [[0, 0, 1, 1], [1, 0, 1, 0]]):
        assert trace_of(history).labels.tolist() == history


def test_a_vanished_cluster_does_not_share_a_name():
    labels = trace_of([["a", "b", "b", "c"], ["a", "c", "c", "c"]]).labels
    assert labels[-1].tolist() == ["a", "c", "c", "c"]
    assert len(set(labels[0])) == 3


def test_spellings():
    trace = trace_of([[1, 1.0, "1", " 1", "-1", -2.0, "007", 7]])
    assert trace.final_labels.tolist() == [1, 1, 1, 1, -1, -1, "007", 7]
    frame = pd.DataFrame([[0, 0, 1], [0, 1, 1]])
    assert Trace.from_labels(frame, np.eye(3)).labels.tolist() == frame.to_numpy().tolist()


@pytest.mark.parametrize(
    ("history", "message"),
    [
        ([], "no iterations"),
        ([0, 1, 1], "one label for each object"),
        ([[0, 1], [0, 1], [1, 1]], "has 2 labels, but the data has 3"),
        ([[0, 1, 1], [0, 1]], "Iteration 2"),
        ([[0, None, 1]], "object 1 has no label"),
        (np.array([[0, 1, np.nan]]), "object 2 has no label"),
        ([[[0], [1], [1]]], "one label for each object"),
        (None, "shape"),
    ],
)
def test_bad_histories(history, message):
    with pytest.raises(InputError, match=message):
        Trace.from_labels(history, np.eye(3))


@pytest.mark.parametrize(
    ("label", "noise"),
    [("noise", None), ("Cluster -1", None), (-2, None), (-3, None), (0, "0"), ("x", ["y", "x"])],
)
def test_other_tools_noise(label, noise):
    trace = Trace.from_labels([[1, label, 2]], np.eye(3), noise=noise)
    assert trace.final_labels.tolist() == [1, -1, 2]


def test_minus_two_is_pending_in_an_unfinished_run():
    assert trace_of([[1, -2, -2], [1, 2, -2]]).final_labels.tolist() == [1, 2, -2]
    assert Trace.from_labels([[1, -2, 2]], np.eye(3), converged=False).final_labels[1] == -2


@pytest.mark.parametrize("cell", ["0", "NA", ""])
def test_a_tables_noise_reaches_the_trace(tmp_path, cell):
    (tmp_path / "a.csv").write_text(f"x,c\n1.5,1\n2.5,{cell}\n9,2\n")
    table = read_table(tmp_path / "a.csv", labels="c", noise=cell)
    assert Trace.from_labels([table.labels], table).final_labels.tolist() == [1, -1, 2]
