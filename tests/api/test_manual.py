"""The round trip through a NuSMV that is run by hand."""

import pytest

import smvgen
from smvgen.errors import InputError, ModelError
from tests.samples import CASES, case_trace


def stored(folder, name="paper-figure-5", **options):
    defaults = {"engine": "nusmv" if options else "explicit", "checks": ["process", "structure"]}
    report = smvgen.check(case_trace(name), **defaults | options)
    report.save(folder)
    return report


def explained(folder, printed):
    (folder / "output.txt").write_text(printed)
    return smvgen.explain(folder, folder / "output.txt")


def edit(folder, old, new):
    text = (folder / "model.smv").read_text()
    assert old in text
    (folder / "model.smv").write_text(text.replace(old, new, 1))
    return folder / "model.smv"


@pytest.fixture(params=["explain", "check"])
def mapped_back(request, by_hand, pynusmv):
    if request.param == "explain":
        return lambda model: explained(model.parent, by_hand(model))
    return lambda model: smvgen.check_edited(model, model.parent, engine=pynusmv)


@pytest.mark.parametrize("encoding", ["compact", "paper"])
@pytest.mark.parametrize("name", CASES)
def test_explain_agrees_with_check(tmp_path, by_hand, name, encoding):
    report = stored(tmp_path, name, encoding=encoding, specs=["AG DunnUp", "AX AX !conv"])
    found = explained(tmp_path, by_hand(tmp_path / "model.smv"))
    assert found.to_dict()["process"] == report.to_dict()["process"]
    assert found.structure.verdict == report.structure.verdict
    assert [s.counterexample for s in found.specs] == [s.counterexample for s in report.specs]
    assert found.edited == []


def test_xml_traces(tmp_path, by_hand):
    report = stored(tmp_path)
    script = (
        f"go\ncheck_ctlspec -P whole_run_if_invalid\nshow_traces -p 4 -o {tmp_path}/t.xml\nquit\n"
    )
    (tmp_path / "script").write_text(script)
    by_hand(tmp_path / "model.smv", "-source", tmp_path / "script")
    assert smvgen.explain(tmp_path, tmp_path / "t.xml").process == report.process
    with pytest.raises(InputError, match="cut short"):
        explained(tmp_path, (tmp_path / "t.xml").read_text()[:-200])

    (tmp_path / "t.xml").unlink()
    (tmp_path / "script").write_text(script.replace("-P whole_run_if_invalid", '-p "AG DunnUp"'))
    by_hand(tmp_path / "model.smv", "-source", tmp_path / "script")
    found = smvgen.explain(tmp_path, tmp_path / "t.xml")
    assert (found.process, found.specs[0].counterexample.iterations[-1]) == (None, 5)


@pytest.mark.parametrize("name", ["steady", "paper-figure-5"])
def test_output_that_is_cut_anywhere_is_refused(tmp_path, by_hand, name):
    stored(tmp_path, name)
    lines = by_hand(tmp_path / "model.smv").rstrip().splitlines()
    for end in range(len(lines)):
        with pytest.raises(InputError, match="cut short"):
            explained(tmp_path, "\n".join(lines[:end]))


def test_output_of_another_run_is_refused(tmp_path, by_hand):
    # These two runs have the same propositions in every state, on different data.
    stored(tmp_path / "a", "paper-figure-5")
    stored(tmp_path / "b", "far-from-origin")
    with pytest.raises(InputError, match="another run"):
        explained(tmp_path / "a", by_hand(tmp_path / "b/model.smv"))


def test_an_added_spec_leads_back_to_objects(tmp_path, mapped_back):
    report = stored(tmp_path)
    found = mapped_back(edit(tmp_path, "-- Add specs", "CTLSPEC AG (step = 0ud4_7 -> !rs[1]) --"))
    (added,) = found.specs
    assert (added.counterexample.iterations[-1], added.counterexample.objects) == (7, [0])
    assert (found.process, found.edited, found.passed("never")) == (report.process, [], False)


@pytest.mark.parametrize(("name", "edited"), [("DunnUp", "!done"), ("rs[2]", "step = 0ud3_2")])
def test_edited_propositions_are_announced(tmp_path, mapped_back, name, edited):
    stored(tmp_path, "dip-then-peak")
    found = mapped_back(edit(tmp_path, f"{name} := ", f"{name} := {edited} | "))
    assert found.edited in ([name], ["some propositions"])
    assert "was edited" in str(found)
    assert not found.passed("process")


def test_edited_steps_give_no_verdict(tmp_path, mapped_back):
    stored(tmp_path, "dip-then-peak")
    found = mapped_back(
        edit(tmp_path, "done : next", "step = 0ud3_1 : next(step) = 0ud3_4; done : next")
    )
    assert found.edited
    assert not found.passed("process")


