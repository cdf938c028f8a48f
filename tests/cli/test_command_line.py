import json
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import tempomix
from tempomix.stats.simulation.counts import THESIS_CURVES
from tests.support.server import TEMPOMIX


def run(*arguments):
    return subprocess.run([TEMPOMIX, *map(str, arguments)], capture_output=True, text=True)


def read(path):
    return pd.read_csv(path, sep="\t")


@pytest.fixture(scope="module")
def simulated(tmp_path_factory):
    folder = tmp_path_factory.mktemp("simulated")
    options = "--design", "four-clusters", "--size", 10, "--missing", 0.1, "--seed", 2
    assert run("simulate", "--out", folder, *options).returncode == 0
    return folder


def test_simulate_writes_the_thesis_design_with_its_truth(simulated):
    counts = read(simulated / "counts.tsv").set_index("gene")
    truth = read(simulated / "truth.tsv").set_index("gene")["cluster"]
    assert counts.isna().to_numpy().mean() == pytest.approx(0.1)
    assert list(truth.value_counts().sort_index()) == [50, 100, 150, 200]
    times = read(simulated / "samples.tsv")["time"]
    steep = np.exp(np.polynomial.polynomial.polyval(times, THESIS_CURVES["steep"]))
    np.testing.assert_allclose(counts[truth == 4].mean(), steep, rtol=0.1, atol=0.15)


def test_a_question_stops_fit_and_names_its_answer(simulated, tmp_path):
    done = run("fit", simulated / "counts.tsv", "--out", tmp_path / "out")
    assert done.returncode == 2
    assert "--no-normalize" in done.stderr
    assert not (tmp_path / "out").exists()


def test_options_lists_and_a_settings_file_give_what_python_gives(simulated, tmp_path):
    counts, genes = simulated / "counts.tsv", list(read(simulated / "truth.tsv")["gene"][::2])
    (tmp_path / "genes.txt").write_text("\n".join(genes))
    options = "--model", "level", "--no-normalize", "--start", "sem", "--clusters", "3-4"
    first = run(
        "fit", counts, "--out", tmp_path / "a", *options, "--genes", f"@{tmp_path}/genes.txt"
    )
    assert first.returncode == 0, first.stderr
    settings = tmp_path / "a" / "analysis.json"
    assert json.loads(settings.read_text())["settings"]["start"] == "sEM"
    second = run("fit", counts, "--out", tmp_path / "b", "--settings", settings, "--draws", 3)
    assert second.returncode == 0, second.stderr

    expected = tempomix.fit(
        counts, model="level", normalize=False, start="sEM", clusters="3-4", genes=genes
    )
    for folder in "ab":
        np.testing.assert_allclose(
            read(tmp_path / folder / "genes.tsv")["p_1"], expected.genes["p_1"], atol=1e-6
        )
    assert (tmp_path / "b" / "multiple_imputation.tsv").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["nonesuch.tsv"], "nonesuch.tsv"), (["x", "--clusters", "many"], "clusters: write auto")],
)
def test_bad_input_exits_with_2_and_no_stack_trace(tmp_path, arguments, message):
    done = run("fit", *arguments, "--out", tmp_path)
    assert (done.returncode, "Traceback" in done.stderr) == (2, False)
    assert message in done.stderr


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("tempomix.fit(*tempomix.simulate()[:2])", {"fastapi", "celery", "sqlalchemy", "sklearn"}),
        ("sys.argv[1:] = ['--help']; import tempomix.__main__", {"numpy", "fastapi", "celery"}),
    ],
)
def test_heavy_libraries_load_only_where_they_are_used(code, unwanted):
    script = f"import atexit, sys, tempomix; atexit.register(lambda: print(*sys.modules)); {code}"
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    loaded = set(done.stdout.splitlines()[-1].split())
    assert "tempomix" in loaded
    assert not loaded & unwanted


def test_the_first_run_after_installing_says_that_it_compiles_and_rounds_as_later_ones(tmp_path):
    counts, samples = tempomix.simulate(genes=2000).save(tmp_path)
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    said = []
    for out in ("first", "second"):
        command = [TEMPOMIX, "fit", counts, "--samples", samples, "--out", tmp_path / out]
        done = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
        said.append("Compiling" in done.stderr)
    assert said == [True, False]
    first, second = ((tmp_path / out / "parameters.tsv").read_text() for out in ("first", "second"))
    assert first == second
