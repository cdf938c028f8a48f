from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from tempomix.experiment.example import as_experiment
from tempomix.experiment.settings.analysis import Settings
from tempomix.results.sweep import run_analysis
from tempomix.stats.simulation.counts import realistic_experiment


@pytest.fixture(scope="session")
def experiment():
    """Two conditions, a few missing cells, symbols, and markup wherever a user can put text."""
    simulation = realistic_experiment(2400, 4, times=(0, 1, 2, 4, 8, 24), n_conditions=2, seed=5)
    plain = as_experiment(simulation)
    values = np.where(np.random.default_rng(0).random(plain.values.shape) < 0.02, np.nan, 1)
    values *= plain.values
    values[10], values[11] = 0, np.nan
    rows = pd.Series(range(len(values))).astype("str")
    genes = pd.DataFrame({"gene": "<i>g" + rows, "symbol": "Sym" + rows})
    samples = tuple(
        sample.model_copy(
            update={"name": f"<i>{sample.name}", "condition": f"<i>{sample.condition}"}
        )
        for sample in plain.samples
    )
    return replace(plain, genes=genes, values=values, samples=samples, symbol_column="symbol")


@pytest.fixture(scope="session")
def result(experiment):
    return run_analysis(experiment, Settings(clusters="3-4"))


@pytest.fixture(scope="session")
def fit(result):
    return result.fit_with(4)