def test_an_edited_definition_3_gives_no_verdict(tmp_path, mapped_back):
    stored(tmp_path, "peak-then-fall")
    found = mapped_back(edit(tmp_path, "EF (conv & deal & maxDunn & minDiam);", "EF conv;"))
    assert found.process is None
    assert [spec.formula for spec in found.specs] == ["EF conv"]


def append(folder, text):
    with (folder / "model.smv").open("a") as file:
        file.write(f"\n{text}\n")
    return folder / "model.smv"


@pytest.mark.parametrize("name", ["spec_1", "obeys_graph"])
def test_a_deleted_spec_is_no_pass(tmp_path, mapped_back, name):
    assert stored(tmp_path, "steady", specs=["EF conv"]).passed("process")
    found = mapped_back(edit(tmp_path, f"CTLSPEC NAME {name}", "--"))
    assert (found.missing, found.passed("process")) == ([name], False)
    assert name in str(found)


@pytest.mark.parametrize(
    "constraint",
    ["COMPASSION (done, !done) LTLSPEC G !conv", "COMPASSION (done, conv) CTLSPEC AG !conv"],
)
def test_compassion_is_no_pass(tmp_path, mapped_back, constraint):
    stored(tmp_path, "steady")
    try:
        found = mapped_back(append(tmp_path, constraint))
    except ModelError as error:
        assert "No fair" in str(error) and "!done" in constraint
    else:
        assert found.edited and not found.specs[0].holds and not found.passed("process")
        assert "may be wrong" in " ".join(str(found).split())


def test_steps_that_turn_an_added_spec_true_are_an_edit(tmp_path, mapped_back):
    stored(tmp_path, "steady")
    edit(tmp_path, "done : next", "step = 0ud4_1 : next(step) = 0ud4_3; done : next")
    assert mapped_back(append(tmp_path, "LTLSPEC X X X X X X X X X done")).edited


def test_a_spec_that_an_edit_turned_true_never_passes(tmp_path, by_hand):
    stored(tmp_path, specs=["AG DunnUp"])
    found = explained(tmp_path, by_hand(append(tmp_path, "FAIRNESS !done")))
    assert found.edited and not found.passed("never")


def test_an_unknown_endless_trace_blames_no_resample(tmp_path, by_hand):
    stored(tmp_path, checks=["process", "stability"])
    (tmp_path / "script").write_text(
        f"go\ncheck_ltlspec\nshow_traces -p 4 -o {tmp_path}/t.xml\nquit\n"
    )
    by_hand(append(tmp_path, "LTLSPEC G DunnUp"), "-source", tmp_path / "script")
    assert "the whole run, to its end" in str(smvgen.explain(tmp_path, tmp_path / "t.xml"))


def test_verdicts_without_counterexamples(tmp_path, by_hand):
    report = stored(tmp_path, specs=["G DunnUp"])
    found = explained(tmp_path, by_hand(tmp_path / "model.smv", "-dcx"))
    assert (found.process, found.specs) == (report.process, report.specs)


@pytest.mark.parametrize(
    "added", ["LTLSPEC NAME mine := G DunnUp", "CTLSPEC NAME mine := AF FALSE"]
)
@pytest.mark.parametrize(
    "commands",
    [
        "check_property -P mine; show_traces -p 4 -o {}",
        "check_property; show_traces -a -p 4 -o {}",
        "set default_trace_plugin 4; check_property",
        "set default_trace_plugin 4; check_ctlspec; check_ltlspec",
    ],
)
def test_a_false_spec_shows_in_xml(tmp_path, by_hand, added, commands):
    stored(tmp_path)
    xml = tmp_path / "t.xml"
    (tmp_path / "script").write_text(f"go; {commands.format(xml)}; quit\n".replace("; ", "\n"))
    printed = by_hand(append(tmp_path, added), "-source", tmp_path / "script")
    found = explained(tmp_path, xml.read_text() if xml.exists() else printed)
    assert [spec.holds for spec in found.specs] == [False]
    assert (found.process.verdict, found.passed("never")) == ("invalid", False)


def test_the_traces_of_recorded_specs_are_no_added_ones(tmp_path, by_hand):
    smvgen.check(case_trace("paper-figure-5"), engine="explicit").save(tmp_path)
    script = f"go\ncheck_property\nshow_traces -a -p 4 -o {tmp_path}/t.xml\nquit\n"
    (tmp_path / "script").write_text(script)
    by_hand(tmp_path / "model.smv", "-source", tmp_path / "script")
    found = smvgen.explain(tmp_path, tmp_path / "t.xml")
    assert (found.specs, found.missing, found.edited) == ([], [], [])
