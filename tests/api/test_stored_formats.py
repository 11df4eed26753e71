"""What users stored must open in every later release. Never write tests/stored again: add to it."""

import json
from pathlib import Path

import pytest

import smvgen
from smvgen.version import METHOD

STORED = Path(__file__).parents[1] / "stored"
FOLDERS = sorted(STORED.glob("format-*"))


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_a_stored_run_opens_whole(folder, pynusmv):
    report = json.loads((folder / "report.json").read_text())
    trace = smvgen.Trace.load(folder / "trace.npz")
    assert trace.data_digest == report["data"]["sha256"]
    assert trace.source.id_of(0) == "S001"
    assert trace.origin.algorithm == "repair" or trace.memberships.shape == (400, 3)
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


@pytest.mark.parametrize("name", ["format-2", "format-2-repair"])
def test_a_stored_run_keeps_its_clusters_and_places_raw_rows(name):
    report, loaded = (
        json.loads((STORED / name / "report.json").read_text()),
        smvgen.load(STORED / name),
    )
    for cluster, stored in zip(loaded.clusters, report["clusters"], strict=True):
        assert (cluster.name, cluster.trust, cluster.kind) == (
            stored["name"],
            stored["trust"],
            stored["kind"],
        )
        assert cluster.stability == pytest.approx(stored["stability"])
    assert [step.objects.tolist() for step in loaded.steps] == [
        s["objects"] for s in report["steps"]
    ]
    assert (loaded.predict(STORED.parents[1] / "examples/shops.csv") == loaded.labels).all()


def test_a_stored_timeline_keeps_its_events():
    stored = json.loads((STORED / "timeline-1/report.json").read_text())["events"]
    events = smvgen.track([STORED / "timeline-1"], engine="explicit").to_dict()["events"]
    assert len(events) == len(stored) == 1 and events[0].items() >= stored[0].items()
