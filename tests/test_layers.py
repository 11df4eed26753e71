"""Data flows one way: a stage imports only from the stages before it."""

import ast
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[1]
STAGES = [
    "tables",
    "geometry",
    "algorithms",
    "traces",
    "recorders",
    "indices",
    "structure",
    "stability",
    "repairing",
    "profiles",
    "tracking",
    "model",
    "engines",
    "diagnosis",
    "comparing",
    "reports",
    "api",
    "cli",
]


def test_imports_point_backwards():
    for path in (ROOT / "smvgen").glob("*/**/*.py"):
        later = STAGES[STAGES.index(path.relative_to(ROOT).parts[1]) + 1 :]
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("smvgen"):
                imported = [*node.module.split(".")[1:], node.names[0].name][0]
                assert imported not in later, path


def test_the_wheel_gets_every_package():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    found = [
        ".".join(path.parent.relative_to(ROOT).parts) for path in ROOT.glob("smvgen/**/__init__.py")
    ]
    assert sorted(listed) == sorted([*found, "smvgen.templates"])
