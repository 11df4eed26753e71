"""Setting up PyNuSMV. The first test downloads it, as a first run does."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from smvgen.engines import installation

VERIFY = ["verify", "examples/iris.csv", "--labels", "species", "--json", "--fail-on", "never"]


def start(cache, *arguments, **environment):
    return subprocess.Popen(
        [sys.executable, "-m", "smvgen", *arguments],
        env=os.environ | {"SMVGEN_CACHE": str(cache), **environment},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def finish(process):
    output, errors = process.communicate(timeout=600)
    return process.returncode, output, errors


def test_first_runs_at_once_then_damage(pynusmv, cli, tmp_path):
    if os.environ.get("SMVGEN_NO_DOWNLOAD"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("downloads are forbidden")
    cache = tmp_path / "café cache"
    (cache / "unfinished/prefix/bin").mkdir(parents=True)
    results = [finish(p) for p in [start(cache, "engine", "install") for _ in range(2)]]
    assert [status for status, _, _ in results] == [0, 0]
    assert sum("Downloading" in errors for _, _, errors in results) == 1

    status, output, _ = finish(start(cache, *VERIFY, SMVGEN_NO_DOWNLOAD="1"))
    assert (status, json.loads(output)["engine"]["name"]) == (0, "pynusmv")

    next(cache.rglob("libdependencies.so")).write_bytes(b"damaged")
    assert "damaged" in finish(start(cache, "engine", "status"))[1]
    status, output, errors = finish(start(cache, *VERIFY))
    assert (status, json.loads(output)["engine"]["name"]) == (0, "pynusmv")
    assert "Downloading" in errors


@pytest.mark.parametrize("obstacle", ["forbidden", "no cache folder"])
def test_without_pynusmv_auto_falls_back_and_says_so(cli, tmp_path, obstacle):
    (tmp_path / "file").touch()
    cache = tmp_path / ("cache" if obstacle == "forbidden" else "file/cache")
    environment = {"PATH": "", "SMVGEN_NO_DOWNLOAD": str(int(obstacle == "forbidden"))}
    status, output, errors = finish(start(cache, *VERIFY, **environment))
    assert (status, json.loads(output)["engine"]["name"]) == (0, "explicit")
    assert "Using the explicit engine" in errors
    status, output, errors = finish(start(cache, *VERIFY, "--engine", "pynusmv", **environment))
    assert (status, output) == (3, "")
    assert not cache.exists()


def test_a_pynusmv_that_does_not_import_is_passed_over(pynusmv, cli, tmp_path):
    # The real package, but built for Python 3.6.
    shutil.copytree(
        installation.prefix() / "lib/python3.6/site-packages/pynusmv", tmp_path / "site/pynusmv"
    )
    process = start(
        installation.prefix().parent, "engine", "status", PYTHONPATH=str(tmp_path / "site")
    )
    assert "bin/python3.6" in finish(process)[1]
