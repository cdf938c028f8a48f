"""A methods paragraph for a paper, from what was really done."""

import platform
import re
from collections.abc import Iterator

import numba
import numpy as np
import scipy
from pydantic import BaseModel

from tempomix import __version__
from tempomix.analysis.reporting.findings import Findings
from tempomix.analysis.reporting.references import REFERENCES
from tempomix.analysis.result import Fit, Result, Status
from tempomix.analysis.value_screening import ADVICE_ON_WEAK_RESPONSES
from tempomix.tables.times import time_text
from tempomix.tables.wording import counted, listed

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
}
_MODELS = {
    "pattern": "a mixture of negative-binomial distributions in which the genes of a cluster share "
    "the shape of their log-scale response, and each gene keeps its own level, amplitude and "
    "dispersion",
    "fold-change": "a mixture of negative-binomial distributions in which the genes of a cluster "
    "share their log fold changes, and each gene keeps its own level and dispersion (after Si et "
    "al. 2014)",
    "level": "a mixture of {distribution} distributions in which the genes of a cluster share "
    "their mean normalised counts (Chu 2014)",
    "gaussian": "a mixture of multivariate normal distributions (Yeung et al. 2001) with "
    "covariance structure {covariance}{noise}, on the means of any replicates",
}
_ALGORITHMS = {
    "auto": "the EM algorithm with SQUAREM acceleration (Varadhan and Roland 2008)",
    "em": "the EM algorithm",
    "emqn5": "5 EM steps followed by quasi-Newton (L-BFGS-B) steps (Chu 2014)",
    "emqn10": "10 EM steps followed by quasi-Newton (L-BFGS-B) steps (Chu 2014)",
    "direct": "quasi-Newton (L-BFGS-B) steps",
}
_STARTS = {
    "auto": "the best of several short runs, begun from k-means partitions and from "
    "rearrangements of earlier fits",
    "True": "given values",
}

_COEFFICIENT = re.compile(r"(?:^|: )b(\d+)$")


class Methods(BaseModel):
    paragraph: str
    references: list[str]

    def __str__(self) -> str:
        return "\n".join([self.paragraph, "", *self.references, ""])


def methods(findings: Findings) -> Methods:
    result, fit = findings.result, findings.fit
    paragraph = " ".join(
        [
            *_data(result),
            *_normalization(result),
            *_filter(result),
            *_clustering(result, fit),
            *_studies(findings),
        ]
    )
    cited = [reference for citation, reference in REFERENCES.items() if citation in paragraph]
    return Methods(paragraph=paragraph, references=cited)


def _data(result: Result) -> Iterator[str]:
    experiment, layout = result.experiment, result.prepared.layout
    times = np.unique(layout.design.cell_times)
    span = " to ".join(time_text(time, experiment.time_unit) for time in times[[0, -1]].tolist())
    if experiment.stages:
        span = f"equally spaced stages from {experiment.stages[0]} to {experiment.stages[-1]}"
    conditions = f" in {len(layout.conditions)} conditions ({listed(layout.conditions)})"
    yield (
        f"The {_VALUES[experiment.value_kind]} of {counted(len(experiment.genes), 'gene')} in "
        f"{len(layout.columns)} samples, at {len(times)} time points ({span})"
        f"{conditions * (len(layout.conditions) > 1)}, were analysed with Tempomix {__version__} "
        f"(Python {platform.python_version()}, NumPy {np.__version__}, SciPy {scipy.__version__}, "
        f"Numba {numba.__version__})."
    )
    if left_out := sorted(set(range(len(experiment.samples))) - set(layout.columns)):
        yield f"Samples left out: {listed(experiment.samples[s].name for s in left_out)}."
    if experiment.forced_counts:
        yield "The values did not look like raw counts, but were rounded and modelled as counts."
    if n_missing := np.isnan(experiment.values).sum(axis=0)[layout.columns].sum():
        yield f"Missing values ({n_missing:,}) were left out of the likelihood."
    if experiment.filled is not None:
        # Only the imputation's own note knows which method auto chose.
        yield from (note for note in experiment.notes if "(method " in note)
        yield "Filled values were then treated as observed."


def _normalization(result: Result) -> Iterator[str]:
    settings, prepared = result.settings, result.prepared
    samples = [result.experiment.samples[column] for column in prepared.layout.columns]
    ratios = (
        "by the median of ratios (Anders and Huber 2010; over the least variable half, quarter "
        "or eighth of the genes, if one of those was flat)"
    )
    if np.all(prepared.size_factors == 1):
        yield "No correction for sequencing depth was applied."
    elif settings.control_genes:
        n_controls = len(result.experiment.rows_of(settings.control_genes)[0])
        yield f"Size factors were estimated {ratios} from {counted(n_controls, 'control gene')}."
    elif all(sample.size_factor for sample in samples):
        yield "Size factors were given in the sample sheet."
    elif all(sample.library_size for sample in samples):
        yield "Size factors were proportional to the library sizes in the sample sheet."
    else:
        yield f"Size factors were estimated {ratios} before any gene was set aside."


