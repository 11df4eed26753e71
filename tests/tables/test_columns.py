import numpy as np
import pytest
from sklearn.preprocessing import MinMaxScaler, StandardScaler

DISTINCT = [31, 45, 47, 52, 58, 60, 66, 71, 80, 93]
PEOPLE = "ID,Age,Town,Income,Group\nA,20,NA,1.5,1\nB,30,EU,,2\nC,70,NA,4.5,1\nD,40,ASIA,9,2\n"


def beside_x(name, cells):
    return f"{name},x\n" + "".join(f"{cell},{at * at}.5\n" for at, cell in enumerate(cells))


@pytest.mark.parametrize(
    "name", ["age", "width", "humid", "paid", "PAID", "valid", "heat index", "number of rooms"]
)
def test_sorted_whole_numbers_are_features(read, name):
    assert read(beside_x(name, DISTINCT)).source.columns == (name, "x")


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("year", range(1990, 2020)),
        ("ID", [1.5, 2.5, 0.7]),
        ("NO", [3, 3, 5]),
        ("hour", ["08", "09", "08"]),
        ("member", ["TRUE", "FALSE", "TRUE"]),
    ],
)
def test_lookalikes_of_ids_are_features(read, name, cells):
    assert read(beside_x(name, cells)).source.columns == (name, "x")


@pytest.mark.parametrize(
    "name",
    [
        "id",
        "CustomerID",
        "customerid",
        "user_id",
        "PassengerId",
        "Sample No.",
        "#",
        "",
        "Unnamed: 0",
    ],
)
def test_ids_are_not_features(read, name):
    source = read(beside_x(name, DISTINCT)).source
    assert source.columns == ("x",)
    assert source.ids == [str(value) for value in DISTINCT]
    assert [reason for _, reason in source.left_out] == ["id"]


@pytest.mark.parametrize(
    ("name", "cells", "reason"),
    [
        ("X", range(1, 11), "row numbers"),
        ("store_id", [4, 4, 9], "id"),
        ("when", ["2024-01-31", "2024-02-01"], "dates or times"),
        ("when", ["31.01.2024", "01.02.2024"], "dates or times"),
        ("date", [45000, 45003], "dates or times"),
        ("town", ["Ely", "Ayr", "Ely", "1066"], "text"),
        ("spare", ["", "NA"], "empty"),
    ],
)
def test_reasons_for_leaving_a_column_out(read, name, cells, reason):
    assert read(beside_x(name, cells)).source.left_out == ((name, reason),)


def test_columns_overrules_the_guess_and_sets_the_order(read):
    table = read(beside_x("id", DISTINCT), columns=["X", "ID"])
    assert table.source.columns == ("x", "id")
    assert table.features[:, 1].tolist() == DISTINCT


def test_features_that_look_like_ids_or_answers_are_pointed_out(read):
    assert read("842302,17.9\n842517,20.5\n843009,19.6\n").source.id_like == ("column 1",)
    assert "truth=" in read(beside_x("class", [1, 2, 1])).source.notes[0]


def test_long_ids_keep_every_digit(read):
    ids = ["90071992547409931", "90071992547409932"]
    assert read(beside_x("id", ids)).source.ids == ids


@pytest.mark.parametrize(
    ("cells", "row"),
    [
        ([1, "oops", 3], 3),
        ([1.5] * 5000 + ["oops"], 5002),
        ([1.5, "inf", 2], 3),
        ([1, 2] + ["refused"] * 8, 4),
        (["NA"] * 100 + [1.5], 2),
        (["<LOD"] * 100 + [1.5, 2.5], 2),
    ],
)
def test_a_stray_word_is_an_error_not_a_dropped_column(refusal, cells, row):
    message = refusal(beside_x("dose", cells))
    assert f"Row {row}, column 'dose'" in message
    assert "--missing drop" in message


def test_dropping_rows_keeps_everything_in_step(read):
    table = read(PEOPLE, missing="drop", truth="town", labels="GROUP")
    assert table.features.tolist() == [[20, 1.5], [70, 4.5], [40, 9]]
    assert (table.truth.tolist(), table.labels.tolist()) == (["NA", "NA", "ASIA"], [1, 1, 2])
    assert table.source.ids == ["A", "C", "D"]
    assert table.source.rows.tolist() == [2, 4, 5]
    assert table.source.dropped == ((3, "B"),)


@pytest.mark.parametrize(("missing", "value"), [("mean", 5), ("median", 4.5)])
def test_filling(read, missing, value):
    table = read(PEOPLE, missing=missing)
    assert table.features[1, 1] == value
    assert table.source.notes == (f"Filled 1 cell of 'Income' with its {missing}.",)


def test_labels_are_never_filled(refusal):
    assert "Row 3, column 'c'" in refusal(beside_x("c", [1, "NA", 2]), labels="c", missing="mean")


def test_encoding_brings_minmax_unless_told_otherwise(read):
    options = {"categorical": ["all"], "exclude": ["income", "group"]}
    table = read(PEOPLE, **options)
    assert table.source.columns == ("Age", "Town=ASIA", "Town=EU", "Town=NA")
    assert table.features.tolist() == [[0, 0, 0, 1], [0.2, 0, 1, 0], [1, 0, 0, 1], [0.4, 1, 0, 0]]
    assert table.source.scaling == "minmax"
    assert read(PEOPLE, scale="none", **options).features[0, 0] == 20
    assert read(PEOPLE, exclude="income").source.scaling == "none"


def test_an_exploding_encoding_is_refused(refusal):
    text = beside_x("word", [f"w{at}" for at in range(1001)])
    assert "1,001 values" in refusal(text, categorical="word")


@pytest.mark.parametrize(
    ("scale", "peer"), [("standard", StandardScaler), ("minmax", MinMaxScaler)]
)
def test_scaling_agrees_with_scikit_learn(read, scale, peer):
    text = "a,b,c\n1,0.1,-5\n4,0.1,7\n9,0.1,2\n"
    expected = peer().fit_transform(read(text).features)
    np.testing.assert_allclose(read(text, scale=scale).features, expected, atol=1e-12)


def test_a_company_called_total_stays(read):
    assert len(read("name,a,b\nShell,5,1\nBP,4,2\nEni,2,2\nTotal,6,3\n")) == 4


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"exclude": "agee"}, "--exclude: no column is named 'agee'. Choose from 'ID', 'Age'"),
        ({"columns": "town"}, "--categorical"),
        ({"columns": "age", "truth": "age"}, "cannot be a feature and --truth"),
        ({"exclude": ["age", "income", "group"]}, "No column of numbers"),
        ({"scale": "robust"}, "--scale takes"),
        ({"missing": "zero"}, "--missing takes"),
        ({"delimiter": "::"}, "--delimiter takes"),
    ],
)
def test_bad_options(refusal, options, cause):
    assert cause in refusal(PEOPLE, **options)


def test_a_repeated_name_must_be_told_apart(read, refusal):
    text = "a,a,b\n1,5,3\n4,2,6\n"
    assert "several columns" in refusal(text, exclude="a")
    assert read(text, exclude="2").features.tolist() == [[1, 3], [4, 6]]


def test_one_word_in_two_unicode_forms_is_one_value_and_lookalikes_get_a_note(read):
    table = read(beside_x("c", ["caf\u00e9", "cafe\u0301", "Tea", "tea."]), truth="c")
    assert table.truth.tolist() == ["café", "café", "Tea", "tea."]
    assert table.source.notes == ("Column 'c' has 'Tea', 'tea.' as different values.",)
