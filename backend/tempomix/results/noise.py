"""The clustered genes as normal measurements: their means, their noise and what of it is shared."""

from dataclasses import replace

import numpy as np

from tempomix.preparation.prepared import PSEUDOCOUNT, Prepared
from tempomix.stats.arrays import FloatArray
from tempomix.stats.design import Design
from tempomix.stats.numerics.profiles import observed_mean
from tempomix.stats.pooling import Pooled
from tempomix.stats.repeats import (
    Measured,
    NoiseSample,
    Sharing,
    quiet_residuals,
    replicate_residuals,
)
from tempomix.stats.testing.change import moderate


@np.errstate(invalid="ignore", divide="ignore")
def measure(prepared: Prepared, values: FloatArray) -> tuple[Measured, Sharing]:
    """Without replicates, nothing tells what the genes' noise shares.

    Counts and normalised values are in natural logs, and continuous ones stay as they are.
    """
    design, batches = prepared.layout.design, prepared.batch_effects
    pooled = prepared.pooled(values)
    logs = _logs(prepared, pooled)
    n_effects = len(batches.effects) - 1 if batches else 0
    residuals = replicate_residuals(_logs(prepared, _unpooled(prepared, values)), design, n_effects)
    if residuals.df.any():
        sharing = Sharing.of(residuals, design, batches.batch_of_sample if batches else None)
    else:
        residuals, sharing = quiet_residuals(logs), Sharing.none(*logs.shape)

    in_group = design.group_of_sample == np.arange(design.n_groups)[:, None]
    n_observed = in_group @ np.isfinite(values).astype(float)
    variances = _variances(residuals, observed_mean(logs, axis=0)) / n_observed
    if prepared.value_kind == "counts":
        is_known = np.isfinite(prepared.dispersions[prepared.rows])
        of_counts = 1 / (pooled.counts + PSEUDOCOUNT) + pooled.dispersions
        variances = np.where(is_known, of_counts, variances)
    return Measured(logs, np.where(np.isnan(logs), np.nan, variances)), sharing


def _logs(prepared: Prepared, pooled: Pooled) -> FloatArray:
    if prepared.value_kind == "continuous":
        return pooled.means
    if prepared.value_kind == "normalized":
        return np.log(pooled.means + prepared.log_offset)
    exposures = np.where(pooled.exposures > 0, pooled.exposures, np.nan)
    return np.log((pooled.counts + PSEUDOCOUNT) / exposures)


def _unpooled(prepared: Prepared, values: FloatArray) -> Pooled:
    """Each sample as a group of its own, normalised and adjusted as the real groups are."""
    singly = Design.of_samples(np.arange(len(values), dtype=float), np.zeros(len(values), int))
    layout = replace(prepared.layout, design=singly)
    return replace(prepared, layout=layout, cluster_on="response").pooled(values)


def _variances(residuals: NoiseSample, levels: FloatArray) -> FloatArray:
    """(n_genes,) of one sample, shrunk to their trend in the level."""
    squares = (residuals.values**2).sum(axis=0)
    unit = squares.sum() / residuals.df.sum() + 1e-24
    return unit * moderate(squares / unit, residuals.df.astype(float), levels, 0)[0]
