from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from scipy import sparse

from smvgen import Trace, limits
from smvgen.errors import InputError, LimitError, OutputError
from smvgen.tables import Source
from tests.samples import case_trace, random_trace, seeds


@given(seed=seeds)
def test_a_trace_comes_back_whole(tmp_path_factory, seed):
    path, trace = tmp_path_factory.mktemp("traces") / "trace.npz", random_trace(seed)
    trace.save(path)
    loaded = Trace.load(path)
    assert loaded.labels.tolist() == trace.labels.tolist()
    assert (loaded.converged, loaded.origin) == (trace.converged, trace.origin)
    assert loaded.data_digest == trace.data_digest


def test_sparse_data_and_text_labels(tmp_path):
    trace = Trace.from_labels([["é", "b", -1]], sparse.csr_matrix(np.eye(3)), metric="manhattan")
    trace.save(tmp_path / "trace")
    loaded = Trace.load(tmp_path / "trace")
    assert loaded.final_labels.tolist() == ["é", "b", -1]
    assert (loaded.data_digest, loaded.space.metric) == (trace.data_digest, "manhattan")


def test_only_changes_are_stored(tmp_path):
    history = np.tri(300, 5_000, dtype=int)
    Trace.from_labels(history, np.arange(5_000)[:, None]).save(tmp_path / "trace.npz")
    assert (tmp_path / "trace.npz").stat().st_size < history.size / 10


def test_saving_replaces_only_a_trace(tmp_path):
    trace = case_trace("steady")
    trace.save(tmp_path / "trace.npz")
    trace.save(tmp_path / "trace.npz")
    (tmp_path / "notes").write_text("mine")
    with pytest.raises(OutputError):
        trace.save(tmp_path / "notes")
    assert (tmp_path / "notes").read_text() == "mine"


@pytest.mark.parametrize(
    "damage",
    [
        {"run0_rows": np.full(5, 99, np.int32)},
        {"run0_codes": np.array([{}])},
        {"about": np.frombuffer(b'{"format": 2}', np.uint8)},
        {"points": np.zeros((2, 2))},
    ],
)
def test_a_damaged_trace_is_refused(tmp_path, damage):
    case_trace("steady").save(tmp_path / "trace.npz")
    with np.load(tmp_path / "trace.npz") as arrays:
        np.savez(tmp_path / "damaged.npz", **dict(arrays) | damage)
    with pytest.raises(InputError, match="not a trace"):
        Trace.load(tmp_path / "damaged.npz")


def test_the_size_limit(tmp_path, monkeypatch):
    case_trace("steady").save(tmp_path / "trace.npz")
    monkeypatch.setattr(limits, "STORED_TRACE_BYTES", 100)
    with pytest.raises(LimitError):
        Trace.load(tmp_path / "trace.npz")


def test_a_field_of_the_wrong_type_is_refused(tmp_path):
    replace(case_trace("steady"), source=Source(columns=7)).save(tmp_path / "trace.npz")
    with pytest.raises(InputError, match="columns is damaged"):
        Trace.load(tmp_path / "trace.npz")
