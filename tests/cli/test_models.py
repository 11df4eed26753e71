import json
import subprocess
import sys
from pathlib import Path

import pytest

IRIS = "examples/iris.csv"


def test_graph(cli, pynusmv):
    status, output, _ = cli("graph", "-k", 4, "--json", "--out", "graph.smv")
    assert (status, json.loads(output)["reachable_states"]) == (0, 65)
    assert cli("check", "graph.smv")[0] == 0
    assert cli("graph", "-k", 5, "--out", "graph.smv")[0] == 0
    Path("graph.smv").write_text(Path("graph.smv").read_text() + "CTLSPEC AG !ended")
    assert cli("check", "graph.smv")[0] == 1
    assert cli("graph", "-k", 5, "--out", "graph.smv")[0] == 2
    assert cli("graph", "-k", 10**9)[0] == 2


@pytest.mark.parametrize(
    ("rest", "status"),
    [
        ("LTLSPEC G x", 1),
        ("COMPUTE MIN [x, !x]", 3),
        ("INIT FALSE CTLSPEC x", 3),
        ("CTLSPEC EF x", 0),
    ],
)
def test_check_any_file(cli, pynusmv, rest, status):
    Path("m.smv").write_text(f"\ufeff-- é\r\nMODULE main\r\nVAR x : boolean;\r\n{rest}")
    assert cli("check", "m.smv")[0] == status


def test_explain_prints_the_same_process(cli, by_hand):
    verified = cli("verify", IRIS, "-k", 3, "--restarts", 3, "--json", "--out", "run")
    Path("output.txt").write_text(by_hand("run/model.smv"))
    for command in (["explain", "run", "output.txt"], ["check", "run/model.smv", "--run", "run"]):
        status, output, _ = cli(*command, "--json")
        assert status == verified[0]
        assert json.loads(output)["process"] == json.loads(verified[1])["process"]
        assert "Process: " in cli(*command)[1]


def test_check_tells_a_folder_from_its_model(cli):
    Path("my run").mkdir()
    status, _, error = cli("check", "my run")
    assert status == 2 and "smvgen check 'my run/model.smv' --run 'my run'" in error


def test_recheck_notices_a_changed_report(cli, engine):
    cli("verify", IRIS, "-k", 3, "--out", "run", "--spec", "EF conv")
    name = {"PyNuSMV": "pynusmv", "Executable": "nusmv", "Explicit": "explicit"}[
        type(engine).__name__
    ]
    assert cli("recheck", "run", "--engine", name)[0] == 0
    report = json.loads(Path("run/report.json").read_text())
    report["process"]["violations"].append(99)
    Path("run/report.json").write_text(json.dumps(report))
    status, output, _ = cli("recheck", "run", "--json", "--engine", name)
    differing = [stage["name"] for stage in json.loads(output)["stages"] if not stage["same"]]
    assert (status, differing) == (1, ["files", "verdicts"])


def test_files_of_two_runs_are_not_mixed(cli):
    cli("render", IRIS, "-k", 3, "--out", "a")
    cli("render", IRIS, "-k", 4, "--out", "b")
    Path("b/trace.npz").replace("a/trace.npz")
    status, _, errors = cli("check", "a/model.smv", "--run", "a")
    assert (status, "not of the same run" in errors) == (2, True)


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], "numpy"),
        (["graph", "-k", "2"], "numpy"),
    ],
)
def test_small_jobs_skip_heavy_imports(cli, pynusmv, arguments, unwanted):
    command = [sys.executable, "-X", "importtime", "-m", "smvgen", *arguments]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert unwanted not in [line.rpartition("|")[2].strip() for line in imports.splitlines()]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_under_standard_output(cli):
    with Path("/dev/full").open("w") as full:
        command = [sys.executable, "-m", "smvgen", "engine", "status"]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "No space left" in done.stderr
