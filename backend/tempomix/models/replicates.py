"""Single samples, on a scale that was made for the means of replicates."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tempomix.experiment.settings.analysis import Transform
from tempomix.preparation.prepared import Prepared
from tempomix.preparation.transforms import TRANSFORMS, is_constant
from tempomix.stats.arrays import FloatArray
from tempomix.stats.bands import Replication, SampleErrors
from tempomix.stats.numerics.profiles import centered


@dataclass(frozen=True)
class ScaledSamples:
    """The samples behind a candidate. Nothing is computed until a band is, as refits need none."""

    prepared: Prepared
    values: FloatArray
    """(n_samples, n_clustered) as uploaded."""
    scaled: FloatArray
    """(n_groups, n_clustered) on the scale of the curves."""

    @cached_property
    def of_shaping_genes(self) -> Replication | None:
        """None if no gene has two samples in any group."""
        prepared, genes = self.prepared, self.prepared.shaping
        design, batches = prepared.layout.design, prepared.batch_effects
        in_group = np.eye(design.n_groups)[design.group_of_sample]
        is_replicated = in_group @ (in_group.T @ ~np.isnan(self.values[:, genes])) > 1
        if not is_replicated.any():
            return None
        found = deviations(prepared, self.values, self.scaled, prepared.transform)[:, genes]
        errors = SampleErrors(design, batches.batch_of_sample if batches else None)
        return Replication(self.scaled[:, genes], np.where(is_replicated, found, np.nan), errors)


def deviations(
    prepared: Prepared, values: FloatArray, scaled: FloatArray, transform: Transform
) -> FloatArray:
    """(n_samples, n_clustered) from each group's mean, corrected for depth but not for batch.

    They are in the units of `scaled`, which must be the transformed means of the replicates, up to
    each gene's level and amplitude.
    """
    samples: FloatArray = values / prepared.size_factors[:, None]
    means = prepared.pooled(values).means
    if function := TRANSFORMS[transform].function:
        samples, means = (function(np.maximum(x, 0), prepared.log_offset) for x in (samples, means))
    ours, theirs = (np.nansum(centered(x.T) ** 2, axis=1) for x in (scaled, means))
    slopes = np.sqrt(ours / np.where(is_constant(means), np.inf, theirs))

    design = prepared.layout.design
    in_group = np.eye(design.n_groups)[design.group_of_sample].T
    centres = in_group @ np.nan_to_num(samples) / np.maximum(in_group @ ~np.isnan(samples), 1)
    return slopes * (samples - centres[design.group_of_sample])
