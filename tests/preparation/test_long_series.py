"""Series with more time points than a stiff curve can follow."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import tempomix
from tempomix.stats.curves import spline_pieces
from tempomix.stats.design import Design
from tempomix.stats.simulation.counts import negative_binomial


def rhythms(times, phases, period=24):
    """(n_genes, n_times) log2 values that span fourfold."""
    return np.cos(2 * np.pi * (times / period - phases[:, None]))


@pytest.mark.parametrize("kind", ["counts", "normalized"])
@pytest.mark.parametrize(("hours", "days", "n_replicates"), [(2, 8, 1), (4, 10, 2)])
def test_a_daily_rhythm_gives_its_four_phases(hours, days, n_replicates, kind):
    rng, times = np.random.default_rng(1), np.arange(0, 24 * days, hours).repeat(n_replicates)
    labels = np.append(np.arange(800) % 4 + 1, np.zeros(1200, int))
    changes = rhythms(times, labels / 4) * (labels > 0)[:, None]
    counts = negative_binomial(rng.lognormal(5, 1, (2000, 1)) * 2**changes, 0.05, rng)
    matrix = pd.DataFrame(counts if kind == "counts" else counts / 7)
    matrix = matrix.add_prefix("s").add_prefix("g", axis=0)
    sheet = pd.DataFrame({"sample": matrix.columns, "time": times})
    analysis = tempomix.fit(matrix, sheet, values=kind, normalize=kind == "counts")
    assert analysis.n_clusters == 4
    assert adjusted_rand_score(labels, analysis.genes["cluster"].fillna(0)) >= 0.9
    assert adjusted_rand_score(labels[:800], analysis.genes["cluster"][:800].fillna(0)) >= 0.95


@pytest.mark.parametrize(("n_fast", "fewest", "most"), [(0, 4, 6), (30, 16, 32), (1000, 16, 32)])
def test_a_spline_has_the_pieces_that_its_fastest_genes_need(n_fast, fewest, most):
    rng, times = np.random.default_rng(0), np.arange(0.0, 192, 2)
    profiles = rhythms(times, rng.random(1000), period=400)
    profiles[:n_fast] = rhythms(times, rng.random(n_fast))
    profiles += rng.normal(0, 0.3, profiles.shape)
    profiles[rng.random(profiles.shape) < 0.05] = np.nan
    design = Design.of_samples(times, np.zeros(len(times), int))
    assert fewest <= spline_pieces(design, profiles.T) <= most
