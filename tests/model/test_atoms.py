"""What specs can say about the data."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from scipy import sparse

import smvgen
from smvgen.errors import SpecError
from smvgen.tables import Source
from tests.samples import random_trace, seeds

X = [[0], [1], [5], [6], [20]]
A, B, C = [0, 0, 1, 1, 2], [0, 1, 1, 1, 2], [0, 0, 0, 0, 2]
IDS = ("007", "7", 'a "b"; INIT FALSE\n-- é', "two  spaces", "run_0123456789abcdef")


def traced(*history, converged=True):
    trace = smvgen.Trace.from_labels(history, X, converged=converged)
    return replace(trace, source=Source(ids=IDS))


def results(trace, *specs, engine="explicit", **options):
    return smvgen.check(trace, checks=[], specs=specs, engine=engine, **options).specs


def per_iteration(trace, atom):
    specs = [f"EF (iteration = {t} & !done & {atom})" for t in range(1, len(trace) + 1)]
    return [int(spec.holds) for spec in results(trace, *specs)]


@pytest.mark.parametrize(
    ("atom", "expected"),
    [
        ("size(0) >= 2", [1, 0, 1, 1, 1]),
        ("size(1) > size(0)", [0, 1, 0, 0, 0]),
        ("3 == clusters", [1, 1, 1, 1, 0]),
        ("moved <= 1", [0, 1, 1, 1, 0]),
        ('moved("7")', [1, 1, 1, 0, 0]),
        ("moved(007)", [1, 0, 0, 0, 0]),
        ("together('007', '7')", [1, 0, 1, 1, 1]),
        ('moved("two  spaces")', [1, 0, 0, 0, 1]),
        ("inertiaDown", [1, 0, 1, 1, 0]),
        ("inertia = 1", [1, 0, 1, 1, 0]),
        ("repeats", [0, 0, 1, 1, 0]),
        ('size("noise") = 0', [1, 1, 1, 1, 1]),
    ],
)
def test_values(atom, expected):
    assert per_iteration(traced(A, B, A, A, C), atom) == expected


@given(seeds)
def test_inertia_is_the_sum_of_squares(seed):
    trace = random_trace(seed)
    labels, points = trace.labels[-1], trace.space.points
    groups = [points[labels == name] for name in set(labels) - {-1}]
    total = sum(((group - group.mean(axis=0)) ** 2).sum() for group in groups)
    spec = f"AG (done -> inertia > {total - 1e-6} & inertia < {total + 1e-6})"
    for data in (points, sparse.csr_array(points)):
        assert results(smvgen.Trace.from_labels(trace.labels, data), spec)[0].holds


def test_ids_stay_text(engine, tmp_path):
    hostile = IDS[2].replace('"', '\\"')
    specs = [f'AG together("{hostile}", "two  spaces")', f'F moved("{IDS[4]}")']
    report = smvgen.check(traced(A, B), checks=[], specs=specs, engine=engine)
    assert [(spec.formula, spec.holds) for spec in report.specs] == [(s, True) for s in specs]
    report.save(tmp_path)
    assert (
        smvgen.check_edited(tmp_path / "model.smv", tmp_path, engine=engine).specs == report.specs
    )


def test_only_the_atoms_in_use_are_defined():
    assert "size" not in smvgen.to_smv(traced(A, B), checks=[])
    smv = smvgen.to_smv(traced(A, B), checks=[], specs=["AG size(0) >= 1", "EF size(0)>=1"])
    assert smv.count("  -- size(0) >= 1\n") == 1


def test_an_invariant_holds_in_the_initial_state(engine):
    own = {"together": [True, True], "repeats": [True, True], "gap": smvgen.Index([1, 1])}
    specs = "AG together", "G repeats", "AG maxGap", "AG clusters = 3", "AG !(iteration = 0)"
    assert all(s.holds for s in results(traced(A, B), *specs, engine=engine, propositions=own))


def test_each_restart_starts_with_its_own_values(engine):
    claims = {
        "AF clusters = 2": False,
        "F clusters = 2": False,
        "EG clusters = 3": True,
        "EG clusters = 2": True,
        "AG (clusters = 3 -> AX clusters = 3)": True,
        "A [clusters = 2 U done]": False,
    }
    found = results([traced(C, C), traced(A, B)], *claims, engine=engine)
    assert {spec.formula: spec.holds for spec in found} == claims


@pytest.mark.parametrize("last", [B, A], ids=["quiet", "moving"])
def test_a_run_that_was_cut_off_has_not_come_to_rest(engine, last):
    specs = "AF AG !changed", "F G !changed", "F G moved = 0", 'F G !moved("7")'
    for converged in (True, False):
        found = results(traced(A, B, A, B, last, converged=converged), *specs, engine=engine)
        assert [spec.holds for spec in found] == [converged] * len(specs)


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("AG size(9) > 1", "No cluster is named '9'"),
        ('EF moved("nobody")', "No object has the id 'nobody'"),
        ("AG size(0)", r"size\(0\) >= 10"),
        ("AG clusters", "clusters = 4"),
        ('together("7") ', "together"),
        ("conv = 1", "no claim about the data"),
        ("moved(S083)", "in quotes"),
        ("AG (conv -> F done)", "CTL or LTL"),
        ("ABF 3..1 conv", "bound from 3"),
    ],
)
def test_mistakes_are_named(spec, message):
    with pytest.raises(SpecError, match=message):
        results(traced(A, B), spec)


def test_inertia_is_never_euclidean_by_accident():
    trace = smvgen.Trace.from_labels([A, B], np.array(X) + 1, metric="manhattan")
    with pytest.raises(SpecError, match="Euclidean"):
        results(trace, "AG inertiaDown")
