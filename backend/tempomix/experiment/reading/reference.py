"""Which condition the others are compared with."""

from collections.abc import Sequence

import pandas as pd

from tempomix.errors import InputError
from tempomix.experiment.control_names import likeliest_controls
from tempomix.experiment.layout import has_trajectory, shared_start, times_by_condition
from tempomix.experiment.reading.remarks import Remarks
from tempomix.experiment.settings.reading import ReadingSettings, Sample
from tempomix.io.sheets.sample_sheet import pair_samples
from tempomix.notes import Note
from tempomix.wording import listed, shortened


def read_reference(
    samples: Sequence[Sample],
    sheet: pd.DataFrame | None,
    settings: ReadingSettings,
    remarks: Remarks,
) -> str | None:
    """None if there are no two conditions to compare."""
    if not has_trajectory(samples):
        return None  # The design is not known yet, or is refused for that.
    names = _in_users_order(samples, sheet, settings)
    named = [name for name in names if name]
    given = (settings.reference or "").strip()
    if given and given not in named:
        choices = f"Choose from: {listed(named, 12)}." if named else "There are no conditions."
        problem = (
            "is the starting point that all conditions share"
            if given == shared_start(samples)
            else "is not among the conditions in use"
        )
        raise InputError(f"reference: {shortened(given)} {problem}. {choices}")
    if len(names) < 2:
        return None
    controls = likeliest_controls(named)
    reference = given or (controls or named)[0]
    if given:
        code = "given reference"
    elif len(controls) == 1:
        code = "evident reference"
    else:
        code = "first of controls" if controls else "first as reference"
    remarks.note(Note.of(code, reference=shortened(reference), controls=listed(controls)).text)
    return reference


def _in_users_order(
    samples: Sequence[Sample], sheet: pd.DataFrame | None, settings: ReadingSettings
) -> list[str]:
    """The conditions with a curve, as the setting lists them, or else the sheet or the matrix."""
    curves = set(times_by_condition(samples)) - {shared_start(samples)}
    mentions = list(settings.conditions or ())
    if sheet is not None and len(curves) > 1:
        rows = pair_samples(sheet, [sample.name for sample in samples]).rows
        lines = {row: sample for row, sample in zip(rows, samples, strict=True) if row is not None}
        mentions += [lines[row].condition or "" for row in sorted(lines)]
    mentions += [sample.condition or "" for sample in samples]
    return [name for name in dict.fromkeys(mentions) if name in curves]
