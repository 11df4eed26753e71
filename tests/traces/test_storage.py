import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from scipy import sparse

from smvgen import Trace, limits
from smvgen.errors import InputError, LimitError, OutputError
from smvgen.tables import Source, read_new_rows
from smvgen.traces import read_traces, write_traces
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
        {"about": np.frombuffer(b'{"format": 3}', np.uint8)},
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


def test_restarts_add_little_more_than_their_changes(tmp_path):
    random = np.random.default_rng(0)
    first = Trace.from_labels([random.integers(8, size=5000)], random.normal(size=(5000, 4)))
    first = replace(first, memberships=random.random((5000, 8)), sample_weight=np.ones(5000))
    sizes = []
    for count in (1, 21):
        with (tmp_path / "trace.npz").open("wb") as file:
            write_traces([first] * count, file)
            sizes.append(file.tell())
    assert sizes[1] < 1.6 * sizes[0]
    loaded = read_traces(tmp_path / "trace.npz")
    assert np.array_equal(loaded[0].memberships, first.memberships)
    assert (loaded[20].history.digest, len(loaded[20].sample_weight)) == (
        first.history.digest,
        5000,
    )


@pytest.mark.parametrize(("scaling", "known"), [("none", True), ("standard", False)])
def test_format_1_says_what_it_lacks(tmp_path, scaling, known):
    with np.load(Path(__file__).parents[1] / "stored/format-1/trace.npz") as arrays:
        about = json.loads(arrays["about"].tobytes())
        about["source"]["scaling"] = scaling
        changed = {"about": np.frombuffer(json.dumps(about).encode(), np.uint8)}
        np.savez(tmp_path / "trace.npz", **dict(arrays) | changed)
    trace = Trace.load(tmp_path / "trace.npz")
    assert bool(trace.source.originals(trace.space.points)) == known
    if not known:
        with pytest.raises(InputError, match="format 1"):
            read_new_rows(trace.space.points, trace.source)
