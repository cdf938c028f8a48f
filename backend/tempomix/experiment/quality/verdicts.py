"""A verdict on each sample: whether it looks odd, swapped or shallow."""

import numpy as np

from tempomix.experiment.experiment import Verdict
from tempomix.experiment.quality.overview import Overview
from tempomix.experiment.settings.reading import Sample
from tempomix.io.sheets.times import time_text
from tempomix.stats.arrays import FloatArray
from tempomix.stats.quality.sample_distances import SampleDistances

SHALLOW = 0.15
"""As a share of the median sample's reads."""


def judge(overview: Overview, totals: FloatArray, unit: str | None) -> list[Verdict]:
    """On the samples in use that do not look fine. `totals` has every column's sum."""
    found = _by_distance(overview.distances, overview.samples, unit) if overview.distances else []
    by_name = {verdict.sample: verdict for verdict in found}
    if overview.kind == "counts":
        totals = totals[overview.layout.columns]
        for sample, share in zip(overview.samples, totals / np.median(totals), strict=True):
            if share >= SHALLOW:
                continue
            text = f"It has {share:.1%} of the reads of the median sample, so its counts are noisy."
            if sample.name in by_name:
                by_name[sample.name].text += f" {text}"
            else:
                by_name[sample.name] = Verdict(sample=sample.name, kind="shallow", text=text)
    return list(by_name.values())


def _by_distance(apart: SampleDistances, samples: list[Sample], unit: str | None) -> list[Verdict]:
    verdicts = [
        Verdict(
            sample=samples[index].name,
            kind="odd",
            text="It resembles no other sample: the nearest is "
            f"{apart.distances[index].min():.1f} times as far away as is usual here.",
        )
        for index in np.flatnonzero(apart.odd)
    ]
    for index, other in apart.twins.items():
        twin = samples[other]
        place = ", ".join(filter(None, [twin.condition, time_text(twin.time, unit)]))
        text = (
            f"It is much more like {twin.name} ({place}) than like its own replicates, so its "
            "label may be wrong or swapped."
        )
        if apart.same_group[index].sum() == 2:
            text += " With two replicates, it may as well be the other that is mislabelled."
        verdicts.append(Verdict(sample=samples[index].name, kind="swapped", text=text))
    return verdicts