def _filter(result: Result) -> Iterator[str]:
    prepared, settings = result.prepared, result.settings
    wording = dict(_REASONS)
    if result.experiment.value_kind != "counts":
        wording[Status.LOW_COUNT] = "were weakly expressed (setting min_count = {min_count:g})"
    if not np.isfinite(prepared.q_values).any():
        wording[Status.NO_CHANGE] = "were constant"
    else:
        test = (
            "a quasi-likelihood F test (Lund et al. 2012) with"
            if result.experiment.value_kind == "counts"
            else "an F test with"
        )
        across = "time points" + " and conditions" * (len(prepared.layout.conditions) > 1)
        yield (
            f"Genes were tested for change across {across} by {test} variances shrunk by empirical "
            "Bayes (Smyth 2004), with control of the false discovery rate (Benjamini and Hochberg "
            "1995)."
        )
    for note in prepared.notes[: len(prepared.notes) - len(result.edits)]:
        yield note.removesuffix(ADVICE_ON_WEAK_RESPONSES).rstrip()
    set_aside = np.bincount(np.delete(prepared.status, prepared.rows), minlength=len(Status))
    reasons = [
        f"{set_aside[status]:,} {reason.format(**dict(settings))}"
        for status, reason in wording.items()
        if set_aside[status]
    ]
    if reasons:
        yield f"Of the genes, {'; '.join(reasons)}; these were set aside."


def _model(result: Result, fit: Fit) -> Iterator[str]:
    settings, prepared = result.settings, result.prepared
    model = _MODELS.get(str(settings.model), f"the {settings.model} mixture model").format(
        distribution=settings.distribution.replace("poisson", "Poisson"),
        covariance=fit.score.covariance,
        noise=" and a uniform noise component" * settings.noise,
    )
    yield f"In all, {len(prepared.rows):,} genes were clustered with {model}."
    if (prepared.status[prepared.rows] != Status.CLUSTERED).any():
        yield "Genes with little evidence of change were placed in clusters but did not shape them."
    per_condition = " in each condition" * (len(prepared.layout.conditions) > 1)
    yield f"A cluster's curve{per_condition} was {_curve(fit)}."
    start = _STARTS.get(settings.start, f"the start {settings.start} (Chu 2014)")
    yield (
        f"The likelihood was maximised by {_ALGORITHMS[settings.algorithm]}, from {start} "
        f"(random seed {settings.seed})."
    )


def _curve(fit: Fit) -> str:
    names = fit.parameters["parameter"]
    if powers := [int(match[1]) for name in names if (match := _COEFFICIENT.search(name))]:
        return f"a polynomial of degree {max(powers)} in time"
    if fit.trajectories["sampled"].all():
        return "free at each time point"
    return "a natural cubic spline in time"


def _clustering(result: Result, fit: Fit) -> Iterator[str]:
    if result.recommendation.no_change:
        yield "No more genes changed than chance would explain, so no clusters were sought."
        return
    yield from _model(result, fit)
    if result.edits:
        yield f"The fit with {counted(result.edits[0].n_clusters, 'cluster')} was taken."
        yield from result.prepared.notes[-len(result.edits) :]
        yield (
            "Curves were re-estimated with the other posteriors held fixed, and their errors take "
            "the clusters as given."
        )
    elif len(result.fits) == 1:
        yield f"The number of clusters was set to {fit.n_clusters}."
    else:
        yield from _choice(result, fit)
    yield (
        "Each gene was assigned to its cluster of highest posterior probability. Bands are "
        "pointwise 95% confidence intervals of a cluster's curve."
    )
    if fit.score.flaws:
        yield f"This fit is not sound: {'; '.join(fit.score.flaws)}."


def _choice(result: Result, fit: Fit) -> Iterator[str]:
    fewest, most = result.fits[0].n_clusters, result.fits[-1].n_clusters
    structures = dict.fromkeys(other.score.covariance for other in result.fits)
    numbers = f"{fewest} to {most}" if fewest < most else str(most)
    yield (
        f"Fits with {numbers} clusters"
        + f" and covariance structures {listed(structures)}" * (len(structures) > 1)
        + " were compared by the Bayesian information criterion (BIC; Schwarz 1978)."
    )
    best, own = result.fits[result.recommendation.best_bic], _named(fit)
    if fit is best:
        yield f"The fit with {own} had the best BIC and is reported."
    elif fit is result.recommended:
        measure = "concordance" if result.settings.model == "fold-change" else "correlation"
        rule = f" in which no two curves had a {measure} above {result.settings.max_correlation:g}"
        needed_rule = not fit.score.near_copies and any(f.score.near_copies for f in result.fits)
        yield (
            f"The fit with {own} is reported, having the best BIC among the sound fits"
            f"{rule * needed_rule}; BIC alone preferred {_named(best)}."
        )
    else:
        yield f"The fit with {own} was chosen by the user; BIC preferred {_named(best)}."


def _named(fit: Fit) -> str:
    covariance = fit.score.covariance
    return counted(fit.n_clusters, "cluster") + f" ({covariance})" * bool(covariance)


def _studies(findings: Findings) -> Iterator[str]:
    if stability := findings.stability:
        yield (
            "A cluster's stability is its mean Jaccard similarity to the most similar cluster "
            f"(Hennig 2007) in {counted(stability.n_resamples, 'refit')}, each to a random half of "
            "the genes after every measurement had been redrawn with its gene's own noise."
        )
    if enrichment := findings.enrichment:
        summary = enrichment.summary
        yield f"{summary.method}, at {summary.options.fdr:g} (Benjamini and Hochberg 1995)."
