import numpy as np
from scipy import stats

from tempomix.stats.design import Design
from tempomix.stats.testing.value_change import ValueChangeTest

TIMES = np.arange(5.0).repeat(3)
DESIGN = Design.of_samples(TIMES, np.zeros(15, int))
BATCHES = np.arange(15) % 3


def flat_genes(n_genes, rng):
    widths = np.sqrt(4 / rng.chisquare(4, n_genes))
    values = rng.normal(size=(15, n_genes)) * widths + rng.normal(8, 2, n_genes)
    values[rng.random(values.shape) < 0.2] = np.nan
    return values


def test_p_values_of_flat_genes_are_uniform_with_gaps_and_batches():
    rng = np.random.default_rng(0)
    values = flat_genes(4000, rng)
    assert not ValueChangeTest(values, DESIGN).batches_matter(BATCHES)
    tester = ValueChangeTest(values + rng.normal(0, 2, (3, 4000))[BATCHES], DESIGN)
    assert tester.batches_matter(BATCHES)
    assert stats.kstest(tester.run(BATCHES).p_values, "uniform").statistic < 0.025


def test_gaps_are_the_same_as_dropping_the_samples():
    values = flat_genes(60, np.random.default_rng(1))
    values[:3, :10] = np.nan
    tester = ValueChangeTest(values, DESIGN)
    batches = np.eye(3)[BATCHES][:, 1:]
    found = tester._regress([tester.course], batches)
    predictors = np.hstack([np.eye(5)[DESIGN.group_of_sample], batches])
    for gene, column in enumerate(values.T):
        seen = ~np.isnan(column)
        coefficients, _, rank, _ = np.linalg.lstsq(predictors[seen], column[seen])
        squares = ((column[seen] - predictors[seen] @ coefficients) ** 2).sum()
        assert found.residual_df[gene] == seen.sum() - rank
        np.testing.assert_allclose(found.deviances[gene] * tester.unit**2, squares, atol=1e-6)
