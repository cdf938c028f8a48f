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
from tempomix.stats.mixture.family import Family
from tempomix.stats.repeats import Measured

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
    chosen_by_bic: ClassVar[bool] = False
    """Whether the number of clusters is left to BIC, whatever their stability."""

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

    @abstractmethod
    def for_repeat(self, prepared: Prepared, candidate: Candidate, repeat: Measured) -> Family:
        """A family like the candidate's, and quick to fit, of all clustered genes in a simulated
        repeat. That holds natural logs, unless the values are continuous."""

    def moments(self, prepared: Prepared, fit: Fitted, cluster: int, seen: Means) -> Moments:
        """What the model expects of these genes if they are in this cluster, from 0."""
        raise NotImplementedError
