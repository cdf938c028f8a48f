"""A large table as named columns, from delimited text, a workbook or a DataFrame."""

import re
from dataclasses import dataclass, field
from itertools import islice
from pathlib import PurePosixPath
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from tempomix.errors import InputError
from tempomix.stats.arrays import IntArray
from tempomix.tables.headers import Header, find_header, is_comment
from tempomix.tables.limits import limits
from tempomix.tables.rows import (
    DELIMITERS,
    Row,
    decode,
    find_delimiter,
    lines_of,
    split_rows,
    text_rows,
    unclosed_quote,
)
from tempomix.tables.uploads import Upload
from tempomix.tables.wording import counted, listed
from tempomix.tables.workbooks import cell_text, is_spreadsheet, read_worksheets

_HEAD_ROWS = 100
_HEAD_CELLS = 500_000


@dataclass(frozen=True)
class Grid:
    name: str
    headers: list[str] | None
    columns: list[pa.Array]
    """Of text or floats."""
    lines: IntArray
    """Where each row stands in the original file, from 1."""
    delimiter: str | None = None
    notes: list[str] = field(default_factory=list)


def read_grid(upload: Upload, name: str | None = None) -> Grid:
    name = name or PurePosixPath(upload.name).name
    return _workbook_grid(upload, name) if is_spreadsheet(upload) else _text_grid(upload, name)


def frame_grid(frame: pd.DataFrame) -> Grid:
    """The index holds the ids, unless it merely counts the rows and a column can."""
    name = "The matrix"
    limits().check_shape(len(frame), len(frame.columns), name)
    headers = [
        "_".join(map(cell_text, label)) if isinstance(label, tuple) else cell_text(label)
        for label in frame.columns
    ]
    columns = [_series_column(series) for _, series in frame.items()]
    index = frame.index.to_frame(index=False)
    counts_rows = frame.index.name is None and pd.api.types.is_integer_dtype(frame.index)
    if not (counts_rows and any(pa.types.is_string(column.type) for column in columns[:1])):
        headers = ["", *map(str, index.columns[1:]), *headers]
        columns = [*(_series_column(level.astype("str")) for _, level in index.items()), *columns]
    return Grid(name, headers, columns, np.arange(len(frame)) + 2)


def as_text(column: pa.Array) -> pa.Array:
    if pa.types.is_string(column.type):
        return pc.utf8_trim_whitespace(column)
    return pa.array(["" if cell is None else cell_text(cell) for cell in column.to_pylist()], "str")


def _series_column(series: pd.Series) -> pa.Array:
    if pd.api.types.is_numeric_dtype(series) and not pd.api.types.is_bool_dtype(series):
        return pa.array(series.to_numpy(dtype=float, na_value=np.nan), from_pandas=True)
    return pa.array(series.astype("str").fillna("").tolist(), pa.string())


def _workbook_grid(upload: Upload, name: str) -> Grid:
    sheets = read_worksheets(upload)

    def n_numbers(title: str) -> int:
        return sum(isinstance(cell, int | float) for row in sheets[title] for cell in row)

    titles = sorted(
        sheets, key=lambda title: (len(sheets[title]) < 2, "count" not in title.lower())
    )
    if len(titles) > 1:
        sizes = {title: n_numbers(title) for title in titles}
        titles.sort(key=lambda title: sizes[title] < max(sizes.values()) / 2)
    rows = sheets[titles[0]]
    header = find_header(list(islice(text_rows(rows), _HEAD_ROWS)), name)
    body = rows[header.body_line - 1 :]
    columns = [_workbook_column(cells) for cells in zip(*body, strict=True)]
    notes = []
    if len(titles) > 1:
        notes.append(f'Read the sheet "{titles[0]}" of {name}, and not {listed(titles[1:])}.')
    return _grid(name, header, columns, header.body_line + np.arange(len(body)), None, notes)


def _workbook_column(cells: tuple[Any, ...]) -> pa.Array:
    if all(type(cell) in (int, float) or cell == "" for cell in cells):
        return pa.array([None if cell == "" else float(cell) for cell in cells], pa.float64())
    return pa.array(map(cell_text, cells), pa.string())


def _text_grid(upload: Upload, name: str) -> Grid:
    text = _without_preamble(decode(upload), name)
    delimiter = find_delimiter(text)
    allowed = limits()
    for line in islice(lines_of(text), _HEAD_ROWS):  # before Python makes an object of each cell
        allowed.check_shape(1, line.count(delimiter), name)
    header = find_header(_head(text, delimiter, name), name)
    start = sum(map(len, islice(lines_of(text), header.body_line - 1)))
    body = text[start:].rstrip("\r\n\x1a")
    n_lines = (body.count("\n") or body.count("\r")) + 1
    allowed.check_shape(n_lines, header.width, name)
    if delimiter == " ":
        body = re.sub(r"(?m)^ | (?=\r|$)", "", re.sub(r"[ \t]{2,}|\t", " ", body))
    columns, lines = _split_body(body, delimiter, header, name)
    notes = [] if delimiter in "\t," else [f"Fields are separated by {DELIMITERS[delimiter]}."]
    return _grid(name, header, columns, lines, delimiter, notes)


