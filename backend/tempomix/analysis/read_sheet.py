"""Each sample's time, condition and batch from its line of the sample sheet."""

import re
import shlex
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from tempomix.analysis.reading_settings import ReadingSettings, Sample
from tempomix.analysis.remarks import Remarks
from tempomix.errors import InputError
from tempomix.tables.name_times import Doubts
from tempomix.tables.numbers import is_missing, is_number
from tempomix.tables.sample_names import BASELINE, one_spelling, read_names
from tempomix.tables.sample_sheet import LINE, Pairing, columns_for, pair_samples, unit_in_header
from tempomix.tables.times import UNSURE_M, converted, in_one_unit, parse_time, unit_named
from tempomix.tables.wording import listed, shortened

STAGE = "stage"
"""The unit of a course of ordered stages."""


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
    roles = _roles(sheet.iloc[list(paired.values())])
    used = [column for columns in roles.values() for column in columns]
    _refuse_conflicts(sheet, pairing, used)
    lines = sheet.iloc[list(paired.values())].set_axis(list(paired))
    fields, unit = pd.DataFrame(index=lines.index, dtype=object), None
    if roles["time"]:
        times, unit = _times(lines, roles, settings, doubts, remarks)
        fields["time"] = pd.Series(times, lines.index, dtype=object)
    if conditions := _conditions(lines, roles["condition"], fields.get("time"), remarks):
        fields["condition"] = pd.Series(conditions, lines.index, dtype=object)
    for role in ("replicate", "batch"):
        if roles[role]:
            fields[role] = pd.Series(
                [t or None for t in _labels(lines, roles[role])], lines.index, dtype=object
            )
    for role in ("library_size", "size_factor"):
        if roles[role]:
            fields[role] = _sizes(lines, roles[role][0], is_whole=role == "library_size")
    if roles["library_size"] and roles["norm_factor"]:  # edgeR's table of samples
        fields["library_size"] *= _sizes(lines, roles["norm_factor"][0], is_whole=False)
    if unused := [c for c in sheet.columns if c not in {*used, pairing.column, LINE}]:
        varied = [column for column in unused if lines[column].nunique() > 1]
        if varied:
            remarks.note(f"These columns of the sheet are not used: {listed(varied)}.")
    return SheetReading({column: fields.loc[column].to_dict() for column in paired}, unit)


def read_typed_times(cells: list[str], unit: str | None) -> tuple[list[float | None], str | None]:
    """Times typed into the sample table, in its unit if it has one."""
    times: list[float | None] = []
    units = []
    for cell in map(str.strip, cells):
        time, own = (None, None) if is_missing(cell) else parse_time(cell) or (None, "")
        if own == "":
            raise InputError(f'"{shortened(cell)}" is not a time. Write, say, 30, 1.5 h or 20 min.')
        times.append(time)
        units.append("minute" if own == UNSURE_M else own)
    times, common = in_one_unit(
        [converted(*pair, unit) for pair in zip(times, units, strict=True)],
        [unit or own for own in units],
    )
    return times, unit or common


def stage_names(sheet: pd.DataFrame | None, samples: list[Sample]) -> tuple[str, ...]:
    """The sheet's names for times 1, 2, 3..., if the times are such ranks and each has one."""
    times = sorted({sample.time for sample in samples if sample.time is not None})
    if sheet is None or times != list(range(1, len(times) + 1)):
        return ()
    rows = pair_samples(sheet, [sample.name for sample in samples]).rows
    for column in columns_for("time", sheet.columns) + columns_for("stage", sheet.columns):
        named = {
            (sample.time, sheet[column].iloc[row])
            for sample, row in zip(samples, rows, strict=True)
            if sample.time is not None and row is not None
        }
        names = tuple(name for _, name in sorted(named))
        if len(names) == len(set(names)) == len(times) and not all(map(parse_time, names)):
            return names
    return ()


def _roles(lines: pd.DataFrame) -> dict[str, list[str]]:
    names = ("time", "unit", "condition", "replicate", "batch", "library_size", "size_factor")
    roles = {role: columns_for(role, lines.columns) for role in (*names, "norm_factor")}
    roles["time"] = sorted(roles["time"], key=lambda c: -lines[c].map(is_number).sum())[:1]
    # Samples that differ in strain or tissue are not replicates, whatever the condition says.
    for column in columns_for("factor", lines.columns):
        beside = [lines[c] for c in roles["time"] + roles["condition"]]
        if column.lower() == "strain" and roles["condition"] and roles["replicate"]:
            beside.append(lines[roles["replicate"][0]])  # isolates of a genotype may be replicates
        if not beside or (lines[column].groupby(beside).nunique() > 1).any():
            roles["condition"].append(column)
    return roles


