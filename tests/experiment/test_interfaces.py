import json
import shlex

import pandas as pd
import pytest
from typer.testing import CliRunner

import tempomix
from tempomix.cli.commands.inspect import app
from tempomix.experiment.example import as_tables
from tempomix.stats.simulation.counts import realistic_experiment
from tests.support.server import running_server

ASKING = {
    "normalization": "id,0h,1h\na,1,2\nb,3,4",
    "values": "id,0h,1h\na,0.5,0.5\nb,999999.5,999999.5",
    "orientation": "x,a,b\n0h,-1,2\n1h,3,4",
    "time": "id,t0,t5\na,-1,2\nb,3,4",
    "numbers": "id;0h;1h\na;1,500;-2\nb;3;4",
}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with running_server(tmp_path_factory.mktemp("server")) as running:
        yield running


@pytest.fixture(scope="module")
def tables():
    return as_tables(realistic_experiment(2000, 3, times=(0, 1, 4, 12), seed=1))[:2]


def post(server, text, name="m.csv"):
    return server.client.post("/datasets", files={"counts": (name, text)})


def inspected(*arguments):
    return json.loads(CliRunner().invoke(app, [*map(str, arguments), "--json"]).stdout)


@pytest.mark.parametrize("topic", ASKING)
def test_a_question_is_the_same_everywhere_and_its_answers_work(server, tmp_path, topic):
    path = tmp_path / "m.csv"
    path.write_text(ASKING[topic])
    read = post(server, ASKING[topic]).json()
    [question] = read["questions"]
    assert question["topic"] == topic
    assert inspected(path).items() <= read.items()
    assert tempomix.inspect(path).model_dump() == inspected(path)
    refusal = server.client.post("/analyses", json={"dataset_id": read["id"]})
    assert (refusal.status_code, refusal.json()["questions"]) == (422, [question])

    assert inspected(path, *shlex.split(question["option"]))["questions"] == []
    for choice in question["choices"]:
        preview = server.client.post(f"/datasets/{read['id']}/preview", json=choice["settings"])
        assert topic not in [each["topic"] for each in preview.json()["questions"]]


def test_the_summary_for_people_keeps_names_as_text(tmp_path):
    path = tmp_path / "m.csv"
    path.write_text("id,[red]_0h,\x1b[2J_1h\na,1,2")
    output = CliRunner().invoke(app, [str(path)]).stdout
    assert "[red]_0h" in output
    assert "\x1b" not in output


def test_a_refusal_names_the_cell(server):
    answer = post(server, "id,0h,1h\na,1,2\nb,3,four")
    assert answer.status_code == 422
    assert 'm.csv, line 3, column "1h"' in answer.json()["message"]


def test_a_sheet_can_follow_the_matrix(server):
    first = post(server, "id,a,b\nx,1,2").json()
    sheet = {"samples": ("s.csv", "sample,time\nb,2 h\na,30 min")}
    second = server.client.post(f"/datasets/{first['id']}/samples", files=sheet).json()
    assert [sample["time"] for sample in second["samples"]] == [30, 120]
    assert server.client.get(f"/datasets/{first['id']}").json() == first


def test_typed_times_take_the_unit_of_the_table(server):
    def typed(cells, unit):
        return server.client.post("/datasets/times", json={"cells": cells, "unit": unit}).json()

    assert typed(["0,5", "", "90m", "1 day"], "hour")["times"] == [0.5, None, 1.5, 24]
    assert typed(["20m", "1h"], None) == {"times": [20, 60], "unit": "minute"}
    assert '"soon" is not a time' in typed(["soon"], None)["message"]


def test_filter_counts_foretell_the_analysis(server, tables):
    settings = {"min_count": 30, "min_fold_change": 2.5}
    dataset = post(server, tables[0].to_csv()).json()["id"]
    counts = server.client.post(f"/datasets/{dataset}/filter", json=settings).json()
    genes = tempomix.fit(*tables, clusters=2, **settings).genes
    assert counts["n_passed"] == genes["cluster"].count()
    set_aside = genes["status"][genes["cluster"].isna()].value_counts().to_dict()
    assert {reason: n for reason, n in counts["failed"].items() if n} == set_aside
    assert len(set_aside) >= 3


def test_shuffled_files_give_the_same_clusters(tables, tmp_path):
    def clusters(counts, sheet):
        counts.to_csv(tmp_path / "m.csv")
        sheet.to_csv(tmp_path / "s.csv", index=False)
        genes = tempomix.fit(tmp_path / "m.csv", tmp_path / "s.csv", clusters=3).genes
        return genes.set_index("gene")["cluster"].sort_index()

    counts, sheet = tables
    shuffled = counts.sample(frac=1, random_state=0).sample(frac=1, axis=1, random_state=1)
    pd.testing.assert_series_equal(
        clusters(counts, sheet), clusters(shuffled, sheet.sample(frac=1, random_state=2))
    )
