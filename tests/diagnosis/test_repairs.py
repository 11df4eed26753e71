"""The process of a repair is judged by its trust."""

from dataclasses import replace

import numpy as np
import pytest

import smvgen
from smvgen.errors import InputError
from smvgen.traces import Origin

X = np.arange(12.0)[:, None] ** 2


def repair(trust, steps=None):
    """Each step moves one more object, which widens cluster 0."""
    history = [(np.arange(12) > 5 + step).astype(int) for step in range(steps or len(trust))]
    trace = smvgen.Trace.from_labels(history, X)
    return replace(trace, origin=Origin("repair", {"of": "KMeans", "trust": trust}))


@pytest.mark.parametrize(
    ("trust", "violations"),
    [
        ([0.4], []),
        ([0.4, 0.4, 0.9], []),
        ([None, 0.5], []),
        ([0.9, 0.5, 0.6, 0.3, 0.9], [2, 4]),
        ([0.5, None], [2]),
    ],
)
def test_the_verdict(engine, trust, violations):
    process = smvgen.check(repair(trust), engine=engine).process
    assert process.verdict == ("invalid" if violations else "valid")
    assert process.violations == violations
    assert [spec.name for spec in process.specs] == ["trust_never_falls"]


@pytest.mark.parametrize("encoding", ["compact", "paper"])
@pytest.mark.parametrize("trust", [[0.4], [0.9, 0.5, 0.6, 0.3]])
def test_a_stored_repair(tmp_path, by_hand, pynusmv, trust, encoding):
    report = smvgen.check(repair(trust), engine=pynusmv, encoding=encoding, specs=["G trustUp"])
    folder, printed = tmp_path / "run", tmp_path / "output.txt"
    report.save(folder)
    printed.write_text(by_hand(folder / "model.smv"))
    loaded = smvgen.load(folder)
    assert loaded.model.runs[0].trust == tuple(trust)
    edited = smvgen.check_edited(folder / "model.smv", folder, engine=pynusmv)
    for found in (loaded, smvgen.explain(folder, printed), edited):
        assert (found.process, found.specs) == (report.process, report.specs)
    assert smvgen.recheck(folder, engine=pynusmv).reproduces


def test_repairs_as_restarts(engine):
    traces = [repair([0.9, 0.5]), repair([0.5, 0.9])]
    report = smvgen.check(traces, checks=["process"], engine=engine)
    tally = report.restarts["process"]
    assert (report.process.violations, tally.some_valid, tally.every_valid) == ([2], True, False)
    with pytest.raises(InputError, match="restarts of each other"):
        smvgen.check([traces[0], replace(traces[1], origin=Origin())], engine=engine)


@pytest.mark.parametrize("trust", [[0.5], ["high", "low"], None])
def test_trust_that_does_not_fit(trust):
    with pytest.raises(InputError, match="trust after each"):
        smvgen.to_smv(repair(trust, steps=2))
