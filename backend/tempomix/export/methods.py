"""A methods paragraph for a paper, from what was really done."""

from collections.abc import Iterator

import numpy as np
from pydantic import BaseModel

from tempomix.export.findings import Findings
from tempomix.export.references import REFERENCES
from tempomix.io.sheets.times import time_text
from tempomix.notes import Note
from tempomix.preparation.prepared import Status
from tempomix.results.contrasts import describe_contrasts
from tempomix.results.recommendation import bic_alone, fit_in_words, rule_of_bic
from tempomix.results.result import Fit, Result
from tempomix.wording import counted, listed

_VALUES = {
    "counts": "read counts",
    "normalized": "normalised expression values",
    "continuous": "expression values",
}
_REASONS = {
    Status.NO_DATA: "had no data",
    Status.NEVER_DETECTED: "were never detected",
    Status.NOT_IN_LIST: "were not on the given list",
    Status.LOW_COUNT: "never reached a mean normalised count of {min_count:g}",
    Status.NO_CHANGE: "did not change at a false discovery rate of {fdr:g}",
    Status.SMALL_CHANGE: "changed less than {min_fold_change:g}-fold",
    Status.ONE_REPLICATE: "owed most of their change to one outlying replicate",
    Status.NO_DIFFERENCE: "did not differ between conditions at a false discovery rate of {fdr:g}",
}


class Methods(BaseModel):
    paragraph: str
    references: list[str]

    def __str__(self) -> str:
        return "\n".join([self.paragraph, "", *self.references, ""])


def methods(findings: Findings) -> Methods:
    """The steps are those stored with the result. Only what can be counted in it is worded here."""
    result, fit = findings.result, findings.fit
    notes = [note for note in result.notes if note.code != "edit"]
    parts = [
        *_data(result),
        *result.prepared.methods,
        *result.prepared.notes,
        *notes,
        *_set_aside(result),
        *_clustering(result, fit),
        *describe_contrasts(result, fit),
        *(note for study, found in findings.outcomes.items() for note in study.methods(found)),
    ]
    paragraph = " ".join(part.text if isinstance(part, Note) else part for part in parts)
    cited = {work for part in parts if isinstance(part, Note) for work in part.citations}
    return Methods(paragraph=paragraph, references=[REFERENCES[work] for work in sorted(cited)])


def _data(result: Result) -> Iterator[Note | str]:
    experiment, layout = result.experiment, result.prepared.layout
    times = np.unique(layout.design.group_times)
    span = " to ".join(time_text(time, experiment.time_unit) for time in times[[0, -1]].tolist())
    if experiment.stages:
        span = f"equally spaced stages from {experiment.stages[0]} to {experiment.stages[-1]}"
    conditions = f" in {len(layout.conditions)} conditions ({listed(layout.conditions)})"
    program, *others = (f"{name} {version}" for name, version in result.versions.items())
    libraries = ", ".join(others)
    yield (
        f"The {_VALUES[experiment.value_kind]} of "
        f"{counted(len(experiment.genes), experiment.noun)} in "
        f"{len(layout.columns)} samples, at {len(times)} time points ({span})"
        f"{conditions * (len(layout.conditions) > 1)}, were analysed with {program}"
        f"{f' ({libraries})' * bool(libraries)}."
    )
    if left_out := sorted(set(range(len(experiment.samples))) - set(layout.columns)):
        yield f"Samples left out: {listed(experiment.samples[s].name for s in left_out)}."
    if experiment.forced_counts:
        yield "The values did not look like raw counts, but were rounded and modelled as counts."
    if n_missing := np.isnan(experiment.values).sum(axis=0)[layout.columns].sum():
        yield f"Missing values ({n_missing:,}) were left out of the likelihood."
    yield from experiment.methods
    if experiment.filled is not None:
        yield "Filled values were then treated as observed."


def _set_aside(result: Result) -> Iterator[Note | str]:
    prepared, settings = result.prepared, result.settings
    wording = dict(_REASONS)
    if result.experiment.value_kind != "counts":
        wording[Status.LOW_COUNT] = "were weakly expressed (setting min_count = {min_count:g})"
    if settings.min_fold_change == 1:
        wording[Status.SMALL_CHANGE] = "moved less than those selected"
    if not np.isfinite(prepared.q_values).any():
        wording[Status.NO_CHANGE] = "were constant"
    set_aside = np.bincount(np.delete(prepared.status, prepared.rows), minlength=len(Status))
    reasons = [
        f"{set_aside[status]:,} {reason.format(**dict(settings))}"
        for status, reason in wording.items()
        if set_aside[status]
    ]
    if reasons:
        yield f"Of the {prepared.noun}s, {'; '.join(reasons)}; these were set aside."


def _clustering(result: Result, fit: Fit) -> Iterator[Note | str]:
    if result.recommendation.no_change:
        yield Note.of("no change", result.prepared.noun)
        return
    yield from fit.methods
    if result.edits:
        yield f"The fit with {counted(result.edits[0].n_clusters, 'cluster')} was taken."
        yield from (note for note in result.notes if note.code == "edit")
        yield (
            "Curves were re-estimated with the other posteriors held fixed, and their errors take "
            "the clusters as given."
        )
    elif len(result.fits) == 1:
        yield f"The number of clusters was set to {fit.n_clusters}."
    else:
        yield from _choice(result, fit)
    if fit.score.flaws:
        yield f"This fit is not sound: {'; '.join(map(str, fit.score.flaws))}."


def _choice(result: Result, fit: Fit) -> Iterator[Note | str]:
    fewest, most = result.fits[0].n_clusters, result.fits[-1].n_clusters
    structures = dict.fromkeys(other.score.covariance for other in result.fits)
    numbers = f"{fewest} to {most}" if fewest < most else str(most)
    yield Note.worded(
        "criterion",
        f"Fits with {numbers} clusters"
        + f" and covariance structures {listed(structures)}" * (len(structures) > 1)
        + " were compared by the Bayesian information criterion (BIC; [Schwarz 1978]).",
    )
    scores, rule = [other.score for other in result.fits], result.recommendation.rule
    if fit is result.recommended:
        yield rule or rule_of_bic(scores, fit.score, result.settings)
    else:
        yield Note.of("chosen by the user", fit=fit_in_words(fit.score), bic=bic_alone(scores))
