"""Simulated repeats, against the noise that the data were made with."""

import numpy as np
import pytest

from tempomix.stats.design import Design
from tempomix.stats.repeats import (
    Measured,
    Sharing,
    Simulator,
    quiet_residuals,
    replicate_residuals,
)
from tempomix.stats.shrinkage import shrunk

N_GENES, N_TIMES, N_REPLICATES = 3000, 8, 3
DESIGN = Design.of_samples(np.repeat(np.arange(N_TIMES), N_REPLICATES), np.zeros(24, int))


def trends(rng):
    return np.outer(np.linspace(-1, 1, N_TIMES), rng.normal(0, 2, N_GENES))


def test_shrinking_brings_profiles_closer_to_the_truth_and_keeps_their_gaps():
    rng = np.random.default_rng(0)
    truth = trends(rng)
    seen = np.where(rng.random(truth.shape) < 0.03, np.nan, rng.normal(truth, 0.5))
    estimate = shrunk(seen, np.full(N_GENES, 0.25))
    assert np.nanmean((estimate - truth) ** 2) < 0.45 * np.nanmean((seen - truth) ** 2)
    np.testing.assert_array_equal(np.isnan(estimate), np.isnan(seen))


def test_noise_is_found_beside_a_trend_without_replicates():
    rng = np.random.default_rng(0)
    residuals = quiet_residuals(rng.normal(trends(rng), 0.5))
    assert (residuals.values**2).sum() / residuals.df.sum() == pytest.approx(0.25, rel=0.1)


@pytest.mark.parametrize("share", [0, 0.5])
def test_genes_share_noise_in_a_repeat_as_far_as_they_do_in_the_replicates(share):
    rng = np.random.default_rng(0)
    sides = rng.choice([-1, 1], N_GENES)
    course = rng.normal(size=(N_TIMES, N_REPLICATES))
    course /= np.sqrt(course.var(axis=1, ddof=1).mean())
    samples = np.sqrt(share) * np.outer(course, sides)
    samples += np.sqrt(1 - share) * rng.normal(size=samples.shape)
    means = samples.reshape(N_TIMES, N_REPLICATES, -1).mean(axis=1)
    sharing = Sharing.of(replicate_residuals(samples, DESIGN, 0), DESIGN, None)
    simulator = Simulator(Measured(means, np.full(means.shape, 1 / N_REPLICATES)), sharing)
    draws = np.array([simulator.draw(rng).logs for _ in range(40)])
    noise = (draws - draws.mean(axis=0)) * sides
    assert noise.mean(axis=2).var() / noise.var() == pytest.approx(share, abs=0.12)
    # Neither experiment's noise is known, so a repeat differs by that of both.
    assert noise.var() == pytest.approx(2 / N_REPLICATES, rel=0.2)
    # What these samples happened to share is not passed on to every repeat.
    passed_on = (draws.mean(axis=0) * sides).mean(axis=1).std()
    assert passed_on < 0.5 * (means * sides).mean(axis=1).std() + 0.02


def test_a_donor_that_strays_for_a_stretch_of_time_does_so_in_a_repeat():
    rng, donors = np.random.default_rng(0), np.tile(np.arange(N_REPLICATES), N_TIMES)
    slopes = rng.normal(size=(N_REPLICATES, N_GENES))[donors]
    samples = np.linspace(-1, 1, N_TIMES)[DESIGN.group_of_sample, None] * slopes
    samples += rng.normal(0, 0.3, samples.shape)
    mixing = Sharing.of(replicate_residuals(samples, DESIGN, 2), DESIGN, donors).mixing
    covariance = mixing @ mixing.T
    assert covariance[0, -1] / covariance[0, 0] < -0.75
    assert covariance[0, 1] / covariance[1, 1] > 0.75
