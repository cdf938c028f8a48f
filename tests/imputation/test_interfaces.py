import io
import subprocess

import numpy as np
import pandas as pd
import pytest

import tempomix
from tempomix.experiment.example import as_tables
from tempomix.stats.simulation.counts import realistic_experiment
from tempomix.stats.simulation.missingness import mcar
from tempomix.studies.imputation.completed import mask_path
from tests.support.figures import validated
from tests.support.server import TEMPOMIX, running_server

OPTIONS = {"normalize": True}


@pytest.fixture(scope="module")
def tables():
    """Estimated counts with a symbol column, a repeated id and one that looks like a formula."""
    counts, sheet, _ = as_tables(realistic_experiment(400, 3, times=(0, 1, 2, 4), n_replicates=2))
    counts = counts.astype(float).mask(mcar(counts.shape, 0.1, np.random.default_rng(0)))
    counts.iloc[::5] += 0.125
    counts.index = pd.Index(["=SUM(A1)", "twice", "twice", *counts.index[3:]], name="gene_id")
    counts = counts.iloc[:, ::-1]
    counts.insert(0, "symbol", [f"Sym{row}" for row in range(400)])
    return counts, sheet


@pytest.fixture(scope="module")
def files(tables, tmp_path_factory):
    folder = tmp_path_factory.mktemp("gaps")
    tables[0].to_csv(folder / "counts.tsv", sep="\t", na_rep="NA")
    tables[1].to_csv(folder / "samples.tsv", sep="\t", index=False)
    return folder / "counts.tsv", folder / "samples.tsv"


@pytest.fixture(scope="module")
def expected(tables):
    return tempomix.impute(*tables, **OPTIONS)


def read(source, **options):
    return pd.read_csv(source, index_col=0, **{"sep": "\t"} | options)


def assert_written(matrix, mask, expected):
    assert matrix.index.name == mask.index.name == "gene_id"
    assert list(matrix.index) == list(mask.index) == ["'=SUM(A1)", *expected.values.index[1:]]
    assert list(matrix) == ["symbol", *expected.values] == ["symbol", *mask]
    np.testing.assert_array_equal(matrix.iloc[:, 1:], expected.values)
    np.testing.assert_array_equal(mask, expected.mask.astype(int))


def test_python_gives_the_same_ids_and_columns_with_observed_cells_untouched(tables, expected):
    given = tables[0].drop(columns="symbol")
    given = given.rename_axis(expected.values.index.name)
    pd.testing.assert_frame_equal(expected.mask, given.isna())
    pd.testing.assert_frame_equal(expected.values.mask(expected.mask), given, check_exact=True)
    assert expected.values.notna().all(axis=None)
    assert expected.method == expected.comparison.best.method in str(expected)


def test_rounding_touches_only_filled_cells(tables, expected):
    rounded, mask = expected.rounded().values.to_numpy(), expected.mask.to_numpy()
    np.testing.assert_array_equal(rounded[mask], np.rint(expected.values.to_numpy()[mask]))
    np.testing.assert_array_equal(rounded[~mask], expected.values.to_numpy()[~mask])


def test_a_complete_matrix_comes_back_as_it_was(tables):
    counts = tables[0].drop(columns="symbol").fillna(1)
    done = tempomix.impute(counts, tables[1], **OPTIONS)
    pd.testing.assert_frame_equal(done.values, counts, check_names=False)
    assert (
        done.method is None and not done.mask.any(axis=None) and "nothing was filled" in str(done)
    )


def test_only_a_method_that_corrects_for_depth_asks_about_it(tables):
    assert tempomix.impute(*tables, method="locf").method == "locf"
    with pytest.raises(tempomix.InputError, match="--no-normalize"):
        tempomix.impute(*tables, method="posterior-mean")
    with pytest.raises(tempomix.InputError, match="posterior-mean"):
        tempomix.impute(*tables, method="median")


def run_impute(files, *arguments):
    command = [TEMPOMIX, "impute", files[0], "--samples", files[1], *arguments]
    return subprocess.run(command, capture_output=True, text=True)


def test_the_command_writes_what_python_gives_with_the_mask_beside_it(files, expected, tmp_path):
    done = run_impute(files, "--normalize", "--out", tmp_path / "day.1.csv.gz")
    assert done.returncode == 0 and expected.notes[0] in done.stdout, done.stderr
    written = (read(tmp_path / name, sep=",") for name in ("day.1.csv.gz", "day.1.mask.csv.gz"))
    assert_written(*written, expected)


def test_the_command_never_overwrites_its_input(files):
    before = files[0].read_bytes()
    done = run_impute(files, "--method", "row", "--out", files[0])
    assert done.returncode == 2 and "overwrite" in done.stderr
    assert files[0].read_bytes() == before


