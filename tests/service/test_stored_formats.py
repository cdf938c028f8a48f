import json
import tarfile
from pathlib import Path

import pytest

from tempomix.jobs.kind import all_kinds
from tempomix.store.archive import FORMAT_VERSION
from tempomix.store.rows import StudyRow


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_store_of_each_format_opens_whole(make_jobs, make_client, tmp_path, version):
    with tarfile.open(Path(__file__).parent / "stores" / f"format-{version}.tar.xz") as stored:
        stored.extractall(tmp_path / "data", filter="data")
    jobs, client = make_jobs(), make_client()
    expected = json.loads((tmp_path / "data" / "expected.json").read_text())
    (collection,) = client.get("/gene-sets").json()
    assert len(expected) == client.get("/analyses").json()["total"] == 4

    names = []
    for analysis_id, values in expected.items():
        analysis = client.get(f"/analyses/{analysis_id}").json()
        fit = jobs.store.result(jobs.store.analysis(analysis_id)).recommended
        assert (analysis["bic"][0]["bic"], fit.labels.tolist()) == (values["bic"], values["labels"])
        path = f"/analyses/{analysis_id}/fits/{fit.n_clusters}"
        client.get(f"{path}/files/tables.xlsx?gene_sets={collection['id']}").raise_for_status()
        names += [row["name"] for row in client.get(f"{path}/clusters").json()["clusters"]]
    assert "early" in names

    dataset_id = analysis["dataset_id"]
    assert client.get(f"/datasets/{dataset_id}").json()["n_genes"] == 40
    (classes,) = jobs.store.class_tables(dataset_id)
    assert len(jobs.store.class_table(dataset_id, classes.id)[1]) == 40
    with jobs.store.transaction() as session:
        study = session.query(StudyRow).one()
    assert len(jobs.outcomes(all_kinds()[study.kind], study.id)[0]) == 2
