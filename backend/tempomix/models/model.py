"""All that the rest of the program may ask of a model."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import ClassVar, Literal, NamedTuple

import numpy as np

from tempomix.experiment.experiment import Experiment
from tempomix.experiment.settings.analysis import Settings
from tempomix.models.candidate import Candidate, Fitted
from tempomix.notes import Note
from tempomix.preparation.prepared import Needs, Prepared
from tempomix.stats.arrays import FloatArray, IntArray
from tempomix.stats.imputation.matrix import IncompleteMatrix
from tempomix.stats.imputation.mixtures import Fitter
from tempomix.stats.stability import redraw_counts, replicate_variances

ScaleName = Literal["shape", "fold-change", "counts", "transformed"]
Capability = Literal["mean-variance", "quasi-newton", "transforms"]
"""`moments` is defined; the hybrid algorithms apply; the user may choose a transform."""


class Built(NamedTuple):
    candidates: list[Candidate]
    """More than one if BIC is to choose among them."""
    scaled: FloatArray
    """(n_groups, n_clustered) the genes on the scale of the curves."""
    scale: str
    """What that scale is, such as "scaled shape"."""
    notes: tuple[Note, ...] = ()


class Means(NamedTuple):
    """Mean normalised counts of some clustered genes. The last three are (n_genes, n_groups)."""

    genes: IntArray
    """Positions in `Prepared.rows`."""
    scaled: FloatArray
    counts: FloatArray
    depths: FloatArray
    shares: FloatArray
    """Of a sample's dispersion, that averaging the replicates leaves."""


class Moments(NamedTuple):
    """Each broadcasts to (n_genes, n_groups)."""

    means: FloatArray
    dispersions: FloatArray
    freedom: FloatArray
    """The share of the scatter that is left after fitting each gene's own level."""


class Model(ABC):
    """Values are (n_samples, n_clustered) as uploaded, in the order of a `Prepared`."""

    scale: ClassVar[ScaleName]
    """Of its curves."""
    capabilities: ClassVar[tuple[Capability, ...]]
    similarity: ClassVar[str] = "correlation"
    """The name of what `Candidate.similarities` measures."""

    @abstractmethod
    def needs(self, experiment: Experiment, settings: Settings) -> Needs:
        """Raises `InputError` if the model cannot be used with these."""

    @abstractmethod
    def build(self, prepared: Prepared, values: FloatArray, settings: Settings) -> Built: ...

    @abstractmethod
    def description(self, settings: Settings, covariance: str | None) -> str:
        """What the genes "were clustered with", as a template for `Note.worded`."""

    @abstractmethod
    def predict_missing(
        self, matrix: IncompleteMatrix, settings: Settings, fit: Fitter
    ) -> FloatArray:
        """Each entry's posterior mean, under a mixture that `fit` finds for this matrix."""

    @abstractmethod
    def draw_missing(
        self,
        matrix: IncompleteMatrix,
        prepared: Prepared,
        settings: Settings,
        fit: Fitted,
        rng: np.random.Generator,
        checkpoint: Callable[[], None],
    ) -> FloatArray:
        """A plausible value for each missing entry of the clustered genes."""

    def redraw(
        self, prepared: Prepared, values: FloatArray, fit: Fitted, rng: np.random.Generator
    ) -> FloatArray:
        """The values with new noise about them, of each gene's own size."""
        if prepared.value_kind == "counts":
            drawn = redraw_counts(values.T, dispersions_of(prepared, values), rng).T
            # A gene must keep a read, or it could not be placed in a refit.
            return np.where((drawn > 0).any(axis=0), drawn, values)
        levels = values / prepared.size_factors[:, None]
        is_logged = prepared.value_kind == "continuous"
        logs = levels if is_logged else np.log(np.where(levels > 0, levels, np.nan))
        variances = replicate_variances(logs.T, prepared.layout.design)
        noise = rng.normal(size=values.shape) * np.sqrt(variances)
        return values + noise if is_logged else values * np.exp(noise)

    def moments(self, prepared: Prepared, fit: Fitted, cluster: int, seen: Means) -> Moments:
        """What the model expects of these genes if they are in this cluster, from 0."""
        raise NotImplementedError


def dispersions_of(prepared: Prepared, counts: FloatArray) -> FloatArray:
    """(n_clustered,) from the test of change or, for a gene that had none, from its moments."""
    dispersions = prepared.dispersions[prepared.rows]
    untested = np.isnan(dispersions)
    levels = counts.T[untested] / prepared.size_factors
    means = np.nanmean(levels, axis=1) + 1e-9
    dispersions[untested] = (replicate_variances(levels, prepared.layout.design) - means) / means**2
    return dispersions
