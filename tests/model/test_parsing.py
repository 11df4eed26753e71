import pytest
from hypothesis import given
from hypothesis import strategies as st

from smvgen.errors import InputError, LimitError, SpecError
from smvgen.model.parsing import parse
from tests.samples import NAMES, formulas


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("a->b->c", "a -> (b -> c)"),
        ("a | b & c", "a | (b & c)"),
        ("a <-> b -> c", "(a <-> b) -> c"),
        ("AG a -> b", "(AG a) -> b"),
        ("!EF a & b", "(!(EF a)) & b"),
        ("a U b & c", "(a U b) & c"),
        ("G a U b V c", "((G a) U b) V c"),
        ("AG size(0)>=-1.5->b", "(AG (size(0) >= -1.5)) -> b"),
        ("ABF 1..2 a & b", "(ABF 1..2 a) & b"),
        ("a xor b | c", "(a xor b) | c"),
        ("E[a&b U A[b U rs [ 02 ]]]", "E [(a & b) U (A [b U rs[2]])]"),
    ],
)
def test_precedence_is_nusmvs(text, meaning):
    assert parse(text) == parse(meaning)


@given(formulas)
def test_printing_keeps_the_meaning(formula):
    parsed = parse(str(formula))
    assert parse(str(parsed)) == parsed
    assert parsed.leaves() == formula.leaves()


def test_a_typo_is_pointed_at():
    with pytest.raises(SpecError) as caught:
        parse("AG (conv -> dunnup)", NAMES)
    problem, text, pointer, known = str(caught.value).split("\n")
    assert "did you mean DunnUp?" in problem
    assert text[pointer.index("^") :] == "dunnup)"
    assert "maxDunn" in known


@pytest.mark.parametrize(
    "text",
    [
        "TRUE; INIT FALSE",
        "TRUE\nINIT FALSE",
        "conv -- deal",
        "conv /-- x --/",
        "",
        "AG",
        "(conv",
        "U",
    ],
)
def test_nothing_but_one_formula_is_taken(text):
    with pytest.raises(SpecError):
        parse(text, NAMES)


@pytest.mark.parametrize(
    "text",
    [
        "!" * 5000 + "a",
        "(" * 3000,
        "a xor " * 500 + "a",
        "a" * 10_001,
        "F [0,33] a",
        "ABF 0..1 " * 20 + "a",
    ],
)
def test_limits(text):
    with pytest.raises(LimitError):
        parse(text)


def test_a_long_chain_is_not_deep():
    assert len(parse(" | ".join(f"rs[{i}]" for i in range(900))).operands) == 900


@given(
    st.lists(st.sampled_from([*"!&|()[]EAU; é", "->", "AG ", "conv "]), max_size=12).map("".join)
)
def test_any_text_parses_or_is_refused(text):
    try:
        formula = parse(text, NAMES)
    except InputError:
        return
    assert parse(str(formula)) == formula
