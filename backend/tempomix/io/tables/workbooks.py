"""Excel workbooks as rows of cells."""

import datetime
import io
import re
import zipfile
from typing import Any

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from tempomix.errors import InputError
from tempomix.io.tables.limits import limits
from tempomix.io.tables.uploads import Upload, is_workbook

_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_FILLED_CELL = re.compile(rb"""\sr=["']([A-Za-z]{1,7})([0-9]{1,10})["'][^>]*+(?<!/)>""")


def is_spreadsheet(upload: Upload) -> bool:
    return is_workbook(upload.content) or upload.content.startswith(_OLD_EXCEL)


def read_worksheets(upload: Upload) -> dict[str, list[list[Any]]]:
    """The visible sheets that have cells, by name. Rows start at the sheet's first row."""
    try:
        if is_workbook(upload.content):
            _check_size(upload)
        book = CalamineWorkbook.from_filelike(io.BytesIO(upload.content))
        sheets = {
            sheet.name: book.get_sheet_by_name(sheet.name, load_merged_cells=False).to_python(
                skip_empty_area=False
            )
            for sheet in book.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
        }
    except (InputError, KeyboardInterrupt):
        raise
    except BaseException:  # the Rust reader may panic on damage, and a panic is no Exception
        raise InputError(
            f"{upload.name} cannot be read as a workbook: it is damaged or locked by a password."
        ) from None
    if not any(sheets.values()):
        raise InputError(f"{upload.name} is empty.")
    return {name: rows for name, rows in sheets.items() if rows}


def cell_text(cell: object) -> str:
    """A cell much as the spreadsheet shows it."""
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e16:
        return str(int(cell))
    if isinstance(cell, datetime.timedelta):
        minutes, seconds = divmod(round(cell.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return str(cell).strip()


def _check_size(upload: Upload) -> None:
    """The reader fills the whole rectangle up to the farthest cell, so measure that first."""
    allowed = limits()
    archive = zipfile.ZipFile(io.BytesIO(upload.content))
    members = archive.infolist()
    allowed.check("unpacked_bytes", sum(member.file_size for member in members), upload.name)
    n_cells = 0
    for member in members:
        n_rows, columns = 0, {b"A"}
        for cell in _FILLED_CELL.finditer(archive.read(member)):
            columns.add(cell[1])
            n_rows = max(n_rows, int(cell[2]))
        n_columns = max(map(_column_number, columns))
        allowed.check_shape(n_rows, n_columns, upload.name)
        n_cells += n_rows * (n_columns - 1)
        allowed.check("cells", n_cells, upload.name)


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(letters.upper()[::-1]))