def test_the_mask_is_named_after_the_matrix(tmp_path):
    names = {"a.tsv": "a.mask.tsv", "a": "a.mask", "a.b.xlsx": "a.b.mask.xlsx"}
    assert {name: mask_path(tmp_path / name).name for name in names} == names


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with running_server(tmp_path_factory.mktemp("server")) as running:
        yield running


@pytest.fixture(scope="module")
def dataset(server, files):
    return server.upload(*files)


def finished(server, path, **settings):
    response = server.client.post(path, json=settings)
    assert response.status_code == 202, response.text
    study = server.wait(f"/studies/{response.json()['id']}")
    assert study["status"] == "done", study
    return study["id"]


def test_rest_gives_what_python_gives(server, dataset, expected):
    path = f"/imputations/{finished(server, f'/datasets/{dataset}/imputations', **OPTIONS)}"
    report = server.client.get(path).json()
    assert (report["method"], report["n_filled"]) == (expected.method, 320)
    parts = (server.client.get(f"{path}/{part}").content for part in ("matrix", "mask"))
    assert_written(*(read(io.BytesIO(content)) for content in parts), expected)
    workbook = server.client.get(f"{path}/matrix", params={"format": "xlsx", "rounded": True})
    sheet = pd.read_excel(io.BytesIO(workbook.content), index_col=0, engine="calamine")
    np.testing.assert_array_equal(sheet.iloc[:, 1:], expected.rounded().values)


def test_rest_compares_the_methods_as_auto_does(server, dataset, expected):
    study = finished(server, f"/datasets/{dataset}/imputation-comparisons", **OPTIONS)
    path = f"/imputation-comparisons/{study}"
    assert server.client.get(path).json() == expected.comparison.model_dump()
    left, right = validated(server.client.get(f"{path}/figures/errors").json())["data"]
    assert left["x"] == [score.log_error for score in expected.comparison.scores]
    assert right["x"] == [score.relative_error for score in expected.comparison.scores]
    assert server.client.get(f"/imputations/{study}").status_code == 404


def test_rest_refuses_to_queue_with_a_question_open(server, dataset):
    response = server.client.post(f"/datasets/{dataset}/imputations", json={})
    assert response.status_code == 422
    assert response.json()["questions"][0]["topic"] == "normalization"


@pytest.mark.parametrize("order", ["missing", "expression"])
def test_the_map_accounts_for_every_missing_cell(server, dataset, tables, order):
    path, missing = f"/datasets/{dataset}/missing", tables[0].isna()
    summary = server.client.post(path, json={}).json()
    assert (summary["n_missing"], summary["n_incomplete_genes"]) == (320, missing.any(axis=1).sum())
    figure = server.client.post(f"{path}/figures/map", json={}, params={"order": order}).json()
    cells, totals = validated(figure)["data"]
    in_time_order = missing[list(tables[1]["sample"])]
    np.testing.assert_allclose(
        np.diff(cells["y"]) @ np.array(cells["z"]), in_time_order.sum(), atol=0.1
    )
    np.testing.assert_allclose(totals["y"], in_time_order.mean())


def test_rest_gives_the_multiple_imputation_that_python_gives(server, dataset, tables):
    analysis = server.analyse(dataset, clusters=3, **OPTIONS)
    path = f"/analyses/{analysis['id']}/fits/3/multiple-imputation"
    assert server.client.get(f"{path}/genes.tsv?draws=7").status_code == 409
    finished(server, f"{path}?draws=7")
    expected = tempomix.fit(*tables, clusters=3, **OPTIONS).multiple_imputation(7)
    table = read(io.BytesIO(server.client.get(f"{path}/genes.tsv?draws=7").content))
    np.testing.assert_array_equal(table["kept"], expected.genes["kept"])
    report = server.client.get(f"{path}?draws=7").json()
    assert report["clusters"] == expected.clusters.to_dict("records")
    assert len(report["least_secure"]) == (table["kept"] < 0.9).sum() > 0
    bars = validated(server.client.get(f"{path}/figures/kept?draws=7").json())["data"][::2]
    assert list(np.sum([bar["y"] for bar in bars], axis=0)) == list(expected.clusters["n_genes"])


def test_fit_writes_the_multiple_imputation_on_request(files, tables, tmp_path):
    options = ["--samples", files[1], "--normalize", "--clusters", "3", "--impute", "row"]
    command = [TEMPOMIX, "fit", files[0], *options, "--draws", "3", "--out", tmp_path]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0 and "(method row)" in done.stderr, done.stderr
    expected = tempomix.fit(*tables, clusters=3, impute="row", **OPTIONS).multiple_imputation(3)
    written = read(tmp_path / "multiple_imputation.tsv")
    np.testing.assert_allclose(written["kept"], expected.genes["kept"])
