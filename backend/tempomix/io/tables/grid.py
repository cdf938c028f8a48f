"""A large table as named columns, from delimited text, a workbook or a DataFrame."""

from dataclasses import dataclass, field
from itertools import islice
from pathlib import PurePosixPath
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tempomix.io.tables.delimited import split_table
from tempomix.io.tables.headers import HEAD_ROWS, Header, find_header
from tempomix.io.tables.limits import limits
from tempomix.io.tables.numbers import as_text
from tempomix.io.tables.rows import DELIMITERS, decode, text_rows
from tempomix.io.tables.uploads import Upload
from tempomix.io.tables.workbooks import cell_text, is_spreadsheet, read_worksheets
from tempomix.stats.arrays import IntArray
from tempomix.wording import counted, listed


@dataclass(frozen=True)
class Grid:
    name: str
    headers: list[str] | None
    columns: list[pa.Array]
    """Of text or numbers."""
    lines: IntArray
    """Where each row stands in the original file, from 1."""
    delimiter: str | None = None
    notes: list[str] = field(default_factory=list)
    n_label_columns: int = 0


def read_grid(upload: Upload, name: str | None = None) -> Grid:
    name = name or PurePosixPath(upload.name).name
    if is_spreadsheet(upload):
        return _workbook_grid(upload, name)
    header, columns, lines, delimiter = split_table(decode(upload), name)
    notes = [] if delimiter in "\t," else [f"Fields are separated by {DELIMITERS[delimiter]}."]
    return _grid(name, header, columns, lines, delimiter, notes)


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
    header = find_header(list(islice(text_rows(rows), HEAD_ROWS)), name)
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
    columns = [columns[index] for index in kept]
    return Grid(name, headers, columns, lines, delimiter, notes, header.n_label_columns)


def _is_blank(column: pa.Array) -> bool:
    return not any(pc.not_equal(as_text(cells), "").true_count for cells in (column[:9], column))
