import csv
import io

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tempomix.errors import InputError
from tempomix.io.writing import to_file_named, to_tsv, to_workbook, write_files


def cells_of(content, delimiter="\t"):
    return list(csv.reader(io.StringIO(content.decode(), newline=""), delimiter=delimiter))


def test_each_kind_of_value_has_one_spelling():
    table = pd.DataFrame(
        {
            "gene": ["007", None],
            "cluster": pd.array([2, None], dtype="Int64"),
            "value": [-0.25, np.nan],
            "recommended": [True, False],
        }
    )
    assert to_tsv(table) == b"gene\tcluster\tvalue\trecommended\n007\t2\t-0.25\ttrue\n\t\t\tfalse\n"


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t=1", "+;+"])
def test_a_formula_gets_an_apostrophe_in_a_cell_and_in_a_header(text):
    assert cells_of(to_tsv(pd.DataFrame({text: [text]}))) == [[f"'{text}"]] * 2


@pytest.mark.parametrize("text", ["-", "+", "-1.5e3", "SEPT2", "a=b", "l(2)gl", "5'-nt"])
def test_text_that_no_spreadsheet_runs_is_unchanged(text):
    assert cells_of(to_tsv(pd.DataFrame({"gene": [text]})))[1] == [text]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.lists(st.tuples(st.text('ab"\t\r\n,; é😀'), st.floats(allow_nan=False))),
    st.sampled_from([("table.tsv", "\t"), ("TABLE.CSV", ",")]),
)
def test_any_text_and_number_is_read_back_exactly(rows, kind):
    content = to_file_named(pd.DataFrame(rows, columns=["gene", "value"]), kind[0])
    assert [(text, float(number)) for text, number in cells_of(content, kind[1])[1:]] == rows


def test_a_workbook_keeps_text_as_text():
    ids = ["=1+1", "{=A1}", "SEPT2", "1e5", "007", "http://a.b", "<r><t>a</r>"]
    table = pd.DataFrame({"=id": ids, "n": [1.5, np.nan, *range(5)], "ok": [True] * 7})
    sheet = openpyxl.load_workbook(io.BytesIO(to_workbook({"genes": table})))["genes"]
    assert [(cell.value, cell.data_type) for cell in sheet["A"]] == [
        (i, "s") for i in ["=id", *ids]
    ]
    assert [cell.value for cell in sheet["B"]][1:4] == [1.5, None, 0]
    assert sheet["C2"].value is True


def test_a_table_too_long_for_excel_is_refused_and_not_cut():
    with pytest.raises(InputError, match="enrichment table has more rows than Excel"):
        to_workbook({"enrichment": pd.DataFrame({"set": range(2**20)})})


def test_a_failed_write_leaves_the_old_files_and_no_drafts(tmp_path):
    write_files(tmp_path, {"genes.tsv": b"old"})
    with pytest.raises(OSError):
        write_files(tmp_path, {"genes.tsv": b"new", "x" * 300: b"too long a name"})
    assert {file.name: file.read_bytes() for file in tmp_path.iterdir()} == {"genes.tsv": b"old"}
