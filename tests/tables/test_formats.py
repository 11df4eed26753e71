import datetime
import io
import pickle
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn.cluster import KMeans

from smvgen.errors import InputError
from smvgen.tables import as_table, in_order_of, read_table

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


WEKA = r"""@relation r
@attribute a numeric
@attribute "b b" real % a note
@attribute c{'x x',none,'?',"50% off",'it\'s', 1,1.0}
@data
1,2,'x x' % first
3 4 "x x"
5,  7,  '?'
,6,,9,none,
8,1,'50\% off',{5}
8,1,"it's" {0.5}
1e1,.5,1.0
'2',2,1
"""


def test_arff_is_read_as_weka_reads_it(read):
    table = read(WEKA, truth="c")
    assert table.features.T.tolist() == [[1, 3, 5, 6, 8, 8, 10, 2], [2, 4, 7, 9, 1, 1, 0.5, 2]]
    assert table.truth.tolist() == ["x x", "x x", "?", "none", "50% off", "it's", "1.0", "1"]
    assert table.weights.tolist() == [1, 1, 1, 1, 5, 0.5, 1, 1]
    assert table.source.columns == ("a", "b b")


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("1,2,None", "Row 14, column 'c': 'None' is not among"),
        ("1,2kg,none", "Row 14, column 'b b': '2kg' is not a number"),
        ("1,,none", "Row 14 does not have the 3 values"),
        ("1,2,none,{-1}", "'-1' is not a weight"),
    ],
)
def test_what_arff_forbids(refusal, row, cause):
    assert cause in refusal(WEKA + row)


def workbook(*rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return written(book.save)


def test_a_typed_number_is_not_read_again_as_text(read):
    cells = [1.125, 2.375, "3,5", "4,25", 7.625]
    expected = [[1.125], [2.375], [3.5], [4.25], [7.625]]
    assert read(workbook(["a"], *([x] for x in cells))).features.tolist() == expected
    assert read_table(pd.DataFrame({"a": cells})).features.tolist() == expected


def test_a_row_of_errors_does_not_vanish(refusal):
    rows = [["a", "b"], [1.5, 2], ["#N/A", "#DIV/0!"], [3.5, 4], [4.5, 1]]
    assert refusal(workbook(*rows)) == refusal("\n".join(f"{a},{b}" for a, b in rows))


def test_parquet_keeps_declared_categories(read):
    frame = pd.DataFrame({"x": [1.5, 2, 4], "n": [3, 5, 3], "c": ["1.0", "NA", "1"]})
    data = written(frame.astype({"n": "category", "c": "category"}).to_parquet)
    table = read(data, truth="c")
    assert (table.source.columns, table.truth.tolist()) == (("x",), ["1.0", "NA", "1"])


@pytest.mark.parametrize("dtype", ["f2", "g", "?", "u8", "S3", "U3", [("a", "f2"), ("b", ">i4")]])
def test_odd_npy_numbers_are_read(read, dtype):
    array = np.array([1, 0, 1, 1]).astype(dtype)
    assert read(written(lambda file: np.save(file, array))).features[:, 0].tolist() == [1, 0, 1, 1]


@pytest.mark.parametrize(
    "array",
    [
        *(np.zeros(3, dtype) for dtype in ("M8[s]", "m8[s]", "V4", [("a", "f8", 2)], [], "S1")),
        np.zeros(3, [("a", [("b", "f8")])]),
        np.array([b"\xff", b"1"]),
        np.array(["\ud800", "1"]),
        np.zeros((3, 0)),
        np.float64(1),
    ],
)
def test_other_npy_types_get_a_message(refusal, array):
    assert refusal(written(lambda file: np.save(file, array))).startswith("data.csv: ")


def test_a_frame_of_numbers_is_taken_as_fit_takes_it():
    frame = pd.DataFrame({"order": [7, 3, 9], "x": [1.5, 2, 4], "day": pd.Categorical([1, 2, 1])})
    table = as_table(frame)
    assert np.array_equal(table.features, frame.to_numpy(float))
    assert table.source.id_like == ("order",)
    assert read_table(frame).source.columns == ("x",)


def test_an_anndata_is_refused_at_once():
    data = SimpleNamespace(obs=pd.DataFrame(), obsm={"X_umap": None, "X_pca": None})
    with pytest.raises(InputError, match=r"adata.obsm\['X_pca'\]"):
        as_table(data)


@pytest.mark.parametrize(
    "index", [None, list("abcde"), pd.MultiIndex.from_arrays([[1] * 5, range(5)])]
)
def test_a_series_is_matched_by_index(index):
    frame = pd.DataFrame({"x": [1.5, np.nan, 4, 8, 9]}, index)
    labels = pd.Series([0, 1, 2, 3, 4], index).iloc[[3, 0, 4, 2, 1]]
    assert in_order_of(frame, labels, "labels").tolist() == [0, 1, 2, 3, 4]
    table = read_table(frame, missing="drop")
    assert in_order_of(table, labels, "labels").tolist() == [0, 2, 3, 4]
    assert in_order_of(np.eye(5), labels, "labels") is labels
    with pytest.raises(InputError, match="have nothing for"):
        in_order_of(frame, labels.iloc[1:], "labels")


def test_a_series_is_matched_to_a_files_ids_or_else_counts_rows(read):
    table = read("id,x\n7,1.5\n3,2.5\n")
    assert in_order_of(table, pd.Series(["b", "a"], [3, 7]), "labels").tolist() == ["a", "b"]
    counted = pd.Series(["a", "b"])
    assert in_order_of(pd.DataFrame({"x": [1, 2]}, ["u", "v"]), counted, "labels") is counted
