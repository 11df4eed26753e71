import csv
import gzip
import io

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from smvgen import limits
from smvgen.errors import InputError
from smvgen.tables import read_table

CLEAN = "id,x,y\n007,1.5,1200.25\n008,-2.25,30\n010,3,4.5\n011,0.5,7\n"
VALUES = [[1.5, 1200.25], [-2.25, 30], [3, 4.5], [0.5, 7]]
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
shared_folder = settings(suppress_health_check=list(HealthCheck))

SPELLINGS = {
    "clean": CLEAN,
    "bom and crlf": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "aligned": "  " + CLEAN.replace(",", " \t  ").replace("\n", "  \n "),
    "spaces after commas": CLEAN.replace(",", ", "),
    "decimal commas": EUROPEAN,
    "decimal commas and spaces": EUROPEAN.replace(";", " "),
    "thousands points": EUROPEAN.replace("1200", "1.200"),
    "thousands spaces": EUROPEAN.replace("1200", "1\u00a0200"),
    "thousands commas": CLEAN.replace("1200.25", '"1,200.25"'),
    "brackets": CLEAN.replace("-2.25", "(2.25)"),
    "typographic minus": CLEAN.replace("-", "\u2212"),
    "title": "Survey of 2024, final\n\n" + CLEAN,
    "padded title": "Survey,,\nRows:,4,\n,,\n" + CLEAN,
    "title with a line break": '"Survey\nfinal",,\n' + CLEAN,
    "group names": ",Place,\n" + CLEAN,
    "comments": "# made by a script\n" * 60 + CLEAN + "# end\n",
    "sep line": "sep=;\n" + EUROPEAN,
    "empty rows": CLEAN.replace("\n008", "\n\n,,\n  \n008") + ",,\n\n",
    "trailing delimiter": CLEAN.replace("\n", ",\n"),
    "trailing delimiter in the data only": CLEAN.replace("\n", ",\n").replace("y,", "y"),
    "totals": CLEAN + "Total,2.75,1241.75\n",
    "totals and means": CLEAN + "Sum,2.75,1241.75\nAverage,0.69,310.44\n",
    "unlabelled totals": CLEAN + ",2.75,1241.75\n",
    "write.table": '"x" "y"\n"007" 1.5 1200.25\n"008" -2.25 30\n"010" 3 4.5\n"011" 0.5 7\n',
    "gzip": gzip.compress(CLEAN.encode()),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_gives_the_clean_table(read, spelling):
    table = read(SPELLINGS[spelling])
    assert table.features.tolist() == VALUES
    assert table.source.columns == ("x", "y")
    assert list(table.source.ids) == ["007", "008", "010", "011"]


def test_rows_are_numbered_as_in_the_file(read):
    assert read("Title\n\nx,y\n1,2\n\n# note\n3,4\n,\n5,7\n").source.rows.tolist() == [4, 7, 9]


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("5.1,3.5\n4.9,3\n4.7,3.2\n", [5.1, 3.5]),
        ("1,2,3\n4,5,6\n7,8,10\n", [1, 2, 3]),
        ("900,1000\n1.5,2.5\n1.1,2.1\n1.2,2.2\n", [900, 1000]),
        ("ann,1.5,2\nbob,2.5,3\ncy,1,1\n", [1.5, 2]),
        ("Points\n5.1 3.5\n4.9 3\n", [5.1, 3.5]),
        ("7\n8\n3\n", [7]),
    ],
)
def test_a_first_row_of_data_stays_data(read, text, first):
    assert read(text).features[0].tolist() == first


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("0,1,2", ("0", "1", "2")),
        ("2019,2020,2021", ("2019", "2020", "2021")),
        ("size,2020,2021", ("size", "2020", "2021")),
        ("# a,b,c", ("a", "b", "c")),
        ("a,NA,c", ("a", "NA", "c")),
        ('"a\nb",b,c', ("a\nb", "b", "c")),
        ("a,a,b", ("a (column 1)", "a (column 2)", "b")),
    ],
)
def test_unusual_headers(read, header, names):
    table = read(header + "\n" + "1.5,0.5,2.5\n2.5,1.5,0.1\n" * 3)
    assert (table.source.columns, len(table)) == (names, 6)


