import io

import numpy as np
import pandas as pd
import pytest

from smvgen.errors import InputError
from smvgen.tables import as_table, read_history

DATA = "id,x\nA,1\nB,2\nC,\nD,8\nE,9\n"
RUN = [[1, 1, 2, 2, 2], [1, 1, 1, 2, 2]]
BARE = "1,1\n1,1\n2,1\n2,2\n2,2\n"


@pytest.fixture
def history(read, saved):
    def load(content, data=DATA, missing="mean"):
        return read_history(saved(content, "run.csv"), read(data, missing=missing)).tolist()

    return load


def with_first_column(header, cells):
    return header + "".join(f"{a},{b}\n" for a, b in zip(cells, BARE.split(), strict=True))


@pytest.mark.parametrize(
    "text",
    [
        BARE,
        "it1,it2\n" + BARE,
        "0,1\n" + BARE,
        "1,2\n" + BARE,
        "10,20\n" + BARE,
        "My run\n\nit1;it2\n" + BARE.replace(",", ";"),
        BARE.replace("1", "1.0000000e+00").replace(",", "   "),
        with_first_column('"","V1","V2"\n', ['"1"', '"2"', '"3"', '"4"', '"5"']),
        with_first_column('"V1","V2"\n', ['"1"', '"2"', '"3"', '"4"', '"5"']),
        with_first_column(",0,1\n", range(5)),
        with_first_column("", range(1, 6)),
        with_first_column("", "ABCDE"),
        "ID,a,b\nE,2,2\nA,1,1\nC,2,1\nB,1,1\nD,2,2\n",
        '"",a,id,b\n1,2,E,2\n2,1,A,1\n3,2,C,1\n4,1,B,1\n5,2,D,2\n',
    ],
)
def test_every_spelling_gives_the_run(history, text):
    assert history(text) == RUN
    assert history(text, missing="drop") == [[1, 1, 2, 2], [1, 1, 2, 2]]


@pytest.mark.parametrize("header", ["", "first,second\n"])
@pytest.mark.parametrize(
    ("one", "two"), [("red", "blue"), ("NA", "EU"), ("None", "Some"), ("07", "7")]
)
def test_words_are_labels(history, header, one, two):
    text = BARE.translate({ord("1"): one, ord("2"): two})
    assert history(header + text) == [[(one, two)[x - 1] for x in row] for row in RUN]


def test_automatic_row_names_are_not_matched_to_ids(history):
    data = "id,x\n5,1\n4,2\n3,4\n2,8\n1,9\n"
    assert history(with_first_column(",a,b\n", range(1, 6)), data) == RUN
    assert history(with_first_column("id,a,b\n", range(1, 6)), data) == [x[::-1] for x in RUN]


def test_a_run_may_start_with_every_object_alone(history):
    assert history("0,0\n1,0\n2,2\n3,3\n4,4\n") == [[0, 1, 2, 3, 4], [0, 0, 2, 3, 4]]


def test_shuffled_row_numbers_need_ids_to_match(history):
    with pytest.raises(InputError, match="out of order"):
        history(with_first_column("row,a,b\n", [3, 1, 2, 5, 4]), "x\n1\n2\n4\n8\n9\n")


def test_binary_histories(history):
    array, sheet = io.BytesIO(), io.BytesIO()
    np.save(array, np.array(RUN).T)
    pd.DataFrame(RUN).T.to_excel(sheet, header=False, index=False)
    assert history(array.getvalue()) == history(sheet.getvalue()) == RUN


def test_data_in_memory(saved):
    assert read_history(saved(BARE), as_table([[0]] * 5)).tolist() == RUN


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1,1,2,2,2\n1,1,1,2,2\n", "transposed"),
        ("1,1,2,2,2\n", "transposed"),
        (BARE + "1,1\n", "has 6 rows of labels, but the data has 5"),
        ("it1,it2\n" + BARE[4:], "has 4 rows of labels"),
        (BARE[4:], "has 4 rows of labels"),
        (BARE.replace("2,1", "2,NA"), "Row 3, column 'column 2': 'NA' is no label"),
        (BARE.replace("2,1", "2,"), "an empty cell is no label"),
        (with_first_column("id,a,b\n", "ABCDX"), "has no id 'E'"),
    ],
)
def test_unusable_histories(history, text, cause):
    with pytest.raises(InputError, match=cause):
        history(text)
