"""The runs in tests/cases have known answers, which every engine must give."""

import pytest

import smvgen
from tests.samples import CASES, case_trace


def assert_expected(report, expected):
    document = report.to_dict()
    process = document["process"]
    assert [spec["holds"] for spec in process["specs"]] == expected["specs"]
    for key in ("verdict", "violations", "cause", "objects"):
        assert process[key] == expected[key] == getattr(report.process, key)
    for index in ("dunn", "diam"):
        assert [row[index] for row in document["iterations"]] == pytest.approx(expected[index])


@pytest.mark.parametrize("name", CASES)
def test_case(name, engine):
    assert_expected(smvgen.check(case_trace(name), engine=engine), CASES[name]["expected"])


@pytest.mark.parametrize("name", CASES)
def test_case_in_the_papers_encoding(name, symbolic_engine):
    report = smvgen.check(case_trace(name), engine=symbolic_engine, encoding="paper")
    assert "action : {compare, allocate}" in report.smv
    assert_expected(report, CASES[name]["expected"])
