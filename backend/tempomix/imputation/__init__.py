"""Filling missing cells, before clustering or to hand a complete matrix to another tool."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from tempomix.experiment.experiment import Experiment
from tempomix.experiment.reading.build import require_answers
from tempomix.experiment.settings.analysis import ImputeMethod, Settings
from tempomix.imputation.comparison import MethodComparison, compare
from tempomix.imputation.gaps import Missingness, named
from tempomix.imputation.methods import (
    DEPTH_METHODS,
    DESCRIPTIONS,
    OWN_GENE_METHODS,
    Excerpt,
    estimate,
)
from tempomix.notes import Note
from tempomix.progress import Listener, Progress
from tempomix.stats.arrays import BoolArray
from tempomix.stats.imputation.simple import from_other_samples
from tempomix.stats.numerics.profiles import observed_mean
from tempomix.wording import counted

_SHARE_OF_SEARCH = 0.6
_STAND_INS = "Those cells hold {}, which completes the matrix but is no evidence."


@dataclass(frozen=True)
class Completion:
    experiment: Experiment
    """With its values filled in, `filled` set, and the notes below after its own."""
    notes: tuple[str, ...]
    method: ImputeMethod | None = None
    """The method that was used. None if no cell needed one."""
    comparison: MethodComparison | None = None
    """How `auto` chose it."""


def impute_experiment(
    experiment: Experiment, settings: Settings, listener: Listener | None = None
) -> Experiment:
    """For clustering, which has no use for a gene or sample of pure guesses: those stay empty."""
    gaps = Missingness(experiment)
    done = _fill_cells(gaps, settings, listener or (lambda _: None))
    notes = [f"{empty} Nothing was filled in or clustered there." for empty in gaps.summary().empty]
    filled = done.experiment
    if done.method and filled.value_kind == "counts":
        filled = replace(filled, values=np.rint(filled.values))
    return _finished(gaps, done, filled, notes).experiment


def complete(
    experiment: Experiment, settings: Settings, listener: Listener | None = None
) -> Completion:
    """For other tools, which need every cell: empty samples and genes are filled too."""
    require_answers_for(experiment, settings.impute or "auto")
    gaps = Missingness(experiment)
    done = _fill_cells(gaps, settings, listener or (lambda _: None))
    method = done.method or settings.impute or "auto"
    conditions = {sample.condition for sample in gaps.samples(gaps.used)}
    wanted = gaps.empty_samples & [
        sample.time is not None
        and sample.name not in (settings.leave_out or ())
        and (sample.condition in conditions or not settings.conditions)
        for sample in experiment.samples
    ]
    filled, notes = done.experiment, []
    if wanted.any():
        filled, how = _fill_samples(gaps, filled, wanted, method, settings)
        notes.append(f"{gaps.about_samples(wanted)} {_STAND_INS.format(how)}")
    if gaps.empty_genes.any():
        filled, how = _fill_genes(gaps, filled, gaps.used | wanted, method)
        notes.append(f"{gaps.about_genes()} {_STAND_INS.format(how)}")
    if (left := gaps.missing.any(axis=0) & ~gaps.used & ~wanted).any():
        names = named([sample.name for sample in gaps.samples(left)], "sample")
        notes.append(f"Cells are still missing in {names}, left out or without a time.")
    return _finished(gaps, done, filled, notes)


def compare_methods(
    experiment: Experiment, settings: Settings, listener: Listener
) -> MethodComparison:
    require_answers_for(experiment, "auto")
    excerpt = _excerpt(Missingness(experiment), settings, by_depth=True)
    return compare(excerpt.matrix, settings, listener)


def require_answers_for(experiment: Experiment, method: ImputeMethod) -> None:
    """Refuses open questions, except on normalisation if the method uses no size factors."""
    open_questions = tuple(
        question
        for question in experiment.questions
        if question.topic != "normalization" or method in DEPTH_METHODS
    )
    require_answers(replace(experiment, questions=open_questions))


def _excerpt(gaps: Missingness, settings: Settings, by_depth: bool) -> Excerpt:
    return Excerpt.of(_including(gaps.experiment, gaps.used), settings, by_depth)


def _including(experiment: Experiment, included: BoolArray) -> Experiment:
    samples = tuple(
        sample.model_copy(update={"included": bool(is_included)})
        for sample, is_included in zip(experiment.samples, included, strict=True)
    )
    return replace(experiment, samples=samples)


def _fill_cells(gaps: Missingness, settings: Settings, report: Listener) -> Completion:
    """The gaps in genes and samples that have something observed."""
    method, comparison, notes = settings.impute or "auto", None, []
    missing = gaps.missing[np.ix_(~gaps.empty_genes, gaps.used)]
    if not missing.any():
        return Completion(gaps.experiment, ())

    excerpt = _excerpt(gaps, settings, by_depth=method in DEPTH_METHODS)
    if method == "auto":
        comparison = compare(
            excerpt.matrix,
            settings,
            lambda now: report(replace(now, fraction=now.fraction * _SHARE_OF_SEARCH)),
        )
        method = comparison.best.method
        notes.append(
            f"Of {len(comparison.scores)} methods, {method} best predicted "
            f"{comparison.n_hidden:,} observed cells that were hidden from them."
        )
    progress = Progress(_SHARE_OF_SEARCH if comparison else 0, f"Filling cells by {method}")
    report(progress)
    estimates = estimate(method, excerpt.matrix, settings, partial(report, progress))

    n_missing = np.count_nonzero(missing)
    details = {"knn": f", {settings.neighbors} neighbours", "svd": f", rank {settings.rank}"}
    summary = Note.of(
        "imputed",
        cells=counted(n_missing, "missing cell"),
        percent=100 * missing.mean(),
        were="was" if n_missing == 1 else "were",
        filler=DESCRIPTIONS[method],
        method=method + details.get(method, ""),
    )
    filled = excerpt.completing(gaps.experiment, estimates)
    filled = replace(filled, methods=(*filled.methods, summary))
    return Completion(filled, (summary.text, *notes), method, comparison)


def _fill_samples(
    gaps: Missingness,
    filled: Experiment,
    wanted: BoolArray,
    method: ImputeMethod,
    settings: Settings,
) -> tuple[Experiment, str]:
    source = gaps.experiment if method in OWN_GENE_METHODS else filled
    excerpt = Excerpt.of(_including(source, gaps.used | wanted), settings, by_depth=False)
    if method in OWN_GENE_METHODS:
        estimates = estimate(method, excerpt.matrix, settings, lambda: None)
        how = DESCRIPTIONS[method]
    else:
        measured = _excerpt(gaps, settings, by_depth=method in DEPTH_METHODS)
        factors = np.full(len(wanted), np.exp(np.log(measured.matrix.size_factors).mean()))
        factors[measured.columns] = measured.matrix.size_factors
        at_depth = replace(excerpt.matrix, size_factors=factors[excerpt.columns])
        estimates = from_other_samples(at_depth)
        how = "the mean of the replicates or, without any, a line between the nearest time points"
    return excerpt.completing(filled, estimates), how


def _fill_genes(
    gaps: Missingness, filled: Experiment, columns: BoolArray, method: ImputeMethod
) -> tuple[Experiment, str]:
    values = filled.values.copy()
    measured = np.where(gaps.empty_samples, values, gaps.experiment.values)
    # Sorted first, so that not even the rounding of the sum depends on the order of the rows.
    means = observed_mean(np.sort(measured, axis=0), axis=0) * (method != "zero")
    np.copyto(values, means, where=gaps.missing & np.outer(gaps.empty_genes, columns))
    return replace(filled, values=values), DESCRIPTIONS["zero" if method == "zero" else "col"]


def _finished(
    gaps: Missingness, cells: Completion, filled: Experiment, notes: list[str]
) -> Completion:
    all_notes = (*cells.notes, *notes) or ("No cell is missing, so nothing was filled.",)
    mask = gaps.missing & ~np.isnan(filled.values)
    experiment = replace(
        filled, filled=mask if mask.any() else None, notes=(*filled.notes, *all_notes)
    )
    return replace(cells, experiment=experiment, notes=all_notes)
