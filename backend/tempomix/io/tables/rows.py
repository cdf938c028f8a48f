"""Any small table as rows of text: sample sheets, gene sets, labels and gene lists."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import dropwhile, islice
from typing import NamedTuple

import numpy as np
from bs4 import UnicodeDammit

from tempomix.errors import InputError
from tempomix.io.tables.limits import limits
from tempomix.io.tables.uploads import Source, Upload, unpack_one
from tempomix.io.tables.workbooks import cell_text, is_spreadsheet, read_worksheets

DELIMITERS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars", " ": "spaces"}
_BLOCK = 100_000
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")


class TextRow(NamedTuple):
    line: int
    """In the original file, from 1."""
    cells: list[str]
    """Without surrounding spaces."""


def read_rows(source: Source) -> list[TextRow]:
    """The rows that are not blank, of delimited text or of a workbook's largest sheet."""
    return max(read_tables(source), key=len)


def read_tables(source: Source) -> list[list[TextRow]]:
    """The rows of each sheet of a workbook, or of the one table of a text file."""
    upload = unpack_one(source)
    if is_spreadsheet(upload):
        return [list(text_rows(sheet)) for sheet in read_worksheets(upload).values()]
    text = decode(upload)
    delimiter = find_delimiter(text)
    limits().check_shape(count_lines(text), 1, upload.name)
    limits().check("cells", text.count(delimiter), upload.name)
    return [list(split_rows(text, delimiter, upload.name))]


def first_rows(upload: Upload) -> Iterator[TextRow]:
    """Lazily, for a look at what a file is."""
    if is_spreadsheet(upload):
        return iter(read_rows(upload))
    text = decode(upload)
    return split_rows(text, find_delimiter(text), upload.name)


def text_rows(sheet: Iterable[Iterable[object]]) -> Iterator[TextRow]:
    for line, cells in enumerate(sheet, start=1):
        if any(texts := [cell_text(cell) for cell in cells]):
            yield TextRow(line, texts)


def below_title(rows: list[TextRow]) -> list[TextRow]:
    """From the first row that has more than its first cell."""
    return list(dropwhile(lambda row: not any(row.cells[1:]), rows))


def padded(rows: list[list[str]]) -> list[list[str]]:
    """With empty cells after the shorter rows."""
    width = max(map(len, rows), default=0)
    return [cells + [""] * (width - len(cells)) for cells in rows]


def decode(upload: Upload) -> str:
    text = UnicodeDammit(
        upload.content, user_encodings=["utf-8", "cp1252", "latin-1"]
    ).unicode_markup
    if not text or text.isspace():
        raise InputError(f"{upload.name} is empty.")
    if len(re.findall(r"[\x00-\x08]", text[:1000])) > 3:
        raise InputError(f"{upload.name} is not a table. Save it as CSV (UTF-8), TSV or xlsx.")
    return text


def count_lines(text: str) -> int:
    def count(end: str) -> int:  # five times as fast as str.count, and with no large copy
        blocks = (text[first : first + _BLOCK].encode() for first in range(0, len(text), _BLOCK))
        return sum(int(np.count_nonzero(np.frombuffer(b, np.uint8) == ord(end))) for b in blocks)

    return (count("\n") or count("\r")) + (not text.endswith(("\n", "\r")))


def lines_of(text: str) -> Iterator[str]:
    """Lazily, with their ends, so that a look at the head of a large file costs nothing."""
    return (match[0] for match in _LINE.finditer(text))


def split_rows(text: str, delimiter: str, name: str) -> Iterator[TextRow]:
    lines = lines_of(text)
    if delimiter == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if any(cells := [cell.strip() for cell in cells]):
                yield TextRow(line, cells)
            line = reader.line_num + 1
    except csv.Error:
        raise unclosed_quote(name, line) from None


def unclosed_quote(name: str, line: int) -> InputError:
    return InputError(
        f"{name}, line {line}: a cell runs on without end. Close or remove its quotation mark."
    )


def find_delimiter(text: str) -> str:
    """The delimiter that splits the first lines most evenly."""
    filled = (line for line in islice(lines_of(text), 1000) if not line.isspace())
    head = islice((line for line in filled if not line.startswith(("#", '"#'))), 60)
    unquoted = [re.sub(r'"[^"]*"', "x", line[:100_000]) for line in head]
    widths = {
        delimiter: Counter(
            len(line.split()) - 1 if delimiter == " " else line.count(delimiter)
            for line in unquoted
        )
        for delimiter in DELIMITERS
    }
    if widths["\t"][0] < len(unquoted) / 2:
        return "\t"
    evenness: dict[str, float] = {
        delimiter: max((n_lines for width, n_lines in tally.items() if width > 0), default=0)
        for delimiter, tally in widths.items()
    }
    evenness[" "] *= 0.6  # spaces also occur inside cells and after other delimiters
    return max(evenness, key=evenness.__getitem__)
