"""Short ways from simulated data to a result."""

import numpy as np

from tempomix.experiment.example import as_experiment
from tempomix.experiment.settings.analysis import Settings
from tempomix.results.sweep import run_analysis

AS_IN_THESIS = {"model": "level", "all_genes": True, "normalize": False}


def analysed(simulation, **settings):
    return run_analysis(as_experiment(simulation), Settings(**settings))


def labels_of(result):
    """Every gene's cluster in the recommended fit, in upload order; 0 if it has none."""
    labels = np.zeros(len(result.experiment.values), int)
    labels[result.prepared.rows] = result.recommended.labels
    return labels


def z_scores(profiles):
    centred = profiles - profiles.mean(axis=1, keepdims=True)
    return centred / (centred.std(axis=1, keepdims=True) + 1e-12)
