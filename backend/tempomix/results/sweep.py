"""The one way from an experiment to a result, behind all four interfaces."""

from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future, wait
from contextlib import contextmanager
from functools import partial
from threading import Event

import numpy as np

from tempomix.errors import InputError
from tempomix.experiment.example import as_experiment
from tempomix.experiment.experiment import Experiment
from tempomix.experiment.reading.build import require_answers
from tempomix.experiment.settings.analysis import Settings
from tempomix.models.candidate import Candidate
from tempomix.models.registry import model_named, models_for
from tempomix.notes import Note
from tempomix.preparation import prepare
from tempomix.preparation.prepared import Prepared
from tempomix.preparation.selection import GENES_PER_CLUSTER
from tempomix.progress import Listener, Progress
from tempomix.results.fits import describe_fit
from tempomix.results.provenance import running_versions
from tempomix.results.recommendation import most_worth_fitting, recommend
from tempomix.results.repeats import SimulatedRepeats
from tempomix.results.result import Fit, Result
from tempomix.results.starting import Starter
from tempomix.results.subclusters import with_subclusters
from tempomix.stats.arrays import FloatArray
from tempomix.stats.mixture.driver import Stopping, optimize
from tempomix.stats.numerics.threads import abandon, executor, single_threaded_blas
from tempomix.stats.simulation.counts import realistic_experiment
from tempomix.wording import counted

_AUTO_AT_LEAST, _AUTO_AT_MOST = 6, 20
_SHARE_OF_PREPARATION = 0.1
_SECONDS_BETWEEN_REPORTS = 0.2
_FEWEST_VALUES_FOR_THREADS = 15_000  # on fewer, they mostly wait for the interpreter


@single_threaded_blas()
def run_analysis(
    experiment: Experiment, settings: Settings, listener: Listener | None = None
) -> Result:
    """The listener is called on this thread, several times a second."""
    report = listener or (lambda _: None)
    require_answers(experiment)
    settings = with_model(experiment, settings)
    report(Progress(0, "Preparing the genes"))
    if settings.impute and experiment.filled is None:
        experiment = _imputed(experiment, settings, report)
    model = model_named(settings.model)
    prepared = prepare(experiment, settings, model.needs(experiment, settings))
    values = prepared.values_in(experiment.values)
    built = model.build(prepared, values, settings)
    notes = built.notes
    if _assesses(prepared, settings) and not prepared.layout.design.is_replicated:
        notes += (Note.of("stability without replicates"),)
    scaled = np.ascontiguousarray(built.scaled.T, dtype=np.float32)
    scale = built.scale + " of the difference" * (settings.cluster_on == "difference")
    result_of = partial(
        Result, experiment, settings, prepared, scaled, scale, notes, running_versions()
    )
    numbers = _cluster_numbers(prepared, settings)
    fits: tuple[Fit, ...] = ()
    fraction = _SHARE_OF_PREPARATION
    last = numbers[-1] if settings.cluster_range else min(_AUTO_AT_LEAST, numbers[-1])
    with _fitting(built.candidates, prepared, values, settings) as (begin, repeats):
        for n_clusters in numbers:
            # Only what is sure to be wanted, as a fit of many genes can use every core itself.
            pending, *_ = [begin(n) for n in range(n_clusters, last + 1)]
            message = f"Fitting {counted(n_clusters, 'cluster')}"
            report(Progress(fraction, message))
            while wait(pending, _SECONDS_BETWEEN_REPORTS).not_done:
                report(Progress(fraction, message))
            fits += tuple(task.result() for task in pending)
            scores = [fit.score for fit in fits]
            result = result_of(fits, recommend(scores, settings, prepared))
            if not settings.cluster_range:
                wanted = max(_AUTO_AT_LEAST, most_worth_fitting(scores, settings))
                last = max(n_clusters, min(wanted, numbers[-1]))
            done = sum(range(numbers[0], n_clusters + 1)) / sum(range(numbers[0], last + 1))
            fraction = max(fraction, done)
            report(Progress(fraction, message, result))
            if n_clusters == last:
                break
        if repeats:
            report(Progress(fraction, "Finding sub-clusters"))
            result = with_subclusters(result, repeats)
    return result


