"""The files of an analysis by name, for `save` and for the server's downloads."""

from tempomix.analysis.reporting.findings import USUAL_TABLES, Findings
from tempomix.analysis.reporting.methods import methods
from tempomix.analysis.reporting.record import record_of
from tempomix.figures.report import report_html
from tempomix.tables.writing import to_tsv, to_workbook


def file_names(tables: list[str] = USUAL_TABLES) -> list[str]:
    return [*(f"{table}.tsv" for table in tables), "analysis.json", "methods.txt", "report.html"]


def usual_files(findings: Findings) -> dict[str, bytes]:
    """All but the workbook, which takes seconds to write."""
    return {name: file_named(findings, name) for name in file_names(findings.table_names)}


def file_named(findings: Findings, name: str) -> bytes:
    match name:
        case "report.html":
            return report_html(findings)
        case "methods.txt":
            return str(methods(findings)).encode()
        case "analysis.json":
            return record_of(findings.result, findings.fit).model_dump_json(indent=2).encode()
        case "tables.xlsx":
            return to_workbook({table: findings.table(table) for table in findings.table_names})
    return to_tsv(findings.table(name.removesuffix(".tsv")))
