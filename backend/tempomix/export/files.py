"""The one listing of an analysis's files, for a folder, a zip and the server's downloads."""

import io
from collections.abc import Callable, Iterable
from typing import NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile

import pandas as pd

from tempomix.errors import InputError
from tempomix.export.findings import Findings
from tempomix.export.methods import methods
from tempomix.export.record import record_of
from tempomix.export.report import report_html
from tempomix.io.writing import to_tsv, to_workbook
from tempomix.notes import Note
from tempomix.wording import shortened

_MOST_FOLD_CHANGES_IN_A_WORKBOOK = 3_000_000
"""Each million takes seconds to write, and a long series has up to thirty."""


class File(NamedTuple):
    about: str
    make: Callable[[Findings], bytes]


def _record(findings: Findings) -> bytes:
    return record_of(findings.result, findings.fit).model_dump_json(indent=2).encode()


def _workbook(findings: Findings) -> bytes:
    tables = {name: findings.table(name) for name in findings.tables}
    if tables["fold_changes"].size > _MOST_FOLD_CHANGES_IN_A_WORKBOOK:
        tables["fold_changes"] = pd.DataFrame({"note": [Note.of("too many fold changes").text]})
    return to_workbook(tables)


def _zipped(findings: Findings) -> bytes:
    content = io.BytesIO()
    with ZipFile(content, "w", ZIP_DEFLATED, compresslevel=3) as archive:
        for name, file in saved_files(findings).items():
            archive.writestr(name, file)
    return content.getvalue()


_DOCUMENTS = {
    "analysis.json": File("Settings, versions, seed and the checksum of the input", _record),
    "methods.txt": File(
        "A methods paragraph with its references", lambda f: str(methods(f)).encode()
    ),
    "report.html": File("Figures, tables and methods in one file", report_html),
}
# A workbook takes seconds to write, so it is made only when it is named.
_BUNDLES = {
    "tables.xlsx": File("All the tables, a sheet each", _workbook),
    "all.zip": File("Every file but the workbook", _zipped),
}


def listed_files(findings: Findings) -> dict[str, str]:
    """The name of every file, with what it holds."""
    tables = {f"{name}.tsv": about for name, about in findings.tables.items()}
    return tables | {name: file.about for name, file in (_DOCUMENTS | _BUNDLES).items()}


def saved_names(tables: Iterable[str]) -> list[str]:
    """The files of a folder that holds these tables."""
    return [*(f"{name}.tsv" for name in tables), *_DOCUMENTS]


def saved_files(findings: Findings) -> dict[str, bytes]:
    return {name: file_named(findings, name) for name in saved_names(findings.tables)}


def file_named(findings: Findings, name: str) -> bytes:
    if name.endswith(".tsv"):
        return to_tsv(findings.table(name.removesuffix(".tsv")))
    if file := (_DOCUMENTS | _BUNDLES).get(name):
        return file.make(findings)
    known = ", ".join(listed_files(findings))
    raise InputError(f"There is no file {shortened(name)}. There are: {known}.")
