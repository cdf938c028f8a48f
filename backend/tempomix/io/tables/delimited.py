"""Splitting a large delimited text into columns, with the line of each row."""

import re
from collections.abc import Callable, Container
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from tempomix.errors import InputError
from tempomix.io.tables.headers import (
    GENE_ID,
    HEAD_ROWS,
    SYMBOL,
    Header,
    find_header,
    is_comment,
    plain,
)
from tempomix.io.tables.limits import limits
from tempomix.io.tables.rows import (
    TextRow,
    count_lines,
    find_delimiter,
    lines_of,
    split_rows,
    unclosed_quote,
)
from tempomix.stats.arrays import IntArray
from tempomix.wording import counted, listed

_HEAD_CELLS = 500_000
_GCT = re.compile(
    r"#1\.[23]\s*?\r?\n\d+\s\d+(?:\s(?P<about_genes>\d+)\s(?P<about_samples>\d+))?.*\n"
    r"(?P<header>.*\n)"
)


def split_table(text: str, name: str) -> tuple[Header, list[pa.Array], IntArray, str]:
    """The header, the columns, each row's line, and the delimiter."""
    gct = _GCT.match(text)
    text = _gct_table(gct) if gct else _without_preamble(text, name)
    delimiter = find_delimiter(text)
    allowed, n_lines = limits(), count_lines(text)
    allowed.check_shape(n_lines, 1, name)
    for line in islice(lines_of(text), HEAD_ROWS):  # before Python makes an object of each cell
        allowed.check_shape(1, line.count(delimiter), name)
    head = _head(text, delimiter, name)
    header = find_header(head, name)
    if gct and gct["about_genes"]:
        header = replace(header, n_label_columns=1 + int(gct["about_genes"]))
    n_lines -= header.body_line - 1
    allowed.check_shape(n_lines, header.width, name)
    if delimiter == " ":
        text = re.sub(r"(?m)^ | (?=\r|$)", "", re.sub(r"[ \t]{2,}|\t", " ", text))
    if whole := _whole_columns(head, header):
        with suppress(pa.ArrowInvalid):  # any surprise further down is met by the careful reading
            columns = _read(text, delimiter, header, whole)
            if len(columns[0]) == n_lines:
                return header, columns, header.body_line + np.arange(n_lines), delimiter
    return header, *_split_carefully(text, delimiter, header, name), delimiter


def _whole_columns(head: list[TextRow], header: Header) -> set[int]:
    """Those that begin with plain counts, which are read faster as integers than as text."""
    rows = [row.cells for row in head if row.line >= header.body_line][:5]
    names = [plain(name) for name in [""] * header.width + (header.names or [])][-header.width :]
    return {
        column
        for column, name in enumerate(names)
        if all(len(cells) == header.width and cells[column].isdigit() for cells in rows)
        and not (column == 0 or GENE_ID.fullmatch(name) or SYMBOL.fullmatch(name))
    }


def _read(
    text: str,
    delimiter: str,
    header: Header,
    whole: Container[int] = (),
    on_misfit: Callable[[Any], str] | None = None,
) -> list[pa.Array]:
    types = {str(c): pa.uint32() if c in whole else pa.string() for c in range(header.width)}
    last_line_end = "" if text.endswith("\n") else "\n"
    *_, encoded = pa.array([text, last_line_end], pa.large_string()).buffers()
    table = csv.read_csv(
        pa.BufferReader(encoded[len(_above_body(text, header).encode()) :]),
        csv.ReadOptions(
            column_names=list(types),
            use_threads=on_misfit is None,  # threads do not know the number of a row
            block_size=max(1 << 20, header.width << 9),
        ),
        csv.ParseOptions(
            delimiter=delimiter,
            ignore_empty_lines=False,
            newlines_in_values='"' in text,
            invalid_row_handler=on_misfit,
        ),
        csv.ConvertOptions(column_types=types, null_values=["", "NA"], check_utf8=False),
    )
    # Integers stay in chunks, as they are about to be copied into the matrix.
    return [c if pa.types.is_integer(c.type) else c.combine_chunks() for c in table.columns]


def _above_body(text: str, header: Header) -> str:
    return "".join(islice(lines_of(text), header.body_line - 1))


def _head(text: str, delimiter: str, name: str) -> list[TextRow]:
    head: list[TextRow] = []
    n_rows = 0
    for row in islice(split_rows(text, delimiter, name), 10 * HEAD_ROWS):
        head.append(row)
        n_rows += not is_comment(row.cells)
        if n_rows >= HEAD_ROWS or (n_rows > 3 and n_rows * len(row.cells) > _HEAD_CELLS):
            break
    return head


def _gct_table(gct: re.Match[str]) -> str:
    """Blank the sizes and the rows that describe samples, keeping the line numbers."""
    rest = gct.string[gct.end() :].split("\n", int(gct["about_samples"] or 0))
    return "\n\n" + gct["header"] + "\n" * (len(rest) - 1) + rest[-1]


def _without_preamble(text: str, name: str) -> str:
    """Blank the lines that GEO puts above its table, keeping the line numbers."""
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


def _split_carefully(
    text: str, delimiter: str, header: Header, name: str
) -> tuple[list[pa.Array], IntArray]:
    body = text.removeprefix(_above_body(text, header))
    skipped: list[int] = []

    def on_misfit(row: Any) -> str:
        if row.text.strip(f" \t{delimiter}") and not is_comment([row.text.lstrip(' "')]):
            return "error"
        skipped.append(row.number - 1)
        return "skip"

    try:
        columns = _read(text, delimiter, header, on_misfit=on_misfit)
    except pa.ArrowInvalid:
        raise _misfit_error(body, delimiter, header, name) from None
    n_rows = len(columns[0]) + len(skipped)
    lines = header.body_line + np.delete(np.arange(n_rows), skipped)
    if '"' in body and n_rows < count_lines(body):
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
