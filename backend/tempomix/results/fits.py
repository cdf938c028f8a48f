"""From a mixture at its maximum to a `Fit`: numbered clusters, errors, bands and criteria."""

from collections.abc import Sequence

import numpy as np

from tempomix.experiment.layout import Layout
from tempomix.experiment.settings.analysis import Settings
from tempomix.models.candidate import Candidate, standard_errors
from tempomix.notes import Note
from tempomix.preparation.prepared import Prepared
from tempomix.results.peaks import peak_order
from tempomix.results.provenance import band_method, fitting_methods
from tempomix.results.result import Fit, Score
from tempomix.stats.arrays import FloatArray
from tempomix.stats.mixture.driver import Optimizer
from tempomix.stats.mixture.family import Mixture, State, expect
from tempomix.stats.mixture.information import Uncertainty, uncertainty
from tempomix.stats.mixture.starts import Trial

_FEWEST_GENES_IN_A_CLUSTER = 2


def describe_fit(
    candidate: Candidate,
    prepared: Prepared,
    settings: Settings,
    run: Optimizer,
    attempts: Sequence[Trial],
    known: FloatArray | None = None,
) -> Fit:
    """With `known` memberships, as after a merge by hand, the errors take the clusters as given."""
    layout = prepared.layout
    order = peak_order(candidate.curves(run.state.mixture), layout)
    state = expect(candidate.family, run.state.mixture.reordered(order))
    given = state.posteriors if known is None else known[[*order, *range(len(order), len(known))]]
    as_given = state._replace(posteriors=given)
    errors = uncertainty(candidate.family, as_given)
    curves = candidate.curves(state.mixture)
    posteriors = (
        expect(candidate.all_genes, state.mixture) if candidate.all_genes else state
    ).posteriors
    near_copies = _near_copies(candidate, curves, settings.max_correlation)
    score = _score(candidate, state, run, errors, near_copies)
    return Fit(
        score=score,
        cluster_ids=new_cluster_ids(score.id, score.n_clusters),
        mixture=state.mixture,
        posteriors=np.ascontiguousarray(posteriors[: len(curves)].T, dtype=np.float32),
        curves=curves,
        trajectory_records=_trajectories(candidate, layout, as_given, errors),
        parameter_records=_parameters(candidate, layout, state.mixture, errors),
        trace=tuple(run.trace),
        starts=tuple(attempts),
        methods=fitting_methods(prepared, settings, candidate.covariance, band_method(candidate)),
    )


def new_fit_id(n_clusters: int, covariance: str | None) -> str:
    """It begins with a letter, so that an address can hold it in place of a number of clusters."""
    return f"k{n_clusters}{(covariance or '').lower()}"


def new_cluster_ids(fit_id: str, n_clusters: int) -> tuple[str, ...]:
    return tuple(f"{fit_id}c{number}" for number in range(1, n_clusters + 1))


def _score(
    candidate: Candidate,
    state: State,
    run: Optimizer,
    errors: Uncertainty,
    near_copies: list[tuple[int, int]],
) -> Score:
    n_clusters, n_genes = len(state.mixture.components), candidate.family.n_genes
    log_likelihood, n_parameters = candidate.likelihood_and_size(state)
    bic = log_likelihood - n_parameters * np.log(n_genes) / 2
    sizes = np.bincount(state.posteriors.argmax(axis=0), minlength=n_clusters)[:n_clusters]

    flaws = [
        Note.of("single gene" if sizes[cluster] else "empty cluster", cluster=cluster + 1)
        for cluster in np.flatnonzero(sizes < min(_FEWEST_GENES_IN_A_CLUSTER, n_genes))
    ]
    if not run.converged:
        flaws.append(Note.of("not converged", iterations=run.iterations))
    if not errors.identifiable:
        flaws.append(Note.of("not identifiable"))
    return Score(
        id=new_fit_id(n_clusters, candidate.covariance),
        n_clusters=n_clusters,
        covariance=candidate.covariance,
        log_likelihood=state.log_likelihood,
        bic_log_likelihood=None if log_likelihood == state.log_likelihood else log_likelihood,
        n_parameters=n_parameters,
        bic=bic,
        aic=log_likelihood - n_parameters,
        icl=bic + np.log(state.posteriors.max(axis=0)).sum(),
        iterations=run.iterations,
        converged=run.converged,
        identifiable=errors.identifiable,
        flaws=flaws + candidate.flaws(state),
        near_copies=near_copies,
    )


def _near_copies(
    candidate: Candidate, curves: FloatArray, max_correlation: float
) -> list[tuple[int, int]]:
    similarities = candidate.similarities(curves)
    if similarities is None:
        return []
    return [(a + 1, b + 1) for a, b in np.argwhere(np.triu(similarities, 1) > max_correlation)]


def _trajectories(
    candidate: Candidate, layout: Layout, state: State, errors: Uncertainty
) -> np.ndarray:
    basis, bands = candidate.basis, candidate.bands(state, errors)
    clusters, points = np.indices(bands.fitted.shape).reshape(2, -1)
    return _records(
        cluster=clusters + 1,
        condition=np.array(layout.conditions)[basis.conditions[points]],
        time=basis.times[points],
        **{name: values.ravel() for name, values in bands._asdict().items()},
        sampled=basis.sampled[points],
    )


def _parameters(
    candidate: Candidate, layout: Layout, mixture: Mixture, errors: Uncertainty
) -> np.ndarray:
    basis, size, n_clusters = (
        candidate.basis,
        candidate.basis.n_coefficients,
        len(mixture.components),
    )
    logged = slice(size, size + len(candidate.logged_names))
    plain_errors = np.sqrt(np.diagonal(errors.clusters, axis1=1, axis2=2))
    plain_errors[plain_errors == 0] = np.nan  # it ended at its bound, and was taken as fixed
    further = np.exp(mixture.components[:, logged])
    estimates = [
        mixture.proportions[:n_clusters],
        candidate.coefficients(mixture) @ basis.reported.T,
        further,
    ]
    own_errors = [
        np.sqrt(np.abs(np.diag(errors.proportions)))[:n_clusters],
        standard_errors(basis.reported, errors.clusters[:, :size, :size]),
        further * plain_errors[:, logged],
    ]
    several = len(layout.conditions) > 1
    names = [f"{layout.conditions[c]}: {name}" if several else name for c, name in basis.names]
    names = ["proportion", *names, *candidate.logged_names]

    own = zip(np.column_stack(estimates), np.column_stack(own_errors), strict=True)
    rows = [
        (cluster, *row)
        for cluster, (values, spreads) in enumerate(own, 1)
        for row in zip(names, values, spreads, strict=True)
    ]
    shared_errors = plain_errors[0, candidate.family.n_uncertain[0] :]
    rows += [
        (0, *row)
        for row in zip(candidate.shared_names, mixture.shared, shared_errors, strict=False)
    ]
    rows += [(*row, np.nan) for row in candidate.further_estimates(mixture)]
    owners, labels, values, spreads = map(np.array, zip(*rows, strict=True))
    return _records(cluster=owners, parameter=labels, estimate=values, standard_error=spreads)


def _records(**columns: np.ndarray) -> np.ndarray:
    records = np.empty(len(columns["cluster"]), [(name, c.dtype) for name, c in columns.items()])
    for name, column in columns.items():
        records[name] = column
    return records
