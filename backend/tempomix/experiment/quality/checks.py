"""What the values say about the samples and their depth, in the order that the checks need."""

from tempomix.experiment.quality.depth import ask_about_depth, estimates_depth
from tempomix.experiment.quality.failures import failed_libraries
from tempomix.experiment.quality.overview import excerpt_of, overview_of
from tempomix.experiment.quality.swaps import settle_strays, settle_swaps
from tempomix.experiment.quality.verdicts import judge
from tempomix.experiment.reading.empty import without_empty
from tempomix.experiment.reading.remarks import Remarks
from tempomix.experiment.reading.values import Values, tally_columns
from tempomix.experiment.settings.reading import ReadingSettings, Sample


def checked_samples(
    samples: list[Sample],
    values: Values,
    unit: str | None,
    settings: ReadingSettings,
    remarks: Remarks,
) -> list[Sample]:
    """The samples as they are to be used: none that failed, and any swap settled."""
    excerpt, (totals, _) = excerpt_of(values.values, samples), tally_columns(values.values)
    by_depth = values.kind == "counts" and estimates_depth(samples, settings)
    failed = failed_libraries(excerpt, totals, samples, by_depth)
    samples = without_empty(samples, values, failed, unit, remarks)

    overview = overview_of(excerpt, values.kind, samples)
    for settle in (settle_swaps, settle_strays):
        if overview is None:
            break
        settled, mended = settle(samples, overview, settings.swaps, remarks)
        if mended != samples:
            samples, overview = settled, overview_of(excerpt, values.kind, mended)
            break  # One answer serves both, so it must be given to one question.
    if overview:
        judged = {verdict.sample for verdict in remarks.verdicts}
        remarks.judge([each for each in judge(overview, totals, unit) if each.sample not in judged])
    if by_depth and settings.normalize is None:
        ask_about_depth(values.values, overview, remarks)
    return samples
