"""Every interface gives the same files, and the shell checks its inputs before it fits."""

import io
import re
import subprocess
from zipfile import ZipFile

import pandas as pd
import pytest
from starlette.testclient import TestClient

import tempomix
from tempomix.cli.fitting import fit_and_save
from tempomix.errors import InputError
from tempomix.experiment.settings.analysis import Settings
from tempomix.export.findings import USUAL_TABLES
from tempomix.server.api.app import create_app
from tempomix.server.jobs.execution import run_queued_jobs
from tests.support.jobs import jobs_without_worker
from tests.support.server import TEMPOMIX

SETTINGS = {"model": "gaussian", "covariance": "VII", "clusters": "3"}
TABLES = {*USUAL_TABLES, "normality", "subclusters", "enrichment", "multiple_imputation"}
TABLES.remove("contrasts")  # The study has one condition.


@pytest.fixture
def inputs(study, tmp_path):
    counts, sheet, truth = study
    gapped = counts.astype("Int64")
    gapped.iloc[::5, 2] = None
    gapped.to_csv(tmp_path / "counts.csv")
    counts.to_csv(tmp_path / "complete.csv")
    sheet.to_csv(tmp_path / "sheet.csv", index=False)
    sets = truth.assign(cluster="set " + truth["cluster"].map(str))
    sets.to_csv(tmp_path / "sets.csv", index=False)
    (tmp_path / "mouse.gmt").write_text("liver\tset\tAlb\tApoa1\n")
    (tmp_path / "empty.gmt").write_text("")
    return tmp_path


def test_every_study_reaches_every_download_of_every_interface(inputs):
    flags = [f"--{name}={value}" for name, value in SETTINGS.items()]
    studies = ["--gene-sets=sets.csv", "--draws=3", "--study=stability"]
    command = [TEMPOMIX, "fit", "counts.csv", "--samples=sheet.csv", "--out=shell"]
    subprocess.run([*command, *flags, *studies], cwd=inputs, check=True)

    analysis = tempomix.fit(inputs / "counts.csv", inputs / "sheet.csv", **SETTINGS)
    analysis = analysis.with_gene_sets(inputs / "sets.csv").with_multiple_imputation(3)
    analysis.with_stability().save(inputs / "python")

    jobs = jobs_without_worker(data_dir=inputs / "data")
    client = TestClient(create_app(jobs), "http://localhost/api/v1")

    def add(route, **request):
        made = client.post(route, **request).raise_for_status().json()["id"]
        run_queued_jobs(jobs.store, "worker")
        return made

    def upload(name):
        return name, (inputs / name).read_bytes()

    dataset = add(
        "/datasets", files={"counts": upload("counts.csv"), "samples": upload("sheet.csv")}
    )
    route = f"/analyses/{add('/analyses', json={'dataset_id': dataset} | SETTINGS)}"
    fit = f"{route}/fits/{client.get(route).json()['bic'][0]['id']}"
    add(f"{fit}/multiple-imputation?draws=3")
    add(f"{fit}/studies/stability")
    client.params = {"gene_sets": add("/gene-sets", files={"file": upload("sets.csv")})}
    ZipFile(io.BytesIO(client.get(f"{fit}/files/all.zip").content)).extractall(inputs / "rest")

    expected = {
        *(f"{table}.tsv" for table in TABLES),
        "analysis.json",
        "methods.txt",
        "report.html",
    }
    for interface in ("shell", "python", "rest"):
        files = {path.name: path.read_text() for path in (inputs / interface).glob("[a-z]*")}
        assert files.keys() == expected
        for name in expected - {"report.html"}:
            assert files[name] == (inputs / "shell" / name).read_text(), (interface, name)
        assert "in 3 draws (multiple imputation)" in files["methods.txt"]
        drawn = set(re.findall(r'<figure><div id="([\w-]+)"', files["report.html"]))
        assert drawn >= {"normality", "stability", "enrichment", "multiple-imputation"}
    listed = {file["name"] for file in client.get(f"{fit}/files").json()}
    assert listed == expected | {"all.zip", "tables.xlsx"}
    workbook = io.BytesIO(client.get(f"{fit}/files/tables.xlsx").content)
    assert pd.read_excel(workbook, sheet_name=None).keys() == TABLES


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"gene_sets": "empty.gmt"}, "empty"),
        ({"gene_sets": "mouse.gmt"}, "No gene of mouse"),
        ({"gene_sets": "sets.csv", "out": "mine"}, "overwrite .*enrichment.tsv"),
        ({"repeats": {"multiple-imputation": 3}, "counts": "complete.csv"}, "nothing to draw"),
        ({"repeats": {"stabilty": None}}, "no study stabilty"),
        ({"out": "counts.csv/results"}, "Nothing can be written"),
    ],
)
def test_the_shell_refuses_an_unusable_input_before_it_fits(inputs, changes, message):
    (inputs / "mine").mkdir()
    (inputs / "mine" / "enrichment.tsv").write_text("from another tool")
    given = {"counts": "counts.csv", "gene_sets": None, "repeats": {}, "out": "out"} | changes
    progress = []
    with pytest.raises(InputError, match=message):
        fit_and_save(
            ([inputs / given["counts"]], inputs / "sheet.csv", None),
            Settings(),
            given["gene_sets"] and inputs / given["gene_sets"],
            given["repeats"],
            inputs / given["out"],
            lambda *now: progress.append(now),
        )
    assert progress == []


def test_a_study_that_turns_out_impossible_does_not_cost_the_fit(study, inputs):
    counts = study[0].astype("Int64")
    counts.iloc[0] = None
    counts.to_csv(inputs / "counts.csv")
    files, repeats = (
        ([inputs / "counts.csv"], inputs / "sheet.csv", None),
        {"multiple-imputation": 2},
    )
    with pytest.raises(InputError, match="No clustered gene"):
        fit_and_save(files, Settings(clusters="2"), None, repeats, inputs / "out", lambda *_: None)
    assert pd.read_table(inputs / "out" / "genes.tsv")["cluster"].nunique() == 2
