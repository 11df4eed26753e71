from dataclasses import replace

import numpy as np
import pytest

import smvgen
from smvgen.engines.protocol import Question
from smvgen.errors import EngineUnavailableError, InputError, ModelError
from smvgen.model.rendering import is_unedited
from smvgen.model.storage import model_from_json, model_to_json
from smvgen.tables import Source
from tests.samples import case_trace


def template_folder(folder, body):
    (folder / "run.smv.j2").write_text('{% extends "smvgen/run.smv.j2" %}' + body)
    return folder


def test_users_text_stays_in_its_comment(symbolic_engine):
    hostile = "é\nINIT FALSE\r\x0c--/ \\"
    trace = smvgen.Trace.from_labels([[hostile, "b", "b"]] * 2, [[0], [5], [6]])
    report = smvgen.check(replace(trace, source=Source(hostile)), engine=symbolic_engine)
    assert report.process.verdict == "valid"
    assert report.smv.isascii()
    assert all(
        line.strip().startswith("--") for line in report.smv.splitlines() if "INIT FALSE" in line
    )


def test_rs_takes_the_clusters_own_numbers(engine):
    trace = smvgen.Trace.from_labels([[1, 1, 30, 7], [1, 30, 30, 7]], [[0], [5], [6], [20]])
    report = smvgen.check(trace, engine=engine, specs=["AX AX (rs[1] & rs[30] & !rs[7])"])
    assert report.specs[0].holds


def test_a_long_run_does_not_overflow_the_engine(pynusmv):
    history = np.tile([[0, 0, 1, 1], [0, 1, 1, 1]], (4_000, 1))
    trace = smvgen.Trace.from_labels(history, [[0], [1], [5], [6]])
    report = smvgen.check(trace, engine=pynusmv, checks=["process"])
    assert report.process.violations == list(range(2, 8_001, 2))


def test_a_long_runs_steps_are_named_in_two_parts(symbolic_engine):
    rng = np.random.default_rng(0)
    flags = np.repeat(np.arange(80) % 2, rng.choice([1, 1, 2, 30, 300], 80))[:1500]
    trace = smvgen.Trace.from_labels([[0, 0, 1]] * len(flags), [[0], [1], [5]])
    report = smvgen.check(
        trace, checks=[], specs=["AG !done"], propositions={"p": flags}, engine=symbolic_engine
    )
    assert "step[7:0]" in report.smv and f"0ud11_{len(flags) - 1}" not in report.smv
    printed = symbolic_engine.ask(Question(report.smv, watch=frozenset({"p"}))).specs[1]
    assert [value == "TRUE" for value in printed.counterexample.values("p")[1:-1]] == [*flags]


def test_a_template_adds_a_spec(tmp_path, symbolic_engine):
    folder = template_folder(tmp_path, "{% block extra %}CTLSPEC AG DunnUp;{% endblock %}")
    report = smvgen.check(case_trace("paper-figure-5"), templates=folder, engine=symbolic_engine)
    (added,) = report.specs
    assert (added.holds, added.counterexample.iterations[-1], report.edited) == (False, 5, [])


def test_the_verdict_comes_from_the_model_that_was_checked(tmp_path, pynusmv):
    edit = '{{ super() | replace("DunnUp := ", "DunnUp := TRUE | ") }}'
    folder = template_folder(tmp_path, "{% block propositions %}" + edit + "{% endblock %}")
    report = smvgen.check(case_trace("dip-then-peak"), templates=folder, engine=pynusmv)
    assert report.process.verdict == "valid"
    assert report.edited


def test_a_run_that_moves_after_its_end_is_refused(tmp_path, pynusmv):
    edit = '{{ super() | replace("rs[0] := ", "rs[0] := done | ") }}'
    folder = template_folder(tmp_path, "{% block propositions %}" + edit + "{% endblock %}")
    with pytest.raises(ModelError, match="no path of its program graph"):
        smvgen.check(case_trace("steady"), templates=folder, engine=pynusmv)


def test_a_template_that_drops_the_specs_gives_no_verdict(tmp_path, pynusmv):
    folder = template_folder(tmp_path, "{% block specs %}{% endblock %}")
    with pytest.raises(ModelError, match="no answer"):
        smvgen.check(case_trace("steady"), templates=folder, engine=pynusmv)


def test_the_explicit_engine_does_not_ignore_templates(tmp_path):
    with pytest.raises(EngineUnavailableError, match="reads no SMV"):
        smvgen.check(
            case_trace("steady"), templates=template_folder(tmp_path, ""), engine="explicit"
        )


@pytest.mark.parametrize("body", ["{% block", "{% block extra %}{{ nothing }}{% endblock %}", None])
def test_bad_templates(tmp_path, body):
    folder = tmp_path if body is None else template_folder(tmp_path, body)
    with pytest.raises(InputError, match="emplate"):
        smvgen.to_smv(case_trace("steady"), templates=folder)


def test_an_edit_shows():
    smv = smvgen.to_smv(case_trace("steady"))
    assert is_unedited(smv)
    assert not is_unedited(smv + "CTLSPEC conv")
    assert not is_unedited(smv.replace("conv :=", "conv := !"))


def test_a_model_is_stored_whole():
    model = smvgen.check(case_trace("duplicates"), specs=["EF conv"], engine="explicit").model
    assert model_from_json(model_to_json(model)) == model
