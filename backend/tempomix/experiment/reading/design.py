"""The sample table: from the names, overruled by the sheet, overruled by the settings."""

import math
from collections.abc import Sequence

import pandas as pd

from tempomix.errors import InputError
from tempomix.experiment.layout import shared_start
from tempomix.experiment.reading.remarks import Remarks
from tempomix.experiment.reading.sheet import read_lines
from tempomix.experiment.settings.reading import ReadingSettings, Sample
from tempomix.io.sheets.name_times import Doubts
from tempomix.io.sheets.sample_names import read_names
from tempomix.io.sheets.sample_sheet import pair_samples
from tempomix.io.sheets.times import converted, unit_named
from tempomix.wording import counted, listed


def read_design(
    names: Sequence[str], sheet: pd.DataFrame | None, settings: ReadingSettings, remarks: Remarks
) -> tuple[list[Sample], str | None]:
    """A sample for each name, and the unit of their times."""
    reading = read_names(list(names))
    samples = [
        Sample(name=name, time=time, condition=condition, replicate=replicate)
        for name, time, condition, replicate in zip(
            names, reading.times, reading.conditions, reading.replicates, strict=True
        )
    ]
    unit, doubts = reading.unit, reading.doubts
    if sheet is None:
        _doubt_gaps(samples, doubts)
    else:
        samples, unit, doubts = _with_sheet(samples, unit, doubts, sheet, settings, remarks)

    if settings.time_unit:
        wanted = settings.time_unit.strip()
        wanted = wanted if wanted.lower() == "m" else unit_named(wanted) or wanted
        samples = [s.model_copy(update={"time": converted(s.time, unit, wanted)}) for s in samples]
        unit, doubts = wanted, Doubts(about_times=doubts.about_times)
    if settings.design:
        _refuse_unknown({sample.name for sample in settings.design} - set(names), "sample", names)
        given = {sample.name: _trimmed(sample) for sample in settings.design}
        samples = [given.get(sample.name, sample) for sample in samples]
        doubts = Doubts() if len(given) == len(names) else doubts
    samples = _with_choice(samples, settings, remarks)
    _ask(samples, doubts, settings, remarks)
    return samples, unit


def _trimmed(sample: Sample) -> Sample:
    labels = {field: getattr(sample, field) for field in ("condition", "replicate", "batch")}
    return sample.model_copy(update={f: (text or "").strip() or None for f, text in labels.items()})


def _doubt_gaps(samples: list[Sample], doubts: Doubts) -> None:
    if untimed := [sample.name for sample in samples if sample.time is None]:
        doubts.about_times.append(
            f"No time was found for {listed(untimed)}, which would be left outside the course."
        )


