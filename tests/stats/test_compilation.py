import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import tempomix

SCRIPT = """
import numpy as np
from tempomix.stats.mixture.family import posteriors_of

print(posteriors_of(np.zeros((1, 1)), np.ones(1))[1], len(posteriors_of.stats.cache_hits))
"""


@pytest.fixture
def package(tmp_path):
    ignored = shutil.ignore_patterns("__pycache__", "static")
    return shutil.copytree(Path(tempomix.__file__).parent, tmp_path / "tempomix", ignore=ignored)


def likelihood_and_cache_hits(package, **variables):
    environment = os.environ | {"PYTHONPATH": str(package.parent), "NUMBA_CACHE_DIR": ""}
    printed = subprocess.check_output([sys.executable, "-c", SCRIPT], env=environment | variables)
    return tuple(map(float, printed.split()))


def test_a_change_to_an_inlined_file_reaches_the_kernels_of_another(package):
    assert [likelihood_and_cache_hits(package) for _ in range(2)] == [(0, 0), (0, 1)]
    (inlined,) = package.rglob("kernels.py")
    inlined.write_text(inlined.read_text().replace("+ s * series", "+ s * series + 1"))
    assert likelihood_and_cache_hits(package) == (2, 0)


def test_kernels_run_where_nothing_can_be_written(package, tmp_path):
    # A file in each folder's place stops root too, whom permissions would not.
    for path in [tmp_path / "home", *(f.parent / "__pycache__" for f in package.rglob("*.py"))]:
        path.touch()
    home = dict.fromkeys(["HOME", "XDG_CACHE_HOME"], str(tmp_path / "home"))
    assert likelihood_and_cache_hits(package, **home) == (0, 0)
