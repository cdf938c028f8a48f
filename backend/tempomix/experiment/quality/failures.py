"""Libraries that failed. They get no true size factor, and would spoil the others' result."""

import numpy as np

from tempomix.experiment.experiment import Verdict
from tempomix.experiment.layout import is_used
from tempomix.experiment.quality.verdicts import SHALLOW
from tempomix.experiment.settings.reading import Sample
from tempomix.stats.arrays import FloatArray

_FEWEST_GENES = 200  # among fewer, chance can halve the number that a sample detects
# Thinned to this, a library's size factor was some 10 to 35% too large, and it soon gets worse.
_LEAST_DETECTED = 0.5


def failed_libraries(
    excerpt: FloatArray, totals: FloatArray, samples: list[Sample], by_depth: bool
) -> list[Verdict]:
    """The samples in use that detect far fewer genes than the median one and than a replicate.

    Chosen genes may all be silent at one time. So a whole time point fails only for its few reads,
    and only `by_depth`: when the counts are taken to be of all genes.
    """
    # The reference of log ratios is a column of zeros.
    columns = [c for c, sample in enumerate(samples) if is_used(sample) and totals[c]]
    if len(excerpt) < _FEWEST_GENES or not columns:
        return []
    values, totals = excerpt[:, columns], totals[columns]
    # An undetected gene has the sample's lowest value, on any scale.
    n_above = np.count_nonzero(values > np.fmin.reduce(values), axis=0)
    detected = (n_above + 1) / (np.count_nonzero(~np.isnan(values), axis=0) + 1)
    usual = np.median(detected)
    groups = [(samples[column].condition, samples[column].time) for column in columns]
    verdicts = []
    for index in np.flatnonzero(detected < _LEAST_DETECTED * usual):
        best = detected[[group == groups[index] for group in groups]].max()
        is_shallow = by_depth and totals[index] < SHALLOW * np.median(totals)
        if is_shallow or detected[index] < _LEAST_DETECTED * best:
            text = (
                f"It detects only {100 * detected[index] / usual:.2g}% as many genes as the median "
                "sample, so it was left out as a failed library."
            )
            verdicts.append(Verdict(sample=samples[columns[index]].name, kind="failed", text=text))
    return verdicts
