"""Clustering each gene's difference from the reference."""

import numpy as np
import pandas as pd
import pytest

import tempomix
from tempomix.errors import InputError
from tempomix.export.files import saved_files
from tempomix.stats.simulation.counts import negative_binomial

TIMES = [0, 1, 2, 4, 8]
# In log2. Each effect is planted on each course of the control, which must not split its cluster.
COURSES = np.array([[0, 1, 2, 3, 3], [0, -1, -2, -3, -3], [0, 3, 0, 2, 0]])
EFFECTS = np.array([[0, 0, 0, 0, 0], [0, 1.5, 1.5, 0, 0], [0, 0, 0, -1, -2]])
KINDS = np.repeat([0, 1, 2], [900, 150, 150])


def planted(effects=EFFECTS, missing=0.0):
    rng = np.random.default_rng(0)
    control = COURSES[np.arange(len(KINDS)) % 3] * (rng.random((len(KINDS), 1)) < 0.6)
    logs = np.repeat(np.hstack([control, control + effects[KINDS]]), 3, axis=1)
    counts = negative_binomial(500 * 2.0**logs, 0.01, rng)
    counts = np.where(rng.random(counts.shape) < missing, np.nan, counts)
    names = [f"{c}_{t}h_rep{r}" for c in ("mock", "drug") for t in TIMES for r in (1, 2, 3)]
    return pd.DataFrame(counts, [f"g{n}" for n in range(len(KINDS))], names)


def fitted(matrix, **options):
    return tempomix.fit(matrix, **{"cluster_on": "difference", "normalize": False} | options)


@pytest.mark.parametrize(
    ("scale", "options"),
    [
        (lambda x: x, {}),
        (lambda x: x, {"model": "fold-change"}),
        (lambda x: x, {"model": "gaussian"}),
        (lambda x: x / 7.3, {"values": "normalized"}),
        (lambda x: np.log2(x) - 9, {}),
    ],
)
def test_genes_go_by_their_effect_whatever_the_control_does(scale, options):
    analysis = fitted(scale(planted(missing=0.03)), clusters=2, **options)
    clusters = analysis.genes["cluster"].fillna(0).to_numpy()
    assert (clusters[KINDS == 0] > 0).mean() < 0.05
    assert "no difference" in set(analysis.genes["status"][KINDS == 0])
    majorities = [pd.Series(clusters[kind == KINDS]).value_counts() for kind in (1, 2)]
    assert {own.index[0] for own in majorities} == {1, 2}
    assert min(own.iloc[0] for own in majorities) >= 140
    assert (analysis.contrasts["q_value"] < 0.01).all()
    assert "log2 difference from mock" in saved_files(analysis)["methods.txt"].decode()


def test_a_curve_stands_from_the_flat_reference_by_the_planted_effect():
    analysis = fitted(planted(), clusters=2, model="fold-change", fdr=0.001)
    mock, drug = np.split(analysis.fit.curves, 2, axis=1)
    np.testing.assert_allclose(np.ptp(mock, axis=1), 0, atol=0.02)
    found = (drug - mock)[np.argsort(-(drug - mock).sum(axis=1))]
    np.testing.assert_allclose(found, EFFECTS[1:], atol=0.1)


def test_edits_and_refits_stay_on_the_differences():
    whole = fitted(planted(), clusters=1, fdr=0.001).split(1)
    assert sorted(whole.clusters["n_genes"]) == pytest.approx([150, 150], abs=5)
    assert whole.merge(1, 2).n_clusters == 1
    assert fitted(planted(), clusters=2).with_stability(4).clusters["stability"].min() > 0.9


@pytest.mark.parametrize(
    ("columns", "options", "reason"),
    [
        ("mock", {}, "only one condition"),
        ("rep1", {}, "too few replicates"),
        ("drug|mock_[0148]h", {}, "no sample at time 2"),
        (".", {"model": "level"}, "level"),
    ],
)
def test_it_is_refused_where_it_has_no_meaning(columns, options, reason):
    with pytest.raises(InputError, match=reason):
        fitted(planted().filter(regex=columns), **options)


def test_it_is_refused_if_nothing_differs():
    with pytest.raises(InputError, match="Too few genes differ"):
        fitted(planted(0 * EFFECTS))