def test_numbers_as_names_beside_a_column_of_names(read, refusal):
    rows = "\ng1,1500,1600\ng2,2500,24\ng3,3,3000\ng4,1200,1250\n"
    assert read("country,2019,2020" + rows).source.columns == ("2019", "2020")
    assert "--header" in refusal("gene,10,45" + rows)


@pytest.mark.parametrize("title", ["Exported:,2024\n", "Survey,final\n\n"])
def test_a_title_as_wide_as_the_table(read, title):
    assert read(title + "x,y\n1,2\n3,4\n5,7\n").source.columns == ("x", "y")


def test_a_row_that_could_be_either_is_asked_about(read, refusal):
    text = "0,1,2\n3,1,0\n2,2,1\n0,4,3\n1,0,0\n"
    assert "--header or --no-header" in refusal(text)
    assert (len(read(text, header=True)), len(read(text, header=False))) == (4, 5)


@pytest.mark.parametrize("cell", ["NA", "oops", ""])
def test_a_gap_does_not_make_a_header_of_the_first_row(refusal, cell):
    assert "Row 1, column 'column 2'" in refusal(f"5.1,{cell},1\n4.9,3,2\n4.7,3.2,5\n")


def test_a_first_row_without_numbers_is_not_skipped(refusal):
    assert "Row 2, column 'x'" in refusal("name,x\nann,unknown\nbob,2\ncy,3\n")


def test_a_mark_that_could_group_thousands_is_asked_about(read, refusal):
    text = "a;b\n1,234;5\n2,500;6\n"
    assert "--decimal" in refusal(text)
    assert read(text, decimal=",").features[0, 0] == 1.234
    assert read(text, decimal=".").features[0, 0] == 1234
    assert read(text, exclude="a").source.columns == ("b",)
    assert read(text + "0,5;6,5\n").features[0, 0] == 1.234
    assert read("a,b\n1.234,5\n2.500,6\n").features[0, 0] == 1.234


def test_one_stray_comma_does_not_rescale_a_column(refusal):
    assert "Row" in refusal("a\tb\n1.234\t5\n2.500\t6\n1,5\t7\n")


def test_one_column_with_decimal_commas(read, refusal):
    assert "--decimal" in refusal("x\n1,5\n2,25\n")
    assert read("x\n1,5\n2,25\n", decimal=",").features.tolist() == [[1.5], [2.25]]


def test_a_unit_is_removed_only_if_the_column_shares_it(read, refusal):
    table = read('price,share\n"$1,200.50",12%\n$3,7.5%\n')
    assert table.features.tolist() == [[1200.5, 12], [3, 7.5]]
    assert "Row 4, column 'w'" in refusal("w,x\n5 kg,1\n6 kg,2\n300 g,4\n")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x,y\n1,2\n3\n4,5\n", "Row 3 has 1 cell "),
        ("x,y\n1,2\n3,4,5\n4,5\n", "Row 3 has 3 cells"),
        ("1,2\n1,2,3\n4,5,6\n", "Row 1 has 2 cells"),
        ("x,y\n1.5,2,3\n4.5,5,6\n", "Row 1 has 2 cells"),
        ("x,y\n" + "1.5,2\n" * 99 + "3\n", "Row 101 has 1 cell "),
        ('x,note\n1,a\n2,"b\n3,c\n4,d\n', "Row 3 opens a quote"),
        ("", "no rows"),
        ("\n \n", "no rows"),
        ("x,y\n", "no rows"),
        ('[{"x": 1}]', "JSON"),
        (bytes(range(256)), "--text-encoding"),
        (bytes(500), "binary"),
        (gzip.compress(CLEAN.encode())[:-9], "gzip file is damaged"),
        (b"PK\x03\x04 cut", "damaged"),
        (b"PAR1\x15 cut", "Parquet file is damaged"),
        (b"\x93NUMPY\x01\x00 cut", "damaged"),
    ],
)
def test_broken_files_name_the_cause(refusal, text, cause):
    message = refusal(text)
    assert message.startswith("data.csv: ")
    assert cause in message


