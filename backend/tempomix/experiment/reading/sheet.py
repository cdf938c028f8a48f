"""Each sample's time, condition and batch from its line of the sample sheet."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from tempomix.errors import InputError
from tempomix.experiment.reading.remarks import Remarks
from tempomix.experiment.reading.times import read_sheet_times
from tempomix.experiment.settings.reading import ReadingSettings
from tempomix.io.sheets.name_times import Doubts
from tempomix.io.sheets.sample_names import one_spelling, read_names
from tempomix.io.sheets.sample_sheet import LINE, Pairing, columns_for
from tempomix.io.tables.numbers import is_missing, is_number
from tempomix.wording import listed, shortened


@dataclass(frozen=True)
class SheetReading:
    fields: dict[int, dict[str, Any]]
    """By matrix column, the fields of `Sample` for which the sheet has a column."""
    unit: str | None


def read_lines(
    sheet: pd.DataFrame,
    pairing: Pairing,
    settings: ReadingSettings,
    doubts: Doubts,
    remarks: Remarks,
) -> SheetReading:
    paired = {column: row for column, row in enumerate(pairing.rows) if row is not None}
    lines = sheet.take(list(paired.values()))
    roles = _roles(lines)
    used = [column for columns in roles.values() for column in columns]
    _refuse_conflicts(sheet, pairing, used)
    fields: dict[str, Any] = {}
    unit = None
    if roles["time"]:
        fields["time"], unit = read_sheet_times(lines, roles, settings, doubts, remarks)
    if conditions := _conditions(lines, roles["condition"], fields.get("time", []), remarks):
        fields["condition"] = conditions
    for role in ("replicate", "batch"):
        if roles[role]:
            fields[role] = [label or None for label in _labels(lines, roles[role])]
    for role in ("library_size", "size_factor"):
        if roles[role]:
            fields[role] = _sizes(lines, roles[role][0], is_whole=role == "library_size")
    if roles["library_size"] and roles["norm_factor"]:  # edgeR's table of samples
        fields["library_size"] *= _sizes(lines, roles["norm_factor"][0], is_whole=False)
    used += columns_for("stage", sheet.columns)  # it may name the time points
    if unused := [c for c in sheet.columns if c not in {*used, pairing.column, LINE}]:
        varied = [column for column in unused if lines[column].nunique() > 1]
        if varied:
            remarks.note(f"These columns of the sheet are not used: {listed(varied)}.")
    by_column = {
        column: dict(zip(fields, cells, strict=True))
        for column, *cells in zip(paired, *fields.values(), strict=True)
    }
    return SheetReading(by_column, unit)


def _roles(lines: pd.DataFrame) -> dict[str, list[str]]:
    names = ("time", "unit", "condition", "replicate", "batch", "library_size", "size_factor")
    roles = {role: columns_for(role, lines.columns) for role in (*names, "norm_factor")}
    roles["time"] = sorted(roles["time"], key=lambda c: -sum(map(is_number, lines[c].tolist())))[:1]
    # Samples that differ in strain or tissue are not replicates, whatever the condition says.
    for column in columns_for("factor", lines.columns):
        beside = [lines[c] for c in roles["time"] + roles["condition"]]
        if column.lower() == "strain" and roles["condition"] and roles["replicate"]:
            beside.append(lines[roles["replicate"][0]])  # isolates of a genotype may be replicates
        if not beside or (lines[column].groupby(beside).nunique() > 1).any():
            roles["condition"].append(column)
    return roles


def _refuse_conflicts(sheet: pd.DataFrame, pairing: Pairing, used: list[str]) -> None:
    if sheet[pairing.column].is_unique:
        return
    lines = sheet.drop_duplicates([pairing.column, *used])
    paired = sheet[pairing.column].iloc[[row for row in pairing.rows if row is not None]]
    names = lines[pairing.column]
    if len(repeated := names[names.duplicated() & names.isin(paired)]):
        name = repeated.iloc[0]
        raise InputError(
            f'Sample sheet, lines {listed(lines[LINE][names == name])}: "{shortened(name)}" is '
            "described in more than one way. Keep one line for each sample."
        )


def _labels(lines: pd.DataFrame, columns: list[str]) -> list[str]:
    """The columns joined, less those that are the same throughout."""
    varied = [column for column in columns if len(set(one_spelling(lines[column].tolist()))) > 1]
    cells = zip(
        *(one_spelling(lines[column].tolist()) for column in varied or columns[:1]), strict=True
    )
    return ["_".join(c for c in row if not is_missing(c) or c.lower() == "none") for row in cells]


def _conditions(
    lines: pd.DataFrame, columns: list[str], times: list[float | None], remarks: Remarks
) -> list[str | None]:
    if not columns:
        return []
    labels = _labels(lines, columns)
    cells = {(label, time) for label, time in zip(labels, times, strict=False) if time is not None}
    n_times = len({time for _, time in cells})
    if len(dict(cells)) == len(cells) and n_times > 1:  # each label has one time
        reading = read_names(labels)
        if None not in reading.times:  # groups such as wt_0h
            return reading.conditions
        if len(set(labels)) == n_times:
            remarks.note(f"{listed(columns)} in the sheet only repeats the time.")
            return []
    if [column.lower() for column in columns] != ["condition"]:
        remarks.note(f"The conditions are taken from the sheet's {listed(columns)}.")
    return [label or None for label in labels]


def _sizes(lines: pd.DataFrame, column: str, is_whole: bool) -> pd.Series:
    text = lines[column].str.replace(r"[\s'’]", "", regex=True)
    if is_whole:
        is_grouped = text.str.fullmatch(r"[0-9]{1,3}([.,][0-9]{3})+")
        text = text.where(~is_grouped, text.str.replace("[.,]", "", regex=True))
    sizes = pd.to_numeric(text.str.replace(",", "."), errors="coerce").astype(float)
    is_bad = ~(sizes.between(1e-12, 1e15) | lines[column].map(is_missing))
    if is_bad.any():
        line = lines[is_bad].iloc[0]
        raise _cell_error(line, column, "is not a positive number")
    return sizes


def _cell_error(line: pd.Series, column: str, fault: str) -> InputError:
    return InputError(
        f'Sample sheet, line {line[LINE]}, column "{column}": "{shortened(line[column])}" {fault}.'
    )
