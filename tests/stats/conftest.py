import numpy as np
import pytest

from tempomix.stats.curves import curve_basis
from tempomix.stats.design import Design
from tempomix.stats.families.level import LevelFamily
from tempomix.stats.families.pattern import PatternFamily
from tempomix.stats.pooling import pool
from tempomix.stats.simulation.counts import realistic_experiment


def build_family(name, seed=0, n_genes=300):
    """On counts with uneven depths and times, two replicates and 5% of the cells missing."""
    rng = np.random.default_rng(seed)
    data = realistic_experiment(
        n_genes, 3, times=(0, 1, 3, 6, 12), n_replicates=2, flat_share=0, seed=seed
    )
    counts = data.counts.T.copy()
    counts[rng.random(counts.shape) < 0.05] = np.nan
    counts[:2, 0], counts[2] = np.nan, np.fmax(counts[2], 1)  # an empty cell, and no empty gene
    design = Design.of_samples(data.times, data.conditions)
    if name in ("level", "poisson"):
        basis = curve_basis(design, "polynomial").at_groups[design.group_of_sample]
        return LevelFamily(
            counts, data.size_factors, basis, (0.01, 1e4) if name == "level" else None
        )
    pooled = pool(counts, data.size_factors[:, None], design, rng.uniform(0.01, 0.2, n_genes))
    return PatternFamily(
        pooled, curve_basis(design, "points", centred=True).at_groups, name == "pattern"
    )


@pytest.fixture(params=["level", "poisson", "pattern", "fold-change"])
def family(request):
    return build_family(request.param)


@pytest.fixture
def make_family():
    return build_family
