"""A family tied to an analysis's genes, and how its parameters become curves and criteria."""

from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

import numpy as np

from tempomix.experiment.settings.analysis import Covariance
from tempomix.models.replicates import ScaledSamples
from tempomix.notes import Note
from tempomix.stats.arrays import FloatArray, IntArray
from tempomix.stats.curves import Basis
from tempomix.stats.mixture.family import Family, Mixture, State
from tempomix.stats.mixture.information import Uncertainty
from tempomix.stats.mixture.refit import likeliest_labels
from tempomix.stats.mixture.starts import Search


class Fitted(Protocol):
    """What a model may look at in a finished fit."""

    @property
    def mixture(self) -> Mixture: ...
    @property
    def posteriors(self) -> FloatArray: ...
    @property
    def labels(self) -> IntArray: ...
    @property
    def curves(self) -> FloatArray: ...


class Curves(NamedTuple):
    """Each (n_clusters, n_points)."""

    fitted: FloatArray
    lower: FloatArray
    upper: FloatArray


@dataclass(frozen=True, kw_only=True)
class Candidate:
    """A cluster's first parameters are the coefficients of its curve in `basis`."""

    family: Family
    """Holds the genes that shape the clusters."""
    basis: Basis
    replicates: ScaledSamples | None
    """Whose variation the bands hold. None if they are to treat the genes as independent."""
    all_genes: Family | None = None
    """Holds the genes of `Prepared.rows`, if those are more."""
    logged_names: tuple[str, ...] = ()
    """Of a cluster's further parameters, which the family holds as logs."""
    shared_names: tuple[str, ...] = ()
    covariance: Covariance | None = None
    search: Search = field(default_factory=Search)

    @property
    def every_gene(self) -> Family:
        return self.all_genes or self.family

    def resumed(self, fit: Fitted) -> Mixture:
        """A start from a fit to other values of the same genes."""
        return fit.mixture

    def labels(self, mixture: Mixture) -> IntArray:
        """(n_clustered,) each gene's likeliest cluster from 1, or 0 for a noise component."""
        return likeliest_labels(self.every_gene, mixture)

    def on_scale(self, values: FloatArray) -> FloatArray:
        """From the scale of the basis to that of `Result.scaled`."""
        return values

    def curves(self, mixture: Mixture) -> FloatArray:
        return self.on_scale(self.coefficients(mixture) @ self.basis.at_groups.T)

    def coefficients(self, mixture: Mixture) -> FloatArray:
        return mixture.components[:, : self.basis.n_coefficients]

    def bands(self, state: State, errors: Uncertainty) -> Curves:
        """Pointwise 95% confidence bands at the basis's points, given the state's posteriors."""
        size, points = self.basis.n_coefficients, self.basis.at_points
        fitted = self.coefficients(state.mixture) @ points.T
        sampling = standard_errors(points, errors.clusters[:, :size, :size])
        half = 1.959964 * np.hypot(sampling, self.likely_biases(state)[:, None])
        curves = Curves(*map(self.on_scale, (fitted, fitted - half, fitted + half)))
        replication = self.replicates and self.replicates.of_shaping_genes
        if not replication:
            return curves

        to_points = points @ np.linalg.pinv(self.basis.at_groups)
        shared = replication.margins(state.posteriors[: len(fitted)], to_points)
        half = np.hypot(curves.upper - curves.fitted, shared)
        # The band reaches to where the curve would lie without the noise that it gathered.
        gathered = replication.gathered_noise(self.curves(state.mixture)) @ to_points.T
        return curves._replace(
            lower=curves.fitted - half - np.maximum(gathered, 0),
            upper=curves.fitted + half - np.minimum(gathered, 0),
        )

    def likely_biases(self, state: State) -> FloatArray:
        """(n_clusters,) the size of any error in the curves that more genes would not remove."""
        return np.zeros(len(state.mixture.components))

    def similarities(self, curves: FloatArray) -> FloatArray | None:
        """How alike each pair of curves is, up to 1; None if BIC alone is to decide."""
        return None

    def further_estimates(self, mixture: Mixture) -> list[tuple[int, str, float]]:
        """The cluster (0 for all), name and value of any that have no standard error."""
        return []

    def flaws(self, state: State) -> list[Note]:
        """Any that are particular to the model, each a clause."""
        return []

    def likelihood_and_size(self, state: State) -> tuple[float, int]:
        """The log-likelihood and number of free parameters on which fits are compared."""
        return state.log_likelihood, sum(part.size for part in state.mixture) - 1


def standard_errors(weights: FloatArray, covariances: FloatArray) -> FloatArray:
    """(n_clusters, n) for n linear functions, given as rows, of each cluster's parameters."""
    return np.sqrt(np.maximum(((weights @ covariances) * weights).sum(axis=-1), 0))
