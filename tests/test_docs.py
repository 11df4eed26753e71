"""Runs every `python` and `console` block of the README and the manual, page by page.

A command must exit with status 0 unless it ends in `# exit N`. The lines shown after it must
appear in its output, in order; `...` stands for anything.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def run_session(block):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    for exchange in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
        command, *shown = exchange.splitlines()
        done = subprocess.run(
            ["bash", "-c", command.removeprefix("uv run ")],
            env=os.environ | {"PATH": path},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        assert done.returncode == int(command.partition("# exit ")[2] or 0), done.stdout
        pieces = [re.escape(piece.strip()) for line in shown for piece in line.split("...")]
        assert re.search(".*?".join(filter(None, pieces)), done.stdout, re.DOTALL), done.stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, cli, pynusmv, nusmv):
    text, names = page.read_text(), {"__name__": "example"}
    for language, block in re.findall(r"^```(\w*)\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
        if language == "python":
            exec(compile(block, page.name, "exec"), names)
        elif language == "console":
            run_session(block)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text()):
        assert (page.parent / target).exists(), target
