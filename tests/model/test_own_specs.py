from pathlib import Path

import pytest

import smvgen
from smvgen.errors import SpecError
from smvgen.model.own_specs import read_spec, specs_in_file
from tests.samples import case_trace

FILE = """\ufeff# What the team expects.\r
no-specks: AG size(0) >= 10  -- why\r
settles := F G\r
    !changed;\r
\r
LTLSPEC NAME pair := G !moved("a#b--c: d");
INVARSPEC clusters = 3
EF conv
"""


def test_a_file_of_specs():
    assert specs_in_file(FILE[1:], "f") == [
        "no-specks: AG size(0) >= 10",
        "settles: F G !changed",
        'pair: G !moved("a#b--c: d")',
        "AG clusters = 3",
        "EF conv",
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a: EF conv\n\nb: AG (", "f, line 3: In the spec b"),
        ("# nothing", "no specs"),
        ("count: conv", "taken"),
    ],
)
def test_a_bad_file(content, message):
    with pytest.raises(SpecError, match=message):
        specs_in_file(content, "f")


def test_from_the_command_line(cli, pynusmv):
    Path("team.specs").write_text(FILE.replace('"a#b--c: d"', '"row 79"'), newline="")
    command = "verify", "examples/iris.csv", "-k", 3, "--checks", "process", "--fail-on", "never"
    status, output, _ = cli(*command, "--specs", "team.specs")
    assert status == 1
    assert "holds  no-specks: AG size(0) >= 10" in output
    assert (
        'FAILS  pair: G !moved("row 79")\n      It fails in iteration 1. Moved then: row 79.'
        in output
    )
    assert cli(*command, "--specs", "absent.specs")[0] == 2


@pytest.mark.parametrize(
    ("text", "name", "formula"),
    [("LTLSPEC NAME a := G conv;", "a", "G conv"), (" INVARSPEC conv ", "", "AG conv")],
)
def test_a_spec_pasted_from_a_model(text, name, formula):
    spec = read_spec(text)
    assert (spec.name, str(spec.formula)) == (name, formula)


def test_names_in_python():
    def named(specs):
        return smvgen.check(case_trace("steady"), checks=[], specs=specs, engine="explicit").specs

    assert [spec.name for spec in named({"ends": "F conv"})] == ["ends"]
    for specs in (["a: conv", "a: deal"], ["obeys_graph: conv"], ["as_recorded: conv"]):
        with pytest.raises(SpecError, match="Two specs are named"):
            named(specs)
