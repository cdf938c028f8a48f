import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import adjusted_rand_score
from typer.testing import CliRunner

import tempomix
from tempomix.cli.commands.compare import app
from tempomix.errors import InputError
from tempomix.studies.normality.checks import check_transforms
from tempomix.studies.normality.figure import normality_figure
from tests.support.figures import validated
from tests.support.server import running_server
from tests.support.values import tables_of, three_shapes

VALUES, LABELS = three_shapes(90)
MATRIX, SHEET = tables_of(VALUES)
NAMES = np.array(["", "fall", "<b>peak</b>", "=rise"])[LABELS]
NAMES[:9] = "odd"
CLASSES = pd.DataFrame({"gene": MATRIX.index, "class": NAMES})
ARI = adjusted_rand_score(NAMES, LABELS)
SETTINGS = {"clusters": "3", "runs": 1}


@pytest.fixture(scope="module")
def analysis():
    return tempomix.fit(MATRIX, SHEET, **SETTINGS)


@pytest.fixture
def files(tmp_path):
    paths = [tmp_path / name for name in ("values.tsv", "samples.tsv", "classes.tsv")]
    for path, table in zip(paths, (MATRIX.reset_index(), SHEET, CLASSES), strict=True):
        table.to_csv(path, sep="\t", index=False)
    return paths


def test_the_table_its_cells_and_its_figure(analysis):
    comparison = tempomix.compare(analysis, CLASSES)
    assert comparison.ari == pytest.approx(ARI)
    expected = pd.crosstab(NAMES, LABELS).loc[["fall", "odd", "<b>peak</b>", "=rise"]]
    assert comparison.table.index.tolist() == expected.index.tolist()
    np.testing.assert_array_equal(comparison.table, expected)
    assert comparison.genes("odd", 2) == ["g1", "g4", "g7"]
    assert comparison.plot_table().layout.yaxis.ticktext[2] == "&lt;b&gt;peak&lt;/b&gt;"


@pytest.mark.parametrize(
    "write",
    [
        lambda path: CLASSES.to_csv(path, index=False, header=False),
        lambda path: CLASSES.to_csv(path, sep=";", index=False, encoding="utf-8-sig"),
        lambda path: CLASSES.set_index("gene").to_csv(path, sep="\t", index_label=False),
        lambda path: CLASSES[::-1][["class", "gene"]].to_csv(path, index=False),
        lambda path: CLASSES.assign(gene=MATRIX.index.str.upper()).to_csv(path),
        lambda path: pd.concat([CLASSES, CLASSES]).to_csv(path, index=False),
        lambda path: CLASSES.to_excel(path, index=False, engine="xlsxwriter"),
        lambda path: path.write(b"Table S1,\n,\n" + CLASSES.to_csv(index=False).encode()),
    ],
    ids=["no header", "Excel CSV", "R", "reversed", "capitals", "repeated", "workbook", "titled"],
)
def test_classes_as_users_save_them(analysis, tmp_path, write):
    with (tmp_path / "classes").open("wb") as file:
        write(file)
    comparison = tempomix.compare(analysis, tmp_path / "classes")
    assert (comparison.summary.n_genes, comparison.summary.notes) == (90, [])
    assert comparison.ari == pytest.approx(ARI)


def test_genes_that_cannot_be_compared_are_counted(analysis):
    extra = pd.DataFrame({"gene": ["g20", "stranger"], "class": ["odd", "odd"]})
    table = pd.concat([CLASSES.iloc[10:], extra], ignore_index=True)
    table.loc[0, "class"] = None
    assert tempomix.compare(analysis, table).summary.notes == [
        "Not in this upload: 1 gene (stranger).",
        "Left out for having several classes: 1 gene (g20).",
        "Clustered but without a class, so not compared: 12 genes.",
    ]


def test_a_series_a_named_column_and_another_analysis(analysis):
    assert tempomix.compare(analysis, pd.Series(LABELS, MATRIX.index)).ari == 1
    assert tempomix.compare(analysis, CLASSES.assign(truth=LABELS), "truth").ari == 1
    other = tempomix.fit(MATRIX[:29:-1], SHEET, clusters=2, runs=1)
    comparison = tempomix.compare(other, analysis)
    assert comparison.summary.n_genes == 60
    assert comparison.ari == pytest.approx(adjusted_rand_score(LABELS[:29:-1], other.genes.cluster))


@pytest.mark.parametrize(
    ("table", "column", "message"),
    [
        (CLASSES[["gene"]], None, "needs two columns"),
        (CLASSES.assign(gene="x"), None, 'ids look like "g0"'),
        (CLASSES.assign(**{"class": "same"}), None, "from 2 to 200 classes"),
        (CLASSES, "phase", "not among the columns of classes: class"),
    ],
)
def test_refusals(analysis, table, column, message):
    with pytest.raises(InputError, match=message):
        tempomix.compare(analysis, table, column)


