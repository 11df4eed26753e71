"""What users stored must open in every later release. Never write tests/stored again: add to it."""

import json
from pathlib import Path

import pytest

import smvgen
from smvgen.version import METHOD

FOLDERS = sorted((Path(__file__).parents[1] / "stored").iterdir())


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_a_stored_run_opens_whole(folder, pynusmv):
    report = json.loads((folder / "report.json").read_text())
    trace = smvgen.Trace.load(folder / "trace.npz")
    assert trace.data_digest == report["data"]["sha256"]
    assert (trace.source.id_of(0), trace.memberships.shape) == ("S001", (400, 3))
    assert dict(trace.origin.parameters) == report["run"]["parameters"]
    found = smvgen.check_edited(folder / "model.smv", folder, engine=pynusmv).to_dict()
    for key in ("iterations", "specs", "edited"):
        assert found[key] == report[key]
    assert found["process"].items() >= report["process"].items()


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_a_stored_run_keeps_its_verdicts_and_reproduces(folder, pynusmv):
    report, loaded = json.loads((folder / "report.json").read_text()), smvgen.load(folder)
    assert loaded.structure.verdict == report["structure"]["verdict"]
    assert (loaded.trust, loaded.advice) == (report.get("trust"), report.get("advice", []))
    assert [suspect._asdict() for suspect in loaded.suspects()] == report["suspects"]
    again = smvgen.recheck(folder, engine=pynusmv)
    # The folders here hold no checksums, nor the files that are made for people.
    assert [stage.name for stage in again.stages if stage.same is False] == ["files"]
    assert ("method of judging clusters has changed" in repr(again)) == (
        report.get("method") != METHOD
    )
