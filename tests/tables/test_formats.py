import datetime
import io
import pickle
import subprocess
import sys

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn.cluster import KMeans

from smvgen.errors import InputError
from smvgen.tables import as_table, read_table

COLUMNS = {
    "id": ["007", "008", "010"],
    "x": [1.5, 0.1, 3.0],
    "n": [4, 9, 4],
    "day": [datetime.date(2024, 1, day) for day in (1, 2, 3)],
    "kind": ["a", "b", "a"],
}
ARFF = """% A comment
@RELATION test
@attribute class {1,2}
@attribute 'leaf size' REAL
@attribute note string

@data
1, 1.5, 'a, b'
% 1,2,3
2,?,'it\\'s'
2,3,c
"""


def written(write):
    file = io.BytesIO()
    write(file)
    return file.getvalue()


@pytest.mark.parametrize("form", ["pandas", "polars", "parquet", "polars parquet", "xlsx", "csv"])
def test_every_form_follows_the_same_rules(read, form):
    frame = pd.DataFrame(COLUMNS)
    table = {
        "pandas": lambda: as_table(frame),
        "polars": lambda: as_table(pl.DataFrame(COLUMNS)),
        "parquet": lambda: read(written(frame.to_parquet)),
        "polars parquet": lambda: read(written(pl.DataFrame(COLUMNS).write_parquet)),
        "xlsx": lambda: read(written(lambda file: frame.to_excel(file, index=False))),
        "csv": lambda: read(frame.to_csv(index=False)),
    }[form]()
    assert table.features.tolist() == [[1.5, 4], [0.1, 9], [3, 4]]
    assert table.source.ids == COLUMNS["id"]
    assert table.source.left_out == (("id", "id"), ("day", "dates or times"), ("kind", "text"))


def test_arff(read, refusal):
    assert "Row 10, column 'leaf size'" in refusal(ARFF)
    table = read(ARFF, missing="mean", truth="note")
    assert table.features.tolist() == [[1.5], [2.25], [3]]
    assert table.truth.tolist() == ["a, b", "it's", "c"]
    assert ("class", "categories") in table.source.left_out
    assert read(ARFF, columns="class").features.tolist() == [[1], [2], [2]]
    assert "Sparse" in refusal(ARFF.split("@data")[0] + "@data\n{0 1}\n")


def test_a_workbook_with_a_cover_and_a_table_off_the_corner(read, refusal):
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    sheet = book.create_sheet("Data")
    for row in ([None, "Title"], [], [None, "x", "y"], [None, 1, "2.5"], [], [None, 3, 4]):
        sheet.append(row)
    table = read(written(book.save))
    assert (table.features.tolist(), table.source.rows.tolist()) == ([[1, 2.5], [3, 4]], [4, 6])
    assert "'Data'" in table.source.notes[0]
    assert "Choose from 'Sheet', 'Data'" in refusal(written(book.save), sheet="other")
    assert "no rows" in refusal(written(book.save), sheet="sheet")


@pytest.mark.parametrize("dtype", ["float32", ">f8", "int16"])
def test_npy_keeps_every_column(read, dtype):
    array = np.c_[np.arange(20), np.ones(20)].astype(dtype)
    features = read(written(lambda file: np.save(file, array))).features
    assert np.array_equal(features, array)
    assert features.dtype.name == array.dtype.name


@pytest.mark.parametrize(
    ("array", "cause"),
    [(np.array([{}]), "pickled"), (np.ones((2, 2, 2)), "shape"), (np.ones(2, complex), "real")],
)
def test_unusable_npy(refusal, array, cause):
    assert cause in refusal(written(lambda file: np.save(file, array)))


@pytest.mark.parametrize("data", [np.ones((3, 2), "f4"), [[1, 2]], sparse.eye(3, format="csr")])
def test_arrays_pass_untouched(data):
    table = as_table(data)
    assert table.features is data
    assert as_table(table) is table
    assert np.asarray(table).shape == table.shape == np.shape(data)


def test_arrays_need_no_reader():
    code = "import sys, smvgen.tables as t; t.as_table([[1]]); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"pandas", "pyarrow"} & set(loaded)


@pytest.mark.parametrize("library", [pd, pl])
def test_a_shared_dtype_is_kept_and_columns_select(library):
    frame = library.DataFrame({name: np.array([1, 5, 2], "f4") for name in ("a", "b", "id")})
    assert as_table(frame).features.dtype == np.float32
    assert read_table(frame).source.ids == ["1", "5", "2"]
    assert as_table(frame, columns=["id", "A"]).source.columns == ("id", "a")


@pytest.mark.parametrize(
    ("index", "ids"),
    [
        (None, None),
        (["u", "v"], ["u", "v"]),
        ([7, 3], ["7", "3"]),
        (pd.RangeIndex(5, 7), ["5", "6"]),
        (pd.Index([0.5, 1.5], name="depth"), ["0.5", "1.5"]),
    ],
)
def test_a_meaningful_index_gives_the_ids(read, index, ids):
    frame = pd.DataFrame({"x": [1.5, 2.5]}, index)
    for table in (as_table(frame), read(written(frame.to_parquet))):
        assert (table.source.columns, table.source.ids) == (("x",), ids)


def test_a_stored_index_of_several_levels_is_no_feature(read):
    frame = pd.DataFrame({"a": [1, 1], "b": [5, 6], "x": [1.5, 2.5]}).set_index(["a", "b"])
    for table in (as_table(frame), read(written(frame.to_parquet))):
        assert (table.source.columns, table.source.ids) == (("x",), ["1 5", "1 6"])


def test_options_work_on_frames():
    frame = pd.DataFrame({"x": [1, "oops", 3], "n": pd.array([1, 2, 4], "Int64")})
    with pytest.raises(InputError, match="Row 1, column 'x': 'oops'"):
        as_table(frame)
    table = read_table(frame, missing="drop")
    assert (table.features.tolist(), table.source.rows.tolist()) == ([[1, 1], [3, 4]], [0, 2])


def test_declared_categories_are_encoded_only_when_asked():
    for frame in (
        pd.DataFrame({"x": [1.0, 2, 4], "c": pd.Categorical([1, 2, 1])}),
        pl.DataFrame({"x": [1.0, 2, 4], "c": pl.Series(["1", "2", "1"], dtype=pl.Categorical)}),
    ):
        assert read_table(frame).source.columns == ("x",)
        assert read_table(frame, categorical="all").source.columns == ("x", "c=1", "c=2")


def test_bins_are_categories():
    frame = pd.DataFrame({"x": [1.0, 2, 4], "bin": pd.cut([1, 2, 4], 2)})
    assert as_table(frame).source.left_out == (("bin", "categories"),)


def test_a_table_can_be_fitted_and_pickled():
    table = pickle.loads(pickle.dumps(as_table(pd.DataFrame(COLUMNS))))
    assert KMeans(2, random_state=0).fit(table).n_features_in_ == 2
    assert table.source.id_of(np.intp(2)) == "010"
