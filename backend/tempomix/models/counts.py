"""What the models of counts share."""

from abc import abstractmethod
from collections.abc import Callable
from typing import ClassVar

import numpy as np

from tempomix.errors import InputError
from tempomix.experiment.experiment import Experiment
from tempomix.experiment.layout import lay_out
from tempomix.experiment.settings.analysis import Settings
from tempomix.models.candidate import Fitted
from tempomix.models.model import Model
from tempomix.models.registry import models_for
from tempomix.preparation.prepared import Needs, Prepared
from tempomix.stats.arrays import FloatArray
from tempomix.stats.curves import LONG_SERIES, Basis, CurveKind, curve_basis, spline_pieces
from tempomix.stats.design import Design
from tempomix.stats.imputation.counts import CountDistribution, posterior_draw, posterior_mean
from tempomix.stats.imputation.matrix import IncompleteMatrix
from tempomix.stats.imputation.mixtures import Fitter
from tempomix.stats.imputation.simple import where_detected
from tempomix.stats.mixture.family import expect
from tempomix.stats.pooling import pool
from tempomix.stats.testing.change import PRIOR_COUNT


class CountModel(Model):
    capabilities = ("mean-variance", "quasi-newton")
    by_shape: ClassVar[bool]
    """Whether each gene keeps its own level, so that the curves are centred."""

    @abstractmethod
    def distribution(
        self, matrix: IncompleteMatrix, basis: Basis, settings: Settings
    ) -> CountDistribution:
        """Of the counts in a matrix, given a mixture."""

    def needs(self, experiment: Experiment, settings: Settings) -> Needs:
        if experiment.value_kind != "counts":
            raise InputError(
                f"The {settings.model} model is for counts, and these values are "
                f"{experiment.value_kind}. Use the {models_for(experiment.value_kind)[0]} model."
            )
        return Needs(self.by_shape, self._curve(lay_out(experiment.samples).design, settings))

    def unfitted(self, matrix: IncompleteMatrix, settings: Settings) -> CountDistribution:
        """For a matrix that has not been prepared, with the curves that an analysis would have."""
        design, degree = matrix.design, settings.degree
        curve = self._curve(design, settings)
        if not degree and curve == "spline" and design.n_times > LONG_SERIES:
            factors = matrix.size_factors[:, None]
            means = pool(matrix.values, factors, design, np.zeros(matrix.n_genes)).means
            degree = spline_pieces(design, np.log(means + PRIOR_COUNT))
        return self.distribution(
            matrix, curve_basis(design, curve, degree, self.by_shape), settings
        )

    def predict_missing(
        self, matrix: IncompleteMatrix, settings: Settings, fit: Fitter
    ) -> FloatArray:
        def predict(genes: IncompleteMatrix) -> FloatArray:
            counts = self.unfitted(genes, settings)
            return posterior_mean(counts, expect(counts.family, fit(counts.shaping)))

        return where_detected(matrix, predict) if self.by_shape else predict(matrix)

    def draw_missing(
        self,
        matrix: IncompleteMatrix,
        prepared: Prepared,
        settings: Settings,
        fit: Fitted,
        rng: np.random.Generator,
        checkpoint: Callable[[], None],
    ) -> FloatArray:
        def draw(genes: IncompleteMatrix) -> FloatArray:
            counts = self.distribution(genes, prepared.basis(self.by_shape), settings)
            return posterior_draw(counts, expect(counts.family, fit.mixture), rng)

        return where_detected(matrix, draw) if self.by_shape else draw(matrix)

    def _curve(self, design: Design, settings: Settings) -> CurveKind:
        if settings.curve != "auto":
            return settings.curve
        if not self.by_shape:
            return "polynomial"
        return "spline" if design.n_times > LONG_SERIES else "points"
