"""Genes belong together when they share the shape and size of their response (Si et al. 2014)."""

import numpy as np

from tempomix.analysis.experiment import Experiment
from tempomix.analysis.models import Setup, pattern
from tempomix.analysis.settings import Settings
from tempomix.stats.arrays import FloatArray


class FoldChangeModel(pattern.PatternModel):
    scale = "log2 fold change"
    has_amplitudes = False

    def on_scale(self, values: FloatArray) -> FloatArray:
        return values / np.log(2)

    def similarities(self, curves: FloatArray) -> FloatArray:
        """Concordance: the correlation for curves of one size, and less the more sizes differ."""
        products = curves @ curves.T
        return 2 * products / (np.add.outer(np.diag(products), np.diag(products)) + 1e-12)


def set_up(experiment: Experiment, settings: Settings) -> Setup:
    return pattern.set_up(experiment, settings, FoldChangeModel)