def _refuse_conflicts(sheet: pd.DataFrame, pairing: Pairing, used: list[str]) -> None:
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
    lines: pd.DataFrame, columns: list[str], times: pd.Series | None, remarks: Remarks
) -> list[str | None]:
    if not columns:
        return []
    labels = _labels(lines, columns)
    n_times = 0 if times is None else times.nunique()
    if times is not None and times.groupby(np.array(labels)).nunique().max() == 1 < n_times:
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


def _times(
    lines: pd.DataFrame,
    roles: dict[str, list[str]],
    settings: ReadingSettings,
    doubts: Doubts,
    remarks: Remarks,
) -> tuple[list[float | None], str | None]:
    column = roles["time"][0]
    cells = lines[column].tolist()
    labels = [c for c in dict.fromkeys(lines.sort_values(LINE)[column]) if not is_missing(c)]
    parsed = {label: time for label in labels if (time := parse_time(label))}
    words = [label for label in labels if label not in parsed]
    if words and not settings.stages:
        reading = read_names(words)  # such as 0-2h, D7 or TP2, which are read together
        if sum(time is not None for time in reading.times) > len(words) / 2 or parsed:
            found = zip(words, reading.times, reading.conditions, strict=True)
            parsed |= {w: (t, reading.unit) for w, t, rest in found if t is not None and not rest}
            doubts.about_times += reading.doubts.about_times
            doubts.about_unit += reading.doubts.about_unit
        for word in [word for word in words if word not in parsed and BASELINE.fullmatch(word)]:
            parsed[word] = 0.0, None
            doubts.about_times.append(f"{word} is taken to be at time 0.")
    if settings.stages or (labels and len(parsed) < max(len(labels) / 2, min(len(labels), 2))):
        return _stages(cells, labels, settings, remarks), STAGE
    if (
        unread := lines[lines[column].isin(set(labels) - set(parsed))]
        .sort_values(LINE)[:1]
        .to_dict("records")
    ):
        doubts.about_times.append(
            f'Line {unread[0][LINE]} of the sheet has "{shortened(unread[0][column])}" under '
            f'"{column}", which is not a time. Such samples are left outside the course.'
        )
    header_unit = unit_in_header(column)
    stated = lines[roles["unit"][0]].map(unit_named) if roles["unit"] else [None] * len(cells)
    times = [parsed[cell][0] if cell in parsed else None for cell in cells]
    units = [
        parsed.get(cell, (0, None))[1] or (unit if isinstance(unit, str) else header_unit)
        for cell, unit in zip(cells, stated, strict=True)
    ]
    units = ["minute" if unit == UNSURE_M else unit for unit in units]
    bare = [cell for cell, time, unit in zip(cells, times, units, strict=True) if time and not unit]
    times, unit = in_one_unit(times, units)
    if bare and len(set(units) - {None}) > 1:
        doubts.about_times.append(f"The sheet mixes units, and its {bare[0]} is taken in {unit}s.")
    if any(re.search(r"[0-9] ?m$", label) for label in labels):
        remarks.note("The m after the sheet's times is read as minutes.")
    return times, unit


def _stages(
    cells: list[str], labels: list[str], settings: ReadingSettings, remarks: Remarks
) -> list[float | None]:
    order = list(dict.fromkeys(settings.stages or labels))
    if unknown := [stage for stage in order if stage not in labels]:
        raise InputError(
            f"The sheet has no stage named {listed(unknown)}. It has {listed(labels)}."
        )
    if not (settings.stages or settings.design or settings.accept_design):
        remarks.ask(
            "time",
            f"The sheet names stages instead of times. Is this their order: {listed(order, 40)}?",
            " ".join(f"--stages {shlex.quote(stage)}" for stage in order),
            {"Use this order": {"stages": order}},
        )
    numbered = listed((f"{rank} = {stage}" for rank, stage in enumerate(order, 1)), 40)
    remarks.note(f"The stages have no clock and are spaced equally: {numbered}.")
    return [order.index(cell) + 1.0 if cell in order else None for cell in cells]
