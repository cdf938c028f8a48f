"""Genes belong together when they share the shape and size of their response (Si et al. 2014)."""

import numpy as np

from tempomix.experiment.settings.analysis import Settings
from tempomix.models.pattern import PatternCandidate, PatternModel
from tempomix.stats.arrays import FloatArray

_DOUBLING = float(np.log(2))


class FoldChangeCandidate(PatternCandidate):
    def on_scale(self, values: FloatArray) -> FloatArray:
        return values / _DOUBLING

    def similarities(self, curves: FloatArray) -> FloatArray:
        """Concordance: the correlation for curves of one size, and less the more sizes differ."""
        products = curves @ curves.T
        return 2 * products / (np.add.outer(np.diag(products), np.diag(products)) + 1e-12)


class FoldChangeModel(PatternModel):
    scale = "fold-change"
    scale_title = "log2 fold change"
    similarity = "concordance"
    has_amplitudes = False
    unit = _DOUBLING
    candidate = FoldChangeCandidate

    def description(self, settings: Settings, covariance: str | None) -> str:
        return (
            "a mixture of negative-binomial distributions in which the genes of a cluster share "
            "their log fold changes, and each gene keeps its own level and dispersion (after "
            "[Si et al. 2014])"
        )


MODEL = FoldChangeModel()