def test_counts_are_rivalled_by_every_model_on_the_genes_that_were_clustered():
    data = tempomix.simulate(genes=120, clusters=3, flat_share=0.2, amplitude=1)
    analysis = tempomix.fit(data.counts, data.samples, normalize=False, **SETTINGS)
    comparison = tempomix.compare(analysis, data.truth.query("cluster > 0").set_index("gene"))
    rivals = comparison.rivals.query("n_clusters == 3").set_index("method")
    assert len(rivals) == 11
    assert set(rivals["n_genes"]) == {comparison.summary.n_genes}
    assert rivals.index[rivals["bic"].isna()].tolist() == ["k-means", "average link", "CAST"]
    assert rivals.loc["pattern", "ari"] == comparison.ari > 0.9 > rivals.loc["level", "ari"]
    assert len(comparison.plot_rivals().data) == 12
    assert comparison.summary.notes[-1].startswith(("Set aside", "Clustered but"))


def test_the_command(files, tmp_path):
    values, samples, classes = map(str, files)
    options = ["--clusters", "3", "--runs", "1", "--out", str(tmp_path / "out")]
    done = CliRunner().invoke(app, [values, "--samples", samples, "--classes", classes, *options])
    assert f"adjusted {ARI:.3f}" in done.stdout
    assert json.loads((tmp_path / "out/comparison.json").read_text())["ari"] == pytest.approx(ARI)
    assert "'=rise\t0\t0\t27" in (tmp_path / "out/cross_table.tsv").read_text()
    rivals = pd.read_csv(tmp_path / "out/rivals.tsv", sep="\t").query("n_clusters == 3")
    np.testing.assert_allclose(rivals["ari"], [ARI] * 8)


def test_rest(files, tmp_path):
    with running_server(tmp_path / "server") as server:
        client, dataset = server.client, server.upload(*files[:2])
        first, second = (server.analyse(dataset, clusters=n, runs=1)["id"] for n in (3, 2))
        here, fit = f"/analyses/{first}", f"/analyses/{first}/fits/3"
        assert client.post(f"{here}/classes", files={"file": ("x.tsv", b"a\n")}).status_code == 422
        table = client.post(f"{here}/classes", files={"file": ("c.tsv", files[2].read_bytes())})
        assert client.get(f"/analyses/{second}/classes").json() == [table.json()]

        against = {"classes": table.json()["id"]}
        assert client.get(f"{fit}/cross-table", params=against).json()["ari"] == pytest.approx(ARI)
        cell = against | {"class_name": "odd", "cluster": 1}
        assert client.get(f"{fit}/cross-table/genes", params=cell).json() == ["g0", "g3", "g6"]
        text = client.get(f"{fit}/cross-table.tsv", params=against).text
        assert text.startswith("class\tcluster 1\tcluster 2\tcluster 3\nfall\t27\t0\t0")
        other = client.get(f"{fit}/cross-table", params={"other": second}).json()
        assert other["classes"] == ["other cluster 1", "other cluster 2"]
        assert client.get(f"{fit}/cross-table").status_code == 422

        assert client.get(f"{here}/rivals", params=against).json()["study"] is None
        study = client.post(f"{here}/rivals", params=against).json()
        assert server.wait(f"/studies/{study['id']}")["status"] == "done"
        scores = client.get(f"{here}/rivals", params=against).json()["scores"]
        assert [s["ari"] for s in scores if s["n_clusters"] == 3] == pytest.approx([ARI] * 8)
        assert len(client.get(f"{fit}/figures/ari", params=against).json()["data"]) == 9
        normality = client.get(f"{fit}/normality").json()
        assert [row["transform"] for row in normality] == ["none", "standardize"]

        assert client.delete(f"{here}/classes/{against['classes']}").status_code == 204
        assert client.get(f"{fit}/cross-table", params=against).status_code == 404


def test_the_log_leaves_lognormal_clusters_the_most_normal():
    values = np.exp(three_shapes(600)[0] / 2)
    analysis = tempomix.fit(*tables_of(values), values="normalized", covariance="EII", **SETTINGS)
    checks = check_transforms(analysis.result, analysis.fit)
    found = {check.normality.transform: check.normality for check in checks}
    assert found["log"].straightness > found["sqrt"].straightness > found["none"].straightness
    assert [name for name, row in found.items() if row.is_used] == ["log-standardize"]
    clusters = [values[analysis.genes["cluster"] == cluster] for cluster in (1, 2, 3)]
    assert found["none"].skewness == pytest.approx(np.mean(list(map(stats.skew, clusters))), 1e-4)
    kurtosis = np.mean(list(map(stats.kurtosis, clusters)))
    assert found["none"].kurtosis == pytest.approx(kurtosis, 1e-4)
    validated(normality_figure(checks))
    assert len(normality_figure(checks)["data"]) == 5 * 4
