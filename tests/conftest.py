import os
import shutil
import subprocess
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from smvgen.cli import main
from smvgen.engines.choice import choose_engine
from smvgen.errors import EngineUnavailableError

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=50,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


def available(name):
    try:
        return choose_engine(name)
    except EngineUnavailableError as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))


@pytest.fixture(scope="session")
def pynusmv():
    return available("pynusmv")


@pytest.fixture(scope="session")
def nusmv():
    return available("nusmv")


@pytest.fixture(scope="session", params=["pynusmv", "nusmv"])
def symbolic_engine(request):
    return available(request.param)


@pytest.fixture(scope="session", params=["pynusmv", "nusmv", "explicit"])
def engine(request):
    return available(request.param)


@pytest.fixture
def by_hand(nusmv):
    """Runs NuSMV as a person would, and gives what it printed."""

    def run(model, *options):
        command = [nusmv.location, *map(str, options), str(model)]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    return run


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Runs a command in a folder that holds the examples: (status, output, errors)."""
    shutil.copytree(Path(__file__).parents[1] / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        status = main(list(map(str, arguments)))
        return status, *capsys.readouterr()

    return run
