"""Clusters and genes in words: "rises about 8-fold by 30 min; 0.4 times as strong in mut"."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from tempomix.experiment.layout import Layout
from tempomix.results import contrast_words as words
from tempomix.results.contrasts import contrasts_table, differences_table
from tempomix.results.courses import Units, describe_course, rounded
from tempomix.results.responses import cluster_profiles, has_changed
from tempomix.results.result import Fit, Result
from tempomix.stats.arrays import FloatArray
from tempomix.stats.numerics.profiles import observed_mean
from tempomix.stats.timing import largest_response

# The least move that is named: in log2 or, in unknown units, as a share of the widest range.
_LEAST_LOG2, _LEAST_SHARE = 0.25, 0.1
_NOISIER_GENE = 2  # One gene's wiggles are not averaged away, as a cluster's are.
_ALIKE = 0.3  # Courses that are nearer than this share of their range can be told as one.
_LEADS = 1.5  # A condition is told before the reference if it moves so many times as far.


def describe_clusters(result: Result, fit: Fit) -> list[str]:
    if result.recommendation.no_change:
        return ["no change"] * fit.n_clusters
    profiles = cluster_profiles(result, fit)
    teller = Teller.of(result, profiles)
    tables = contrasts_table(result, fit), differences_table(result, fit)
    texts = [
        teller.cluster(profile, *(table[table["cluster"] == n] for table in tables))
        for n, profile in enumerate(profiles, 1)
    ]
    if result.model.scale == "counts":
        levels = map(rounded, fit.curves.mean(axis=1))
        return [f"{text}; about {n} counts" for text, n in zip(texts, levels, strict=True)]
    return texts


def describe_gene(result: Result, row: int) -> str | None:
    """Its own course, which its cluster's mean can hide. None if that may be noise."""
    profile = result.prepared.profiles[row].astype(float)
    timing, (widest,) = largest_response(profile[None], result.prepared.layout.design)
    if not has_changed(result, np.array([row]), timing.move).item():
        return None
    teller = Teller.of(result, profile[None], _NOISIER_GENE)
    # Two courses side by side would read as a difference, so they need the test's support.
    q_values = result.prepared.tests.q_against_reference[row]
    differing = np.flatnonzero(q_values <= result.settings.fdr) + 1
    if len(differing):
        return teller.courses(profile, [0, *differing])
    return teller.undivided(profile, widest, is_tested=bool(np.isfinite(q_values).any()))


@dataclass(frozen=True)
class Teller:
    """Puts profiles into words. Each has a value for every group, on a log-like scale."""

    layout: Layout
    units: Units
    least: float

    @classmethod
    def of(cls, result: Result, profiles: FloatArray, noisiness: float = 1) -> "Teller":
        units = Units.of(result.experiment)
        widest = max(*map(_span, profiles), 1e-9)
        least = _LEAST_LOG2 if units.has_folds else _LEAST_SHARE * widest
        return cls(result.prepared.layout, units, noisiness * least)

    def cluster(
        self, profile: FloatArray, contrasts: pd.DataFrame, differences: pd.DataFrame
    ) -> str:
        """The tables have this cluster's rows alone, and none without a reference."""
        if np.isnan(profile).all():
            return "no genes"
        names, design = self.layout.conditions, self.layout.design
        spans = [_span(profile[design.groups_of(c)]) for c in range(len(names))]
        # Where neither of two conditions moves much, what differs is their level.
        still = [max(span, spans[0]) < 2 * self.least for span in spans]
        lead = int(np.argmax(spans)) if max(spans) > max(_LEADS * spans[0], self.least) else 0
        found = contrasts[contrasts["verdict"].isin(words.DIFFERING)]
        rows = {names.index(row["condition"]): row for _, row in found.iterrows()}
        if not rows:
            return self.undivided(profile, lead, is_tested=contrasts["verdict"].notna().any())

        lead = 0 if still[lead] else lead
        reshaped = [c for c, row in rows.items() if row["verdict"] in words.OF_ANOTHER_SHAPE]
        unlike = [c for c in reshaped if not (still[c] or self._are_alike(profile, [0, c]))]
        unlike = [c for c in unlike if len(design.groups_of(c)) > 1]
        # The reference stands beside another course only if the two were found to differ.
        told = list(dict.fromkeys([lead, *[0] * (lead in rows), *unlike]))
        reference = None if told == [0] else self.layout.reference
        parts = [self.courses(profile, told) if reference else self._course(profile, 0)]
        for condition, row in rows.items():
            own = differences[differences["condition"] == names[condition]]
            if row["verdict"] == "gained" and {0, condition} <= set(told):
                continue  # The two courses have said it.
            if still[condition] or condition in reshaped:
                parts.append(words.describe_gap(own, self.units, reference))
            else:
                head_start = words.describe_head_start(own, self.units, 2 * self.least)
                parts.append(words.describe_change(row, self.units, reference) + head_start)
        return "; ".join(parts)

    def undivided(self, profile: FloatArray, lead: int, is_tested: bool) -> str:
        """For conditions that were not found to differ: their mean, if that is true of each."""
        design = self.layout.design
        conditions = range(design.n_conditions)
        if self._are_alike(profile, conditions):
            mean = profile.copy()
            courses = np.array([profile[design.groups_of(c)] for c in conditions])
            mean[design.groups_of(0)] = observed_mean(courses, axis=0)
            return self._course(mean, 0)
        doubt = "no clear difference between conditions" if is_tested else "conditions not tested"
        return f"{self.courses(profile, [lead])}; {doubt}"

    def courses(self, profile: FloatArray, conditions: Iterable[int]) -> str:
        names = self.layout.conditions
        return "; ".join(
            f"in {names[c] or 'unnamed'}, {self._course(profile, c)}" for c in conditions
        )

    def _course(self, profile: FloatArray, condition: int) -> str:
        own = self.layout.design.groups_of(condition)
        times = self.layout.design.group_times[own]
        return describe_course(profile[own], times, self.units, self.least)

    def _are_alike(self, profile: FloatArray, conditions: Iterable[int]) -> bool:
        """Whether they make the same moves at the same times, whatever their levels."""
        design = self.layout.design
        groups = [design.groups_of(condition) for condition in conditions]
        if len({tuple(design.group_times[own]) for own in groups}) > 1:
            return False
        courses = np.array([profile[own] for own in groups])
        if len(np.unique(np.isnan(courses), axis=0)) > 1:
            return False  # Their mean would jump where one of them is missing.
        changes = courses - courses[:, [np.isfinite(courses[0]).argmax()]]
        return max(map(_span, changes.T)) <= max(self.least, _ALIKE * _span(changes.ravel()))


def _span(values: FloatArray) -> float:
    return float(np.nan_to_num(np.fmax.reduce(values) - np.fmin.reduce(values)))
