import numpy as np
import pandas as pd
import pytest

import tempomix
from tempomix.server.api.downloads import download
from tempomix.server.jobs.execution import run_queued_jobs
from tests.support.jobs import QUICK


@pytest.fixture
def submit(client, dataset_id):
    return lambda **body: client.post("/analyses", json={"dataset_id": dataset_id} | QUICK | body)


def test_rest_gives_what_python_gives(client, jobs, submit, files):
    path = f"/analyses/{submit(seed=5).json()['id']}"
    run_queued_jobs(jobs.store, "worker")
    expected, analysis = tempomix.fit(*files, seed=5, **QUICK), client.get(path).json()
    columns = ["n_clusters", "log_likelihood", "n_parameters", "bic", "recommended"]
    pd.testing.assert_frame_equal(pd.DataFrame(analysis["bic"])[columns], expected.bic[columns])

    fit = client.get(f"{path}/fits/{analysis['recommended']}").json()
    assert fit["recommended"]
    np.testing.assert_array_equal(fit["proportions"], expected.clusters["proportion"])
    columns = ["cluster", "time", "fitted", "lower", "upper"]
    trajectories = pd.DataFrame(fit["trajectories"])[columns]
    np.testing.assert_array_equal(trajectories, expected.trajectories[columns])
    assert client.get(f"{path}/fits/7").status_code == 404
    assert client.post(f"{path}/cancel").json()["status"] == "done"


def test_without_a_worker_jobs_wait_in_line_and_say_why(client, submit):
    first, second = submit().json(), submit().json()
    assert (first["queue_position"], second["queue_position"]) == (1, 2)
    assert "No worker is alive" in second["message"]
    health = client.get("/health")
    assert (health.status_code, health.json()["worker"]) == (503, False)
    assert client.get(f"/analyses/{first['id']}/fits/2").status_code == 409

    assert client.post(f"/analyses/{first['id']}/cancel").json()["status"] == "cancelled"
    assert client.get(f"/analyses/{second['id']}").json()["queue_position"] == 1


def test_the_list_is_searched_by_words_and_the_trash_is_undone(client, submit):
    heat = submit(title="Heat shock, 100%", owner="Lab A").json()["id"]
    cold = submit(title="Cold shock in ΔÉLF3", owner="Lab B").json()["id"]

    def listed(**query):
        return [row["id"] for row in client.get("/analyses", params=query).json()["analyses"]]

    assert listed(search="SHOCK") == listed(search="counts.tsv") == [cold, heat]
    assert listed(search="%") == listed(search="shock heat") == listed(owner="Lab A") == [heat]
    assert listed(search="δélf3") == [cold]
    assert listed(offset=1, limit=1) == [heat]
    assert client.delete(f"/analyses/{heat}").json()["status"] == "cancelled"
    assert (listed(), listed(trashed=True)) == ([cold], [heat])
    assert client.post(f"/analyses/{heat}/restore").json()["status"] == "queued"
    client.delete("/trash")
    assert (listed(), listed(trashed=True)) == ([cold, heat], [])
    assert client.patch(f"/analyses/{heat}", json={"title": "Warm"}).json()["owner"] == "Lab A"
    assert listed(search="warm") == [heat]


def test_an_open_question_is_returned_and_nothing_is_queued(client):
    few_genes = "gene,0h,1h,2h\n" + "".join(f"g{i},{i},{2 * i},{3 * i}\n" for i in range(1, 40))
    dataset_id = client.post("/datasets", files={"counts": ("a.csv", few_genes)}).json()["id"]
    refusal = client.post("/analyses", json={"dataset_id": dataset_id})
    assert refusal.status_code == 422
    assert "normalization" in [question["topic"] for question in refusal.json()["questions"]]
    assert client.get("/analyses").json()["total"] == 0


def test_errors_share_one_shape(client, submit, monkeypatch):
    monkeypatch.setenv("TEMPOMIX_MAX_UPLOAD_BYTES", "1000")
    endless_form = {
        "content": iter([b"--x\r\n\r\n", b"0" * 2000]),
        "headers": {"Content-Type": "multipart/form-data; boundary=x"},
    }
    answers = [
        (404, "no such analysis", client.get("/analyses/nothing")),
        (404, "Not Found", client.get("/nothing")),
        (405, "Method", client.put("/analyses")),
        (404, "no such dataset", submit(dataset_id="nothing")),
        (422, "clusters: write auto", submit(clusters="many")),
        (422, "clustres: there is no such option; try clusters", submit(clustres=3)),
        (422, "serch: there is no such option; try search", client.get("/analyses?serch=a")),
        (422, "-F counts=@FILE", client.post("/datasets", data={"counts": "counts.tsv"})),
        (422, "application/json", client.post("/analyses", data={"dataset_id": "as a form"})),
        (413, "1,000 bytes", client.post("/datasets", files={"counts": b"0" * 2000})),
        (413, "1,000 bytes", client.post("/datasets", **endless_form)),
    ]
    for status, words, response in answers:
        assert response.status_code == status
        assert set(response.json()) == {"code", "message", "questions"}
        assert words in response.json()["message"]


@pytest.mark.parametrize("name", ['../../a"; x=\r\nSet-Cookie: b.tsv', "C:\\é\u202e/…\0.tsv"])
def test_a_file_name_stays_one_harmless_name(name):
    header = download(b"", name, "text/plain").headers["content-disposition"]
    assert header.isascii() and header.endswith(".tsv")
    assert (header.count(";"), header.count('"')) == (2, 2)
    assert not {"/", "\\", "\r", "\n"} & set(header) and "%2F" not in header
