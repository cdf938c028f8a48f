"""What an analysis found. Plain data, from which every table and figure is made."""

from dataclasses import dataclass
from functools import cached_property
from string import ascii_lowercase
from typing import Annotated, NamedTuple

import numpy as np
import pandas as pd
from pydantic import BaseModel, PlainSerializer

from tempomix.errors import InputError
from tempomix.experiment.experiment import Experiment
from tempomix.experiment.settings.analysis import Covariance, Settings
from tempomix.models.candidate import Candidate
from tempomix.models.model import Model
from tempomix.models.registry import model_named
from tempomix.notes import Note
from tempomix.preparation.prepared import Prepared
from tempomix.stats.arrays import BoolArray, FloatArray, IntArray
from tempomix.stats.mixture.driver import Step
from tempomix.stats.mixture.family import Mixture
from tempomix.stats.mixture.starts import Trial
from tempomix.stats.stability import Recovery


class Score(BaseModel):
    """A fit's row of the BIC table. Higher is better for all three criteria."""

    id: str
    """Tells the fit from the others of its analysis. Nothing may be read into it."""
    n_clusters: int
    covariance: Covariance | None = None
    log_likelihood: float
    bic_log_likelihood: float | None = None
    """What the criteria are computed from, if that differs: see `Candidate.likelihood_and_size`."""
    n_parameters: int
    bic: float
    aic: float
    icl: float
    iterations: int
    converged: bool
    identifiable: bool
    flaws: list[Annotated[Note, PlainSerializer(str, str, when_used="json")]]
    """Why the fit is not sound, each a clause such as "it did not converge"."""
    near_copies: list[tuple[int, int]]
    """Pairs of clusters, numbered from 1, whose curves hardly differ."""
    stability: float | None = None
    """The clusters' predicted overlap with a repeat of the experiment, weighted by their size."""


class Subclusters(NamedTuple):
    """A finer partition, nested in a fit's clusters: in their order, and then by timing."""

    labels: IntArray
    """(n_clustered,) each gene's sub-cluster, from 1; 0 if it has no cluster."""
    parents: IntArray
    """(n_subclusters,) the cluster of each, from 1."""
    stability: FloatArray
    is_slice: BoolArray
    """Whether it is one of the slices of a continuum, between which there is no gap."""
    method: Note

    @property
    def names(self) -> list[str]:
        """Such as 3a and 3b."""
        letters = np.arange(len(self.parents)) - np.searchsorted(self.parents, self.parents)
        return [f"{n}{ascii_lowercase[i]}" for n, i in zip(self.parents, letters, strict=True)]


@dataclass(frozen=True, eq=False)
class Fit:
    """One number of clusters. Clusters are in order of their peak; index 0 is cluster 1."""

    score: Score
    cluster_ids: tuple[str, ...]
    """A cluster keeps its id through merges and splits, which change its number."""
    mixture: Mixture
    posteriors: FloatArray
    """(n_clustered, n_clusters). Rows sum to 1, less any noise component's share."""
    curves: FloatArray
    """(n_clusters, n_groups) on the scale of `Result.scaled`."""
    trajectory_records: np.ndarray
    parameter_records: np.ndarray
    """Both become tables when asked for, as most fits of a sweep are never opened."""
    trace: tuple[Step, ...]
    starts: tuple[Trial, ...]
    """The first guesses, of which the likeliest was taken."""
    methods: tuple[Note, ...]
    """How it was made, for a methods paragraph."""
    stability: Recovery | None = None
    """How each cluster and clustered gene comes back in simulated repeats, unless that was
    skipped."""
    subclusters: Subclusters | None = None
    """Only a recommended fit brings them. `subclusters_of` has those of any fit."""

    @property
    def n_clusters(self) -> int:
        return self.score.n_clusters

    @property
    def proportions(self) -> FloatArray:
        return self.mixture.proportions[: self.n_clusters]

    @cached_property
    def trajectories(self) -> pd.DataFrame:
        """cluster, condition, time, fitted, lower, upper and sampled, which is false on the points
        between the time points that make a smooth curve. The band is NaN if it cannot be had."""
        return pd.DataFrame(self.trajectory_records)

    @cached_property
    def parameters(self) -> pd.DataFrame:
        """cluster (0 if shared by all), parameter, estimate, standard_error (NaN if none)."""
        return pd.DataFrame(self.parameter_records)

    @cached_property
    def top_posteriors(self) -> FloatArray:
        return self.posteriors.max(axis=1)

    @cached_property
    def labels(self) -> IntArray:
        """(n_clustered,) each gene's cluster, from 1; 0 where the noise component took it."""
        is_noise = 1 - self.posteriors.sum(axis=1) > self.top_posteriors
        return np.where(is_noise, 0, self.posteriors.argmax(axis=1) + 1)


class Recommendation(BaseModel):
    """Both fits are positions in `Result.fits`."""

    fit: int
    best_bic: int
    reason: str
    no_change: bool = False
    rule: Note | None = None
    """Why the fit is reported, as a methods paragraph says it. Format 1 kept none."""


class Edit(BaseModel):
    """A hand-made change, and the fit that it was made to."""

    n_clusters: int
    covariance: Covariance | None = None
    merge: list[int] = []
    split: int | None = None


@dataclass(frozen=True)
class Result:
    experiment: Experiment
    settings: Settings
    """As given, with `model` filled in."""
    prepared: Prepared
    scaled: FloatArray
    """(n_clustered, n_groups) the clustered genes on the scale of the fitted curves."""
    scale: str
    """What that scale is, such as "scaled shape" or "normalised count"."""
    notes: tuple[Note, ...]
    """The model's, and one for each edit."""
    versions: dict[str, str]
    """Of Tempomix and the libraries that made it."""
    fits: tuple[Fit, ...]
    """By number of clusters, then covariance. While an analysis runs, those done so far."""
    recommendation: Recommendation
    edits: tuple[Edit, ...] = ()

    @property
    def recommended(self) -> Fit:
        return self.fits[self.recommendation.fit]

    @property
    def model(self) -> Model:
        return model_named(self.settings.model)

    @property
    def values(self) -> FloatArray:
        """(n_samples, n_clustered) as the model got them."""
        return self.prepared.values_in(self.experiment.values)

    def candidate_of(self, fit: Fit, values: FloatArray) -> Candidate:
        """What a fit was made with, on these values of the genes that it clustered."""
        settings = self.settings.model_copy(update={"covariance": fit.score.covariance or "auto"})
        return self.model.build(self.prepared, np.ascontiguousarray(values), settings).candidates[0]

    def fit_by_id(self, fit_id: str) -> Fit:
        for fit in self.fits:
            if fit.score.id == fit_id:
                return fit
        raise InputError("This analysis has no such fit.")

    def fit_with(self, n_clusters: int | None = None, covariance: str | None = None) -> Fit:
        """The recommended fit, or that with so many clusters (the best, of several)."""
        recommended = self.recommended
        n_clusters = recommended.n_clusters if n_clusters is None else n_clusters
        matches = [
            fit
            for fit in self.fits
            if fit.n_clusters == n_clusters and covariance in (None, fit.score.covariance)
        ]
        if not matches:
            named = f" and covariance {covariance}" if covariance else ""
            fitted = ", ".join(dict.fromkeys(str(fit.n_clusters) for fit in self.fits))
            raise InputError(
                f"This analysis has no fit with {n_clusters!r} clusters{named}. It has {fitted}."
            )
        return max(matches, key=lambda fit: (fit is recommended, fit.score.bic))
