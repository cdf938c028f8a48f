"""`tempomix.fit`."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from tempomix.experiment.experiment import Experiment
from tempomix.experiment.reading.build import build_experiment
from tempomix.experiment.settings.analysis import Settings
from tempomix.io.dataset import read_dataset
from tempomix.progress import Listener
from tempomix.python_api.analysis import Analysis
from tempomix.python_api.compilation import compilation_notice
from tempomix.results.sweep import run_analysis
from tempomix.stats.mixture.family import as_proportions


def fit(counts: Any, samples: Any = None, *, transcripts: Any = None, **settings: Any) -> Analysis:
    """Cluster the genes of a time course.

    Parameters
    ----------
    counts
        A path, a list of per-sample files, a DataFrame with genes in rows, or an AnnData.
    samples
        A path or DataFrame with `sample` and `time`. Without it, times come from the names.
    transcripts
        A path or DataFrame that gives each transcript's gene, to sum transcripts by gene.
    **settings
        Any field of `tempomix.Settings`, such as `model`, `clusters`, `all_genes` or `seed`.

    Raises
    ------
    InputError
        For unusable input, or a question that a setting must answer.
    """
    chosen = Settings.from_options(**settings)
    with compilation_notice():
        return analyse(read_experiment(counts, samples, transcripts, chosen), chosen)


def read_experiment(counts: Any, samples: Any, transcripts: Any, settings: Settings) -> Experiment:
    with ThreadPoolExecutor(1) as thread:
        # Numba sets itself up at its first call, which can go on while Arrow parses.
        thread.submit(as_proportions, np.ones(1))
        dataset = read_dataset(counts, samples, transcripts)
    return build_experiment(dataset, settings)


def analyse(
    experiment: Experiment, settings: Settings, listener: Listener | None = None
) -> Analysis:
    result = run_analysis(experiment, settings, listener)
    return Analysis(result, result.recommended)
