"""A name that a message prints can be given back as an option."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from smvgen.cli.reading import column_names
from smvgen.quoting import printable, shown
from smvgen.tables.names import find_columns, rejoined

LONG = "How satisfied were you, overall, with the service on your last visit?"
NAMES = [
    "prix\xa0net",
    "年\u3000齢",
    "\u0645\u06cc\u200c\u0631\u0648\u0645",
    "Price, USD",
    "Two\nlines",
    LONG,
    "car",
    "x",
]
TABLE = ",".join(f'"{name}"' for name in NAMES) + "\n"
TABLE += "".join(f"{i}.5,2.5,3.5,4.5,5.5,6.5,{'YES' if i % 2 else 'NO'},7.5\n" for i in range(4))


def test_every_name_in_the_list_of_choices_can_be_excluded(read, refusal):
    choices = re.findall(r"'([^']+)'", refusal(TABLE, exclude=["y"]).partition("Choose")[2])
    assert choices[:3] == NAMES[:3]
    for name, choice in zip(NAMES, choices, strict=True):
        assert (name, "excluded") in read(TABLE, exclude=column_names([choice])).source.left_out


def test_names_with_commas_are_found_among_others(read):
    table = read(TABLE, columns=column_names([f"x,price, usd,{LONG}"]))
    assert table.source.columns == ("x", "Price, USD", LONG)


def test_pieces_that_are_columns_themselves_stay_apart():
    assert rejoined(["a", "b", "a,b"], ["a", "b"]) == ["a", "b"]


def test_an_encoded_feature_stands_for_its_column(read):
    assert "car=NO" in read(TABLE, categorical="all").source.columns
    assert ("car", "excluded") in read(TABLE, categorical="all", exclude="car=NO").source.left_out


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.text("ab ,\n\t\xa0\u200c\u202e'", max_size=60))
@pytest.mark.parametrize("spell", [printable, lambda name: shown(name)[1:-1]])
def test_any_printed_name_finds_its_column(spell, text):
    names = ["other", f"a{text}z"]
    assert find_columns(names, rejoined(names, column_names([spell(names[1])])), "exclude") == [1]


def test_columns_kept_aside_are_the_command_lines_labels(refusal):
    assert "--labels: no column is named 'nope'" in refusal(TABLE, aside=["nope"])
