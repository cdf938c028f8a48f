import os
from pathlib import Path

import pytest

import tempomix
from tempomix.experiment.example import as_tables
from tempomix.stats.simulation.counts import realistic_experiment

PUBLIC_DATA = Path(__file__).parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def public_data():
    if not PUBLIC_DATA.is_dir():
        pytest.skip("the public data sets are not in ../shared/data")
    return PUBLIC_DATA


@pytest.fixture(scope="session")
def study():
    """The matrix, sheet and truth of 2,400 genes: half flat, and the rest in four clusters."""
    return as_tables(realistic_experiment(2400, 4, times=(0, 1, 2, 4, 8, 16), seed=1))


@pytest.fixture(scope="session")
def analysis(study):
    return tempomix.fit(*study[:2], clusters="3-5").with_clusters(4)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"A skip is a failure in CI: {report.longrepr}"
    return report


def pytest_make_parametrize_id(val, argname):
    # Workers must agree on a test's id, and the bytes of a gzip, zip or workbook hold the time.
    return argname if isinstance(val, bytes) else None
