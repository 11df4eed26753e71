"""The image's pins must keep up with pyproject.toml. docs/docker.md says how to refresh them."""

import re
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
NEEDED = PROJECT["project"]["dependencies"] + PROJECT["build-system"]["requires"]
ENTRIES = [
    line
    for line in (ROOT / "docker/requirements.txt").read_text().replace("\\\n", "").splitlines()
    if line.strip() and not line.lstrip().startswith("#")
]


def applies(requirement, python):
    image = {
        "python_version": python,
        "python_full_version": f"{python}.0",
        "sys_platform": "linux",
    }
    return requirement.marker is None or requirement.marker.evaluate(image)


def test_every_entry_is_one_version_with_hashes_and_no_address():
    pinned = re.compile(r"[\w.-]+==[\w.]+( ; [^/]+?)?( +--hash=sha256:[0-9a-f]{64})+")
    assert ENTRIES
    assert [entry[:60] for entry in ENTRIES if not pinned.fullmatch(entry)] == []


@pytest.mark.parametrize("python", ["3.11", "3.12", "3.13"])
def test_every_dependency_is_pinned_within_its_bounds(python):
    pins = [Requirement(entry.partition("--hash")[0]) for entry in ENTRIES]
    versions = {
        canonicalize_name(pin.name): str(pin.specifier).removeprefix("==")
        for pin in pins
        if applies(pin, python)
    }
    for needed in map(Requirement, NEEDED):
        if applies(needed, python):
            version = versions.get(canonicalize_name(needed.name))
            assert version and version in needed.specifier, f"{needed} is pinned at {version}"