def _with_sheet(
    named: list[Sample],
    name_unit: str | None,
    name_doubts: Doubts,
    sheet: pd.DataFrame,
    settings: ReadingSettings,
    remarks: Remarks,
) -> tuple[list[Sample], str | None, Doubts]:
    names = [sample.name for sample in named]
    pairing = pair_samples(sheet, names)
    entries = sheet[pairing.column].tolist()
    pairs = [(names[i], entries[row]) for i, row in enumerate(pairing.rows) if row is not None]
    if not pairs and not pairing.unclear:
        remarks.warn(
            f"No name in the sample sheet ({listed(entries, 3)}) matches a column of the matrix "
            f"({listed(names, 3)})."
        )
        name_doubts.about_times.insert(0, "The sheet matches no sample, so only names were read.")
        _doubt_gaps(named, name_doubts)
        return named, name_unit, name_doubts
    if altered := [f"{name} = {entry}" for name, entry in pairs if name != entry]:
        remarks.note(f"Paired the names that differ from the sheet's: {listed(altered)}.")
    if spare := sorted(set(entries) - {entry for _, entry in pairs} - {""}):
        remarks.note(f"The sheet lists samples with no column in the matrix: {listed(spare)}.")

    doubts = Doubts()
    lines = read_lines(sheet, pairing, settings, doubts, remarks)
    given = {field for fields in lines.fields.values() for field in fields}
    if pairs and "time" not in given:
        remarks.note("The sheet has no column of times, so they are read from the sample names.")
        _doubt_gaps(named, name_doubts)
        doubts = name_doubts
    names_are_sure = not (name_doubts.about_times or name_doubts.about_unit)
    samples, clashes, n_agreeing = [], [], 0
    for column, sample in enumerate(named):
        fields = {k: None if pd.isna(v) else v for k, v in lines.fields.get(column, {}).items()}
        time = converted(sample.time, name_unit, lines.unit)
        if time is not None and (stated := fields.get("time")) is not None:
            if math.isclose(time, stated, rel_tol=0.01):
                n_agreeing += 1
            else:
                clashes.append(f"{sample.name} ({stated:g})")
        samples.append(Sample(**{**sample.model_dump(), "time": time, **fields}))
    if clashes and names_are_sure:
        remarks.warn(
            f"The sheet and the sample name disagree on the time of {listed(clashes)}. The "
            "sheet's time is used."
        )
    if "condition" not in given and len({sample.condition for sample in named}) > 1:
        remarks.note("The sheet names no conditions, so they are read from the sample names.")

    # A doubtful reading of the names stands only if the sheet bears all of it out.
    names_agree = "time" not in given or (
        n_agreeing > len(clashes) and (names_are_sure or not clashes)
    )
    unlisted = [column for column in range(len(names)) if column not in lines.fields]
    if not names_agree or "condition" in given:  # the name alone would misplace such a sample
        for column in unlisted:
            samples[column] = Sample(name=names[column])
    if pairing.unclear:
        doubts.about_times.append(
            f"{listed(pairing.unclear)} cannot be paired one to one with the sheet's names."
        )
    if unlisted:
        is_placed = any(samples[column].time is not None for column in unlisted)
        doubts.about_times.append(
            f"The sheet has no line for {listed(names[column] for column in unlisted)}, which "
            f"would be {'placed by name' if is_placed else 'left outside the course'}."
        )
    return samples, lines.unit or (name_unit if names_agree else None), doubts


def _with_choice(
    samples: list[Sample], settings: ReadingSettings, remarks: Remarks
) -> list[Sample]:
    """Leave out the samples and the conditions that the user does not want."""
    names = [sample.name for sample in samples]
    left_out = set(settings.leave_out or [])
    _refuse_unknown(left_out - set(names), "sample", names)
    if dropped := [s.name for s in samples if s.name in left_out or not s.included]:
        remarks.note(f"Left out at your request: {listed(dropped)}.")
    if settings.conditions:
        known = sorted({sample.condition for sample in samples if sample.condition})
        _refuse_unknown(set(settings.conditions) - set(known), "condition", known)
        kept = {*settings.conditions, shared_start(samples)}
        left_out |= {s.name for s in samples if (s.condition or "") not in kept}
        remarks.note(f"Only these conditions are clustered: {listed(settings.conditions)}.")
    return [s.model_copy(update={"included": False}) if s.name in left_out else s for s in samples]


def _refuse_unknown(unknown: set[str], what: str, known: Sequence[str]) -> None:
    if unknown:
        choices = f"There are: {listed(known, 12)}." if known else "There are none."
        raise InputError(f"No {what} is named {listed(sorted(unknown))}. {choices}")


def _ask(
    samples: list[Sample], doubts: Doubts, settings: ReadingSettings, remarks: Remarks
) -> None:
    times = sorted({sample.time for sample in samples if sample.time is not None})
    if not times:
        remarks.ask(
            "time",
            f"No time is known for the {counted(len(samples), 'sample')}. Add a sample sheet with "
            'the columns "sample" and "time", or enter the times in the sample table.',
            "--samples",
            {},
        )
        return
    reasons = " ".join(list(dict.fromkeys(doubts.about_times))[:3] + doubts.about_unit[-1:])
    if not reasons or settings.accept_design:
        return
    proposal = f"The proposed times are {listed((f'{time:g}' for time in times), 12)}."
    accept = {"accept_design": True}
    choices: dict[str, dict[str, object]] = {"Use the proposed times": {**accept}}
    if doubts.about_unit:
        units = ("minute", "hour", "day", "month")
        choices |= {f"They are {unit}s": {**accept, "time_unit": unit} for unit in units}
    remarks.ask("time", f"{reasons} {proposal} Are they right?", "--accept-design", choices)
