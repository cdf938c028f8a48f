import pytest

import tempomix
from tempomix.analysis.example import as_tables
from tempomix.stats.simulation import realistic_experiment


@pytest.fixture(scope="session")
def study():
    """The matrix, sheet and truth of 2,400 genes: half flat, and the rest in four clusters."""
    return as_tables(realistic_experiment(2400, 4, times=(0, 1, 2, 4, 8, 16), seed=1))


@pytest.fixture(scope="session")
def analysis(study):
    return tempomix.fit(*study[:2], clusters="3-5").with_clusters(4)
