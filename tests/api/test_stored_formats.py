"""What users stored must open in every later release. Never write tests/stored again: add to it."""

import json
from pathlib import Path

import pytest

import smvgen

FOLDERS = sorted((Path(__file__).parents[1] / "stored").iterdir())


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_a_stored_run_opens_whole(folder, pynusmv):
    report = json.loads((folder / "report.json").read_text())
    trace = smvgen.Trace.load(folder / "trace.npz")
    assert trace.data_digest == report["data"]["sha256"]
    assert (trace.source.id_of(0), trace.memberships.shape) == ("S001", (400, 3))
    assert dict(trace.origin.parameters) == report["run"]["parameters"]
    found = smvgen.check_edited(folder / "model.smv", folder, engine=pynusmv).to_dict()
    for key in ("iterations", "process", "specs", "edited"):
        assert found[key] == report[key]