def with_model(experiment: Experiment, settings: Settings) -> Settings:
    default = models_for(experiment.value_kind)[0]
    return settings.model_copy(update={"model": settings.model or default})


def warm_up() -> None:
    """Compile the default model's kernels, or load them from their cache, by a tiny analysis."""
    experiment = as_experiment(realistic_experiment(100, 2, times=(0, 1, 2), n_replicates=2))
    run_analysis(experiment, Settings(clusters="2"))


def _imputed(experiment: Experiment, settings: Settings, report: Listener) -> Experiment:
    from tempomix.imputation import impute_experiment

    def scaled(progress: Progress) -> None:
        report(Progress(progress.fraction * _SHARE_OF_PREPARATION, progress.message))

    return impute_experiment(experiment, settings, scaled)


@contextmanager
def _fitting(
    candidates: list[Candidate], prepared: Prepared, values: FloatArray, settings: Settings
) -> Iterator[tuple[Callable[[int], list[Future[Fit]]], SimulatedRepeats | None]]:
    """Begins each candidate's fit of so many clusters, once. Any left at the end are stopped."""
    stopped = Event()

    def checkpoint() -> None:
        if stopped.is_set():
            raise CancelledError

    stopping = Stopping(settings.tolerance, settings.max_iterations, checkpoint)
    starters = [Starter(candidate, settings, stopping) for candidate in candidates]
    threads = executor(
        len(prepared.rows) * prepared.layout.design.n_groups > _FEWEST_VALUES_FOR_THREADS
    )
    begun: dict[int, list[Future[Fit]]] = {}
    assesses = _assesses(prepared, settings)
    repeats = SimulatedRepeats(prepared, values, settings, checkpoint) if assesses else None

    def finished(starter: Starter, n_clusters: int) -> Fit:
        fit = _fit(starter, n_clusters, prepared)
        return repeats.assessed(starter.candidate, fit) if repeats else fit

    def begin(n_clusters: int) -> list[Future[Fit]]:
        if n_clusters not in begun:
            begun[n_clusters] = [threads.submit(finished, s, n_clusters) for s in starters]
        return begun[n_clusters]

    try:
        yield begin, repeats
    finally:
        stopped.set()
        abandon(task for tasks in begun.values() for task in tasks)


def _assesses(prepared: Prepared, settings: Settings) -> bool:
    """Where nothing changes there are no clusters whose stability could be told."""
    return settings.min_stability > 0 and not prepared.no_change


def _fit(starter: Starter, n_clusters: int, prepared: Prepared) -> Fit:
    candidate, settings = starter.candidate, starter.settings
    mixture, attempts = starter.start(n_clusters)
    run = optimize(candidate.family, mixture, settings.algorithm, starter.stopping)
    fit = describe_fit(candidate, prepared, settings, run, attempts)
    if settings.algorithm == "auto" and run.converged and not fit.score.identifiable:
        run.leave_saddle()
        return describe_fit(candidate, prepared, settings, run, attempts)
    return fit


def _cluster_numbers(prepared: Prepared, settings: Settings) -> range:
    n_genes, asked = len(prepared.shaping), settings.cluster_range
    if prepared.no_change:
        return range(1, 2)
    if not asked:
        return range(1, max(1, min(_AUTO_AT_MOST, n_genes // GENES_PER_CLUSTER)) + 1)
    if asked[-1] > n_genes:
        raise InputError(
            f"Only {n_genes} genes are left to cluster, too few for {asked[-1]} clusters. "
            "Ask for fewer, or loosen the filter."
        )
    return asked
