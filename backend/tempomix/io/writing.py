"""Tables out: TSV and workbooks in which users' text stays text."""

import gzip
import io
import secrets
from collections.abc import Mapping
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tempomix.errors import InputError

TSV = "text/tab-separated-values"
XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"

_CELLS_AT_A_TIME = 4_000_000  # Their text is held several times over while it is joined.
_FORMULA = r"^[ \t\r\n]*[=+\-@]"
# A spreadsheet runs neither a number nor a lone sign, such as a strand.
_HARMLESS = r"^[+\-](([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+\-]?[0-9]+)?)?$"


def to_tsv(table: pd.DataFrame, delimiter: str = "\t") -> bytes:
    """UTF-8, with true and false for booleans and nothing for a missing value.

    pandas takes seconds over a table of genes, and pyarrow's writer quotes all text or none.
    """
    header = _as_text(pd.Series(table.columns, dtype="str"), delimiter).to_pylist()
    step = max(1, _CELLS_AT_A_TIME // max(1, len(header)))
    blocks = (_lines(table.iloc[at : at + step], delimiter) for at in range(0, len(table), step))
    return b"\n".join([delimiter.join(header).encode(), *blocks, b""])


def _lines(table: pd.DataFrame, delimiter: str) -> bytes:
    columns = [_as_text(column, delimiter) for _, column in table.items()]
    return "\n".join(pc.binary_join_element_wise(*columns, delimiter).to_pylist()).encode()


def _as_text(column: pd.Series, delimiter: str) -> pa.Array:
    if pd.api.types.is_numeric_dtype(column):
        return pa.array(column).cast(pa.string()).fill_null("")
    text = column.astype("str").fillna("")
    if (runs := text.str.match(_FORMULA)).any():
        text = text.mask(runs & ~text.str.match(_HARMLESS), "'" + text)
    if (splits := text.str.contains(f'["\r\n{delimiter}]')).any():
        text = text.mask(splits, '"' + text.str.replace('"', '""') + '"')
    return pa.array(text).cast(pa.string())


def to_workbook(sheets: Mapping[str, pd.DataFrame]) -> bytes:
    """A sheet for each table. Text gets text cells, so SEPT2 stays a gene and =1+1 is not run."""
    from xlsxwriter import Workbook

    content = io.BytesIO()
    with Workbook(content, {"constant_memory": True, "nan_inf_to_errors": True}) as workbook:
        bold = workbook.add_format({"bold": True, "bottom": 1})
        text = workbook.add_format({"num_format": "@"})
        for name, table in sheets.items():
            sheet = workbook.add_worksheet(name)
            if len(table) >= sheet.xls_rowmax:  # the writer would drop the rest without a word
                raise InputError(f"The {name} table has more rows than Excel holds. Use TSV.")
            sheet.freeze_panes(1, 1)
            writers = []
            for position, (header, column) in enumerate(table.items()):
                is_number = pd.api.types.is_numeric_dtype(column)
                width = max(len(str(header)) + 2, 11 if is_number else 20)
                sheet.set_column(position, position, width, None if is_number else text)
                sheet.write_string(0, position, str(header), bold)
                write = sheet.write_number if is_number else sheet.write_string
                writers.append(sheet.write_boolean if pd.api.types.is_bool_dtype(column) else write)
            cells = table.astype(object).where(table.notna(), None).to_numpy()
            for row, values in enumerate(cells, 1):
                for position, (write, value) in enumerate(zip(writers, values, strict=True)):
                    if value is not None:
                        write(row, position, value)
    return content.getvalue()


def to_file_named(table: pd.DataFrame, name: str) -> bytes:
    """In the format that the name's ending asks for: .xlsx, .csv or else TSV, perhaps with .gz."""
    name = name.lower()
    if name.endswith(".gz"):
        return gzip.compress(to_file_named(table, name.removesuffix(".gz")), 3, mtime=0)
    if name.endswith(".xlsx"):
        return to_workbook({"table": table})
    return to_tsv(table, "," if name.endswith(".csv") else "\t")


def write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    """Write each beside its place and then rename them all, so a failure spoils no older file."""
    folder.mkdir(parents=True, exist_ok=True)
    drafts = {name: folder / f".{name}.{secrets.token_hex(4)}" for name in files}
    try:
        for name, draft in drafts.items():
            draft.write_bytes(files[name])
        for name, draft in drafts.items():
            draft.replace(folder / name)
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)
