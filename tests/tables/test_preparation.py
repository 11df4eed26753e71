import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.preprocessing import StandardScaler

from smvgen import Trace
from smvgen.errors import InputError
from smvgen.tables import (
    SCALES,
    as_table,
    read_new_rows,
    read_periods,
    read_raw_rows,
    read_table,
    source_before_pipeline,
)

SHOP = "id,age,car,spend,year\nA,20,NO,0,2020\nB,35,YES,,2020\nC,70,NA,450.5,2021\nD,41,NO,9,2021\n"
OPTIONS = {"categorical": "car", "missing": "median", "aside": "Year"}


def customers(seed, size=30):
    random = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "age": random.integers(18, 90, size),
            "region": random.choice(["NA", "EU", "ASIA"], size),
            "spend": random.lognormal(5, 2, size) - 20,
            "same": 0.1,
        }
    )


@given(seed=st.integers(0, 999), scale=st.sampled_from(SCALES))
def test_own_rows_get_own_features_and_come_back(tmp_path_factory, seed, scale):
    frame, path = customers(seed), tmp_path_factory.mktemp("run") / "trace.npz"
    table = read_table(frame, categorical="region", scale=scale)
    Trace.from_labels([np.arange(30) % 2], table).save(path)
    trace = Trace.load(path)
    assert trace.source.preparation == table.source.preparation
    for rows in (frame.iloc[:, ::-1], pl.from_pandas(frame), frame.to_numpy(), table):
        assert np.array_equal(read_new_rows(rows, trace.source).features, table.features)
    for at in range(3):
        alone = read_new_rows(frame[at : at + 1], trace.source)
        assert np.array_equal(alone.features[0], table.features[at])
    age, region, spend, _ = trace.source.originals(trace.space.points)
    assert age.values.tolist() == frame.age.tolist()
    assert [str(region.categories[at]) for at in region.values] == frame.region.tolist()
    np.testing.assert_allclose(spend.values, frame.spend, atol=1e-7)


def test_log_standardises_the_logarithm():
    frame = customers(0)[["age"]]
    expected = StandardScaler().fit_transform(np.log1p(frame))
    np.testing.assert_allclose(read_table(frame, scale="log").features, expected)


def test_features_know_their_columns_and_others_are_kept_aside(read):
    table = read(SHOP, **OPTIONS)
    assert table.source.own_names == ("age", "car", "car", "car", "spend")
    assert table.aside["Year"].tolist() == [2020, 2020, 2021, 2021]


def test_a_new_file_is_filled_and_named_as_the_run_was(read, saved):
    source = read(SHOP, scale="none", **OPTIONS).source
    new = read_new_rows(saved("SPEND;Car;id;age\n;;Z;50\n", "new.csv"), source)
    assert (new.features.tolist(), list(new.source.ids)) == ([[50, 0, 1, 0, 9]], ["Z"])


def test_a_table_with_its_own_scaling_is_prepared_again():
    frame = customers(1)
    run = read_table(frame, categorical="all", scale="standard")
    other = read_table(frame[:9], categorical="all", scale="log")
    np.testing.assert_allclose(read_new_rows(other, run.source).features, run.features[:9])


def test_rows_without_names_are_matched_by_place(read, saved):
    run = read("ann,1.5,2\nbob,2.5,3\ncy,1,1\n", scale="minmax")
    for rows in (saved("dan,2.5,1\n", "new.csv"), [[2.5, 1]], pd.DataFrame({"a": [2.5], "b": 1})):
        assert read_new_rows(rows, run.source).features.tolist() == [[1, 0]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("age,spend\n1,2\n", "no column 'car', which the run used"),
        ("age,car,spend\n1,NO,2\n1,VAN,2\n", "Row 3, column 'car': 'VAN' is a category that"),
        ("age,car,spend\nold,NO,2\n", "'age' holds no numbers"),
    ],
)
def test_unusable_new_rows(read, saved, text, cause):
    with pytest.raises(InputError, match=cause):
        read_new_rows(saved(text, "new.csv"), read(SHOP, **OPTIONS).source)


@pytest.mark.parametrize(
    ("rows", "cause"), [([[1, np.nan, 3]], "Row 0"), ([[1, 2]], "2 columns"), ([1, 2, 3], "1 col")]
)
def test_unusable_new_arrays(rows, cause):
    with pytest.raises(InputError, match=cause):
        read_new_rows(rows, read_table(customers(0), exclude="region").source)


def test_a_pipelines_input_is_kept():
    source = source_before_pipeline(customers(0))
    assert [x.name for x in source.originals(np.zeros((30, 2)))] == list(customers(0))
    assert np.array_equal(read_new_rows(customers(0), source).features, source.pipeline_input)
    assert as_table(np.eye(2)).source.originals(np.eye(2))[1].name == "column 2"


@pytest.mark.parametrize(
    "times",
    [
        (9, 10),
        (9.5, 10.25),
        ("2023-12-31", "2024-01-01"),
        ("31.12.2023", "01.01.2024"),
        ("Nov 2023", "Feb 2024"),
        ("Q4 2023", "Q1 2024"),
        ("week 9", "week 10"),
    ],
)
def test_periods_are_in_order_and_prepared_alone(saved, times):
    early, late = times
    rows = [f"{late},7,10", f"{early},7,1", f"{early},3,2", f"{late},3,50", f"{late},5,20"]
    periods = read_periods(saved("t,customer,x\n" + "\n".join(rows)), "T", scale="minmax")
    assert [str(name) for name, _ in periods] == [str(early), str(late)]
    assert [x.features.tolist() for _, x in periods] == [[[0], [1]], [[0], [1], [0.25]]]
    assert [list(x.source.ids) for _, x in periods] == [["7", "3"], ["7", "3", "5"]]


@pytest.mark.parametrize("times", [("01/02/2024", "02/01/2024"), ("before", "after")])
def test_periods_of_unknown_order_are_refused(saved, times):
    with pytest.raises(InputError, match="order of its periods"):
        read_periods(saved("t,x\n{},1.5\n{},2.5\n".format(*times)), "t")


def test_a_pipeline_gets_gaps_and_unknown_categories_as_they_are(saved):
    source = source_before_pipeline(customers(0))
    raw, named = read_raw_rows(saved("id,AGE,region\nA,,NA\nB,30,MARS\nC,4,\n"), source)
    expected = {"id": list("ABC"), "age": [np.nan, 30, 4], "region": ["NA", "MARS", np.nan]}
    pd.testing.assert_frame_equal(pd.DataFrame(raw), pd.DataFrame(expected))
    assert list(named.ids) == list("ABC")
    with pytest.raises(InputError, match="Row 3, column 'age': 'old' is not a number"):
        read_raw_rows(saved("age\n1\nold\n2\n"), source)


def test_new_rows_do_not_silently_change_the_decimal_mark(read, saved):
    source = read("a\tb\n1.200\t0,5\n3\t1,25\n").source
    with pytest.raises(InputError, match="decimal="):
        read_new_rows(saved("a\tb\n1.200\t2\n"), source)
    assert read_new_rows(saved("a,b\n1.200,2.5\n"), source).features.tolist() == [[1.2, 2.5]]


def test_a_pipelines_many_categories_are_not_encoded():
    frame = customers(0, 400).assign(town=[f"t{at % 200}" for at in range(400)])
    assert source_before_pipeline(frame).pipeline_input.shape == (400, 6)
