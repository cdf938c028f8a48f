"""Where an experiment's missing cells are, and what has nothing observed at all."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from pydantic import BaseModel, Field

from tempomix.experiment.experiment import Experiment
from tempomix.experiment.settings.reading import Sample
from tempomix.io.sheets.times import time_text
from tempomix.stats.arrays import BoolArray
from tempomix.wording import counted, listed


class GapSummary(BaseModel):
    n_missing: int
    share_missing: float
    n_incomplete_genes: int
    empty: list[str] = Field(description="Sentences on genes and samples with nothing observed.")
    are_counts: bool


@dataclass(frozen=True)
class Missingness:
    experiment: Experiment

    @cached_property
    def missing(self) -> BoolArray:
        return np.isnan(self.experiment.values)

    @cached_property
    def used(self) -> BoolArray:
        """The samples that estimates may rest on."""
        placed = [s.included and s.time is not None for s in self.experiment.samples]
        return np.array(placed) & ~self.empty_samples

    @cached_property
    def empty_samples(self) -> BoolArray:
        return np.all(self.missing, axis=0)

    @cached_property
    def empty_genes(self) -> BoolArray:
        return np.all(self.missing[:, self.used] if self.used.any() else self.missing, axis=1)

    def summary(self) -> GapSummary:
        return GapSummary(
            n_missing=self.missing.sum(),
            share_missing=self.missing.mean(),
            n_incomplete_genes=self.missing.any(axis=1).sum(),
            empty=list(filter(None, [self.about_samples(self.empty_samples), self.about_genes()])),
            are_counts=self.experiment.value_kind == "counts",
        )

    def samples(self, chosen: BoolArray) -> list[Sample]:
        return [self.experiment.samples[column] for column in np.flatnonzero(chosen)]

    def about_genes(self) -> str:
        """A sentence that names the empty genes, or "" if there are none."""
        names = self.experiment.genes["gene"][self.empty_genes].tolist()
        return f"Nothing was observed in {named(names, 'gene')}." if names else ""

    def about_samples(self, empty: BoolArray) -> str:
        """A sentence that names these empty samples and any time points that they leave empty."""
        names, times = [sample.name for sample in self.samples(empty)], self._time_points(empty)
        whole = f", which leaves {named(times, 'whole time point')} empty" if times else ""
        return f"Nothing was observed in {named(names, 'sample')}{whole}." if names else ""

    def _time_points(self, samples: BoolArray) -> list[str]:
        empty, others = (
            {(s.condition or "", s.time) for s in self.samples(chosen) if s.time is not None}
            for chosen in (samples, ~self.empty_samples)
        )
        unit = self.experiment.time_unit
        return [
            time_text(time, unit) + (f" of {condition}" if condition else "")
            for condition, time in sorted(empty - others)
        ]


def named(names: Sequence[str], noun: str) -> str:
    """Such as "2 genes (a, b)"."""
    return f"{counted(len(names), noun)} ({listed(sorted(names))})"
