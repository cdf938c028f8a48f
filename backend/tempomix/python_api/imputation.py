"""`tempomix.impute`."""

from typing import Any

from tempomix.experiment.settings.analysis import ImputeMethod, Settings
from tempomix.io.dataset import read_dataset
from tempomix.python_api.compilation import compilation_notice
from tempomix.studies.imputation.completed import Imputation, impute_dataset


def impute(
    counts: Any,
    samples: Any = None,
    *,
    method: ImputeMethod = "auto",
    transcripts: Any = None,
    **settings: Any,
) -> Imputation:
    """Fill the missing cells of a matrix. Clustering does not need this: it skips them.

    Parameters
    ----------
    counts, samples, transcripts
        As for `tempomix.fit`. NaN marks a missing cell, and a zero is never missing.
    method
        auto, which picks the method that best predicts hidden cells, or one of zero, row, col,
        locf, nocb, knn, svd, clust, posterior-mean and gaussian.
    **settings
        Any field of `tempomix.Settings`, such as `model`, `normalize`, `neighbors` or `seed`.
    """
    chosen = Settings.from_options(**{"impute": method} | settings)
    with compilation_notice():
        return impute_dataset(read_dataset(counts, samples, transcripts), chosen)