def test_paths_that_are_no_files(tmp_path):
    with pytest.raises(InputError, match="folder"):
        read_table(tmp_path)
    with pytest.raises(InputError, match="no file at"):
        read_table(tmp_path / "absent.csv")


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_other_encodings_are_named(read, refusal, encoding):
    data = "größe,y\n1,2\n3,5\n".encode(encoding)
    assert "--text-encoding" in refusal(data)
    assert read(data, encoding=encoding).source.columns == ("größe", "y")


def test_standard_input(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(SPELLINGS["gzip"])))
    table = read_table("-")
    assert (table.features.tolist(), table.source.name) == (VALUES, "standard input")


@pytest.mark.parametrize(("rows", "cause"), [(11, "11 rows is past"), (20_000, "or more is past")])
def test_too_many_rows(refusal, monkeypatch, rows, cause):
    monkeypatch.setattr(limits, "OBJECTS", 10)
    assert cause in refusal(gzip.compress(b"x,y\n" + b"1,2\n" * rows))


@shared_folder
@given(
    seed=st.integers(0, 1000),
    width=st.integers(2, 5),
    delimiter=st.sampled_from(",;\t |"),
    comma=st.booleans(),
    header=st.booleans(),
)
def test_floats_come_back_exactly(read, seed, width, delimiter, comma, header):
    random = np.random.default_rng(seed)
    values = random.normal(size=(12, width)) * 10.0 ** random.integers(-20, 20, width)
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter)
    writer.writerows([list("abcde"[:width])] * header)
    writer.writerows([repr(x).replace(".", ".,"[comma]) for x in row] for row in values.tolist())
    assert np.array_equal(read(text.getvalue()).features, values)


@settings(shared_folder, max_examples=300)
@given(st.text('019.,;\t "\n\n\r-eax#%', max_size=40), st.sampled_from(["error", "drop", "mean"]))
def test_any_text_is_read_or_refused(read, text, missing):
    try:
        table = read(text, missing=missing, categorical="all")
    except InputError as error:
        assert "\n" not in str(error)
    else:
        assert np.isfinite(table.features).all()
        assert table.shape == (len(table.source.rows), len(table.source.columns))


@settings(shared_folder, max_examples=150)
@given(
    names=st.lists(st.text('a1, "\n#', max_size=8), min_size=3, max_size=5),
    gap=st.sampled_from(["", " "]),
)
def test_quoted_cells_come_back_exactly(read, names, gap):
    names = [f"<{name}>" for name in names]
    quoted = [name.replace('"', '""') for name in names]
    text = "x,name\n" + "".join(f'{at * at}.25,{gap}"{x}"\n' for at, x in enumerate(quoted))
    assert list(read(text, id="name").source.ids) == names


def test_a_stray_quote_that_meets_another_is_found(refusal):
    assert "Row 3 opens a quote" in refusal('x,note\n1,"a\nz"\n2,"b\n3,c\n4,"d"\n5,e\n')


@pytest.mark.parametrize(
    "text",
    [
        "x\tc\ncontinuous\tC1 C2\n\tmeta\n0\tC1\n1\tC1\n10\tC2\n",
        "x,y,c\n0,1,C1\nx,y,c\n1,1,C1\n10,2,C2\n",
    ],
)
def test_a_further_header_row_is_never_filled(read, refusal, text):
    assert "further header row" in refusal(text, labels="c", missing="mean")
    assert read(text, labels="c", missing="drop").labels.tolist() == ["C1", "C1", "C2"]


def test_a_huge_file_is_refused_unread(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(limits.FILE_BYTES + 7)
    with pytest.raises(InputError, match=f"{limits.FILE_BYTES + 7:,} bytes is past"):
        read_table(tmp_path / "huge.csv")


def test_messages_name_keywords_to_python_callers(read):
    with pytest.raises(InputError, match='missing="drop"') as caught:
        read("x,y\n1,2\n3,\n5,7\n")
    assert "--" not in str(caught.value)


def test_names_in_messages_are_as_typed(refusal, read):
    with pytest.raises(InputError, match="'Café\u00a0Müller'"):
        read("Café\u00a0Müller,y\n1,2\n,3\n5,7\n")
    assert r"'a\u202eb\x1b'" in refusal("a\u202eb\x1b,y\n1,2\n,3\n5,7\n")
