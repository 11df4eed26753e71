"""Workers are reused, replaced when they die, and never left behind."""

import multiprocessing
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import smvgen
from smvgen.engines.protocol import Question
from smvgen.engines.pynusmv import _idle
from smvgen.errors import EngineCrashError
from tests.engines.test_any_model import ENDLESS
from tests.samples import CASES, case_trace


def verdict(name):
    return smvgen.check(case_trace(name), engine="pynusmv", checks=["process"]).process.verdict


def eventually(condition):
    deadline = time.monotonic() + 30
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result


def process_fields(pid):
    """From the state on, as in proc(5). A process that is gone counts as a zombie."""
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    except OSError:
        return ["Z", "0"]


def busy_child(parent):
    for entry in Path("/proc").glob("[0-9]*"):
        fields = process_fields(entry.name)
        if fields[1] == str(parent) and int(fields[11]) > 40:
            return entry.name
    return None


def test_one_worker_serves_many_models(pynusmv):
    verdict("steady")
    worker = _idle[-1]
    assert verdict("cut-short") == "invalid"
    assert _idle[-1] is worker


def test_a_killed_worker(pynusmv):
    verdict("steady")
    threading.Timer(0.2, _idle[-1].child.process.kill).start()
    with pytest.raises(EngineCrashError, match="signal 9"):
        pynusmv.ask(Question(ENDLESS))
    assert verdict("steady") == "valid"
    _idle[-1].child.process.kill()
    _idle[-1].child.process.wait()
    assert verdict("steady") == "valid"


def test_threads(pynusmv):
    expected = [case["expected"]["verdict"] for case in CASES.values()]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(verdict, CASES)) == expected
    assert all(worker.child.process.poll() is None for worker in _idle)


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_forked_processes_leave_the_parents_worker_alone(pynusmv):
    verdict("steady")
    worker = _idle[-1]
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.map_async(verdict, ["steady", "cut-short"]).get(60) == ["valid", "invalid"]
    assert verdict("steady") == "valid"
    assert _idle[-1] is worker


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGTERM, signal.SIGINT])
def test_no_engine_outlives_its_parent(symbolic_engine, tmp_path, monkeypatch, ending):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    (tmp_path / "endless.smv").write_text(ENDLESS)
    name = "pynusmv" if type(symbolic_engine).__name__ == "PyNuSMV" else "nusmv"
    command = [sys.executable, "-m", "smvgen", "check", tmp_path / "endless.smv", "--engine", name]
    with subprocess.Popen(
        command,
        stderr=subprocess.PIPE,
        text=True,
        # A test run in the background has SIGINT ignored, and would pass that on.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as parent:
        try:
            engine = eventually(lambda: busy_child(parent.pid))
        finally:
            parent.send_signal(ending)
        eventually(lambda: process_fields(engine)[0] == "Z")
        if ending != signal.SIGKILL:
            assert parent.stderr.read().endswith("smvgen: Interrupted.\n")
            assert parent.wait() == 130
