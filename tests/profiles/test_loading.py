import json
from pathlib import Path

import numpy as np
import pytest
from sklearn.cluster import DBSCAN, KMeans

import smvgen
from smvgen import InputError

ROOT = Path(__file__).parents[2]
SHOPS, FORMAT_1 = ROOT / "examples/shops.csv", ROOT / "tests/stored/format-1"


@pytest.mark.parametrize(
    ("estimator", "options"),
    [
        (KMeans(3, n_init=1, random_state=1), {"restarts": 2, "specs": ["AG !rs[1]"]}),
        (KMeans(7, n_init=1, random_state=0), {"specs": ["AG !lost[0] & AG !unstableLost"]}),
        (DBSCAN(0.2), {"checks": ["process"]}),
    ],
)
def test_a_loaded_report_is_the_saved_one(estimator, options, tmp_path):
    table = smvgen.read_table(SHOPS, scale="standard")
    report = smvgen.verify(estimator, table, engine="explicit", **options)
    report.save(tmp_path / "first")
    loaded = smvgen.load(tmp_path / "first")
    assert loaded.to_dict() == report.to_dict() and repr(loaded) == repr(report)
    assert (loaded.process, loaded.specs) == (report.process, report.specs)
    assert (loaded.predict(SHOPS) == report.labels).all()
    loaded.save(tmp_path / "second")
    for file in (tmp_path / "first").iterdir():
        assert file.read_bytes() == (tmp_path / "second" / file.name).read_bytes(), file.name


def test_an_edited_report_is_refused_and_an_edited_model_is_not(tmp_path):
    report = smvgen.verify(KMeans(3, random_state=0), smvgen.read_table(SHOPS), engine="explicit")
    report.save(tmp_path)
    (tmp_path / "model.smv").write_text(report.smv + "CTLSPEC FALSE")
    assert smvgen.load(tmp_path).smv == report.smv
    path = tmp_path / "report.json"
    path.write_text(path.read_text().replace('"invalid"', '"valid"'))
    with pytest.raises(InputError, match="not as smvgen wrote it"):
        smvgen.load(tmp_path)


@pytest.mark.parametrize("name", ["predictor.npz", "evidence.npz", "report.json"])
@pytest.mark.parametrize("content", [b"", b"{}", b"PK\x03\x04"])
def test_a_damaged_file_is_named(name, content, tmp_path):
    smvgen.load(FORMAT_1).save(tmp_path)
    (tmp_path / "checksums.json").unlink()
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=name):
        smvgen.load(tmp_path)


def test_format_1_opens_with_the_verdicts_that_it_stored():
    stored, report = json.loads((FORMAT_1 / "report.json").read_text()), smvgen.load(FORMAT_1)
    document = report.to_dict()
    assert document["process"] | stored["process"] == document["process"]
    for key in ("restarts", "specs", "suspects", "indices", "engine"):
        assert document[key] == stored[key]
    assert report.structure.verdict == "invalid" and len(report.structure.findings) == 3
    assert report.trust is None and report.stability is None and not report.passed()
    assert "Cluster 0 spans 2 natural groups" in repr(report) and "S141" in report.to_html()
    assert np.array_equal(report.predict(SHOPS), report.labels)
    assert smvgen.track([FORMAT_1, report], engine="explicit").events == []