def _head(text: str, delimiter: str, name: str) -> list[Row]:
    head: list[Row] = []
    n_rows = 0
    for row in islice(split_rows(text, delimiter, name), 10 * _HEAD_ROWS):
        head.append(row)
        n_rows += not is_comment(row.cells)
        if n_rows >= _HEAD_ROWS or (n_rows > 3 and n_rows * len(row.cells) > _HEAD_CELLS):
            break
    return head


def _without_preamble(text: str, name: str) -> str:
    """Blank the lines that GCT and GEO put above their tables, keeping the line numbers."""
    if gct := re.match(r"#1\.[23]\s*?\r?\n\d+\s(\d+)(?:\s\d+\s(\d+))?.*\n(.*\n)", text):
        n_sample_annotations = int(gct[2] or 0)
        rest = text[gct.end() :].split("\n", n_sample_annotations)
        return "\n\n" + gct[3] + "\n" * (len(rest) - 1) + rest[-1]
    if text.startswith("%%MatrixMarket"):
        raise InputError(f"{name} is a sparse matrix. Sum its cells by sample and save a table.")
    if not text.startswith(("!Series_", '"!Series_')):
        return text
    preamble, _, table = text.partition("!series_matrix_table_begin")
    table = table.partition("!series_matrix_table_end")[0]
    if "\n" not in table.strip():
        files = re.findall(r'!Series_supplementary_file\s+"?\S*/([^/"\s]+)', preamble)
        raise InputError(
            f"{name} is a GEO series matrix with an empty table, as is usual for RNA-seq. The "
            "counts are usually among the supplementary files at the foot of the series' GEO page"
            + (f": {listed(files)}." if files else ".")
        )
    return "\n" * preamble.count("\n") + table


def _split_body(
    body: str, delimiter: str, header: Header, name: str
) -> tuple[list[pa.Array], IntArray]:
    skipped: list[int] = []

    def on_misfit(row: Any) -> str:
        if row.text.strip(f" \t{delimiter}") and not is_comment([row.text.lstrip(' "')]):
            return "error"
        skipped.append(row.number - 1)
        return "skip"

    names = [str(index) for index in range(header.width)]
    content = body.encode() + b"\n"
    has_quotes = '"' in body
    try:
        table = csv.read_csv(
            pa.BufferReader(content),
            csv.ReadOptions(
                column_names=names, use_threads=False, block_size=max(1 << 20, header.width << 9)
            ),
            csv.ParseOptions(
                delimiter=delimiter,
                ignore_empty_lines=False,
                newlines_in_values=has_quotes,
                invalid_row_handler=on_misfit,
            ),
            csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
        )
    except pa.ArrowInvalid:
        raise _misfit_error(body, delimiter, header, name) from None
    columns = [column.combine_chunks() for column in table.columns]
    lines = header.body_line + np.delete(np.arange(len(table) + len(skipped)), skipped)
    if has_quotes and len(table) + len(skipped) < content.count(b"\n"):
        breaks = sum(np.asarray(pc.count_substring(column, "\n")) for column in columns)
        inner = sum(np.asarray(pc.count_substring(column, delimiter)) for column in columns)
        lines += np.cumsum(breaks) - breaks
        if len(swallowing := np.flatnonzero((breaks > 0) & (inner >= header.width - 1))):
            raise unclosed_quote(name, lines[swallowing[0]])
    return columns, lines


def _misfit_error(body: str, delimiter: str, header: Header, name: str) -> InputError:
    for row in split_rows("\n" * (header.body_line - 1) + body, delimiter, name):
        if len(row.cells) != header.width and not is_comment(row.cells):
            if any("\n" in cell for cell in row.cells):
                return unclosed_quote(name, row.line)
            return InputError(
                f"{name}, line {row.line}: there are {counted(len(row.cells), 'field')} where "
                f"the other rows have {header.width}. Mend or remove that line; write NA for a "
                "missing value."
            )
    return InputError(f"{name} cannot be split into columns. Check its quotation marks.")


def _grid(
    name: str,
    header: Header,
    columns: list[pa.Array],
    lines: IntArray,
    delimiter: str | None,
    notes: list[str],
) -> Grid:
    names = header.names
    if header.n_skipped:
        notes.append(f"Skipped {counted(header.n_skipped, 'line')} above the table.")
    if names is not None and len(names) < len(columns):
        names = [*names, ""] if _is_blank(columns[-1]) else ["", *names]
    kept = [
        index
        for index, column in enumerate(columns)
        if (names and names[index]) or not _is_blank(column)
    ]
    headers = names and [names[index] for index in kept]
    return Grid(name, headers, [columns[index] for index in kept], lines, delimiter, notes)


def _is_blank(column: pa.Array) -> bool:
    return not any(pc.not_equal(as_text(cells), "").true_count for cells in (column[:9], column))
