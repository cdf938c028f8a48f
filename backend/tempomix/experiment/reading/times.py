"""Times and stages as they are written in a sample sheet or typed into the sample table."""

import re
import shlex

import pandas as pd

from tempomix.errors import InputError
from tempomix.experiment.reading.remarks import Remarks
from tempomix.experiment.settings.reading import ReadingSettings, Sample
from tempomix.io.sheets.name_times import Doubts
from tempomix.io.sheets.sample_names import BASELINE, read_names
from tempomix.io.sheets.sample_sheet import LINE, columns_for, pair_samples, unit_in_header
from tempomix.io.sheets.times import UNSURE_M, converted, in_one_unit, parse_time, unit_named
from tempomix.io.tables.numbers import is_missing
from tempomix.wording import listed, shortened

STAGE = "stage"
"""The unit of a course of ordered stages."""

Time = tuple[float, str | None]


def read_sheet_times(
    lines: pd.DataFrame,
    roles: dict[str, list[str]],
    settings: ReadingSettings,
    doubts: Doubts,
    remarks: Remarks,
) -> tuple[list[float | None], str | None]:
    column = roles["time"][0]
    cells = lines[column].tolist()
    labels = [c for c in dict.fromkeys(lines.sort_index()[column].tolist()) if not is_missing(c)]
    parsed = {} if settings.stages else _parse_labels(labels, doubts)
    if settings.stages or len(parsed) < max(len(labels) / 2, min(len(labels), 2)):
        doubts.about_times.clear()
        doubts.about_unit.clear()
        return _stages(cells, labels, settings, remarks), STAGE
    if unread := [label for label in labels if label not in parsed]:
        doubts.about_times.append(
            f"Line {lines[LINE][lines[column] == unread[0]].min()} of the sheet has "
            f'"{shortened(unread[0])}" under "{column}", which is not a time. Such samples are '
            "left outside the course."
        )
    stated = lines[roles["unit"][0]] if roles["unit"] else [""] * len(cells)
    times = [parsed[cell][0] if cell in parsed else None for cell in cells]
    header_unit = unit_in_header(column)
    units = [
        parsed.get(cell, (0, None))[1] or unit_named(word) or header_unit
        for cell, word in zip(cells, stated, strict=True)
    ]
    if UNSURE_M in units:
        remarks.note("The m after the sheet's times is read as minutes.")
        units = ["minute" if unit == UNSURE_M else unit for unit in units]
    bare = [cell for cell, time, unit in zip(cells, times, units, strict=True) if time and not unit]
    times, unit = in_one_unit(times, units)
    if bare and len(set(units) - {None}) > 1:
        doubts.about_times.append(f"The sheet mixes units, and its {bare[0]} is taken in {unit}s.")
    return times, unit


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


def _parse_labels(labels: list[str], doubts: Doubts) -> dict[str, Time]:
    parsed = {label: time for label in labels if (time := parse_time(label))}
    marked = [label for label in parsed if re.fullmatch(r"[0-9]+[.,][0-9]+", label)]
    for label in marked:
        # A writer that pads 1.44 to 1.440 pads every time; one that does not has grouped thousands.
        is_grouped = label[-4:-3] == "," or (label.endswith("0") and len(marked) < len(parsed))
        if is_grouped and re.fullmatch(r"[1-9][0-9]{0,2}[.,][0-9]{3}", label):
            parsed[label] = round(parsed[label][0] * 1000), None
            doubts.about_times.append(f"The sheet's {label} is taken for {parsed[label][0]}.")
    if words := [label for label in labels if label not in parsed]:
        reading = read_names(words)  # such as 0-2h, D7.3 or TP2, which are read together
        if parsed or sum(time is not None for time in reading.times) > len(words) / 2:
            found = zip(words, reading.times, reading.conditions, strict=True)
            parsed |= {w: (t, reading.unit) for w, t, rest in found if t is not None and not rest}
            doubts.about_times += reading.doubts.about_times
            doubts.about_unit += reading.doubts.about_unit
        if any(word in parsed for word in words) and not doubts.about_times + doubts.about_unit:
            example = next(word for word in words if word in parsed)
            doubts.about_times.append(f"The sheet's {example} is taken for {parsed[example][0]:g}.")
    for word in [word for word in words if word not in parsed and BASELINE.fullmatch(word)]:
        parsed[word] = 0.0, None
        doubts.about_times.append(f'The label "{word}" is taken for time 0.')
    return parsed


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
