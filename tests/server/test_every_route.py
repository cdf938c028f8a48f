"""Checks that walk the OpenAPI schema, and so cover a new route from its first day."""

import io
import itertools
import json
import os
import re
from types import SimpleNamespace
from zipfile import ZipFile

import openpyxl
import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from starlette.testclient import TestClient

from tempomix.server.api.app import create_app, describe_api
from tempomix.server.jobs.execution import run_queued_jobs
from tempomix.studies.kinds import RepeatedStudy
from tempomix.studies.registry import declared
from tests.support.jobs import QUICK, jobs_without_worker
from tests.support.markup import MARKUP, marked_up_experiment, marked_up_gene_sets

SCHEMA = describe_api().openapi()
OPERATIONS = [(method, path) for path, methods in SCHEMA["paths"].items() for method in methods]
LOCAL = {"Host": "localhost"}
N_EXAMPLES = int(os.environ.get("SCHEMATHESIS_EXAMPLES", 6))


@pytest.fixture(scope="module")
def furnished(tmp_path_factory):
    """A store with one of everything, all named with markup, and the parameters that reach it."""
    jobs = jobs_without_worker(data_dir=tmp_path_factory.mktemp("furnished"))
    client = TestClient(create_app(jobs), "http://localhost")

    def add(route, **request):
        response = client.post(f"/api/v1{route}", **request)
        assert response.is_success, response.text
        run_queued_jobs(jobs.store, "worker")
        return response.json()["id"]

    counts, sheet = marked_up_experiment()
    dataset_id = add("/datasets", files={"counts": counts, "samples": sheet})
    labels = {"title": MARKUP, "owner": MARKUP}
    analysis_id = add("/analyses", json={"dataset_id": dataset_id, **labels, **QUICK})
    fit = f"/analyses/{analysis_id}/fits/3"
    client.put(f"/api/v1{fit}/clusters/1", json={"name": MARKUP, "note": MARKUP})
    for study in declared(RepeatedStudy):
        add(f"{fit}/studies/{study.name}")
    classes = add(f"/analyses/{analysis_id}/classes", files={"file": marked_up_gene_sets()})
    add(f"/analyses/{analysis_id}/rivals?classes={classes}")
    gaussian = {"dataset_id": dataset_id, "model": "gaussian", "covariance": "VII", "clusters": 3}
    known = {
        "dataset_id": dataset_id,
        "analysis_id": analysis_id,
        "n_clusters": 3,
        "cluster": 1,
        "row": 0,
        "study_id": add(f"/datasets/{dataset_id}/imputations", json={"impute": "row"}),
        "classes": classes,
        "class_name": f"{MARKUP}1",
        "set": f"{MARKUP}1",
        "gene_sets": add("/gene-sets", files={"file": marked_up_gene_sets()}),
    }
    comparison_id = add(f"/datasets/{dataset_id}/imputation-comparisons")
    # Where a route's address holds one of these words, it needs other ids than the usual ones.
    special = {
        "normality": {"analysis_id": add("/analyses", json=gaussian | labels)},
        "imputation-comparisons": {"study_id": comparison_id},
    }
    schema = schemathesis.openapi.from_asgi("/openapi.json", client.app, headers=LOCAL)
    return SimpleNamespace(client=client, known=known, special=special, schema=schema)


def responses_of_every_reading_route(furnished):
    fit = f"/api/v1/analyses/{furnished.known['analysis_id']}/fits/3"
    files = furnished.client.get(f"{fit}/files?gene_sets={furnished.known['gene_sets']}").json()
    open_choices = {
        "name": [*(file["name"] for file in files), "normality.tsv"],
        "study": [study.name for study in declared(RepeatedStudy)],
    }
    for method, path in OPERATIONS:
        if method != "get" and "/figures/" not in path:
            continue
        parameters = SCHEMA["paths"][path][method].get("parameters", [])
        choices = {
            p["name"]: values
            for p in parameters
            if p["in"] == "path" or p["name"] == "format"
            if (values := p["schema"].get("enum") or open_choices.get(p["name"]))
        }
        for chosen in itertools.product(*choices.values()):
            given = furnished.known | dict(zip(choices, chosen, strict=True))
            for word, ids in furnished.special.items():
                given |= ids if word in path.format_map(given) else {}
            query = {p["name"] for p in parameters if p["in"] == "query"} & given.keys()
            url, options = path.format_map(given), {name: given[name] for name in query}
            yield url, furnished.client.request(method, url, params=options)


def faults_in(name, content):
    """Where MARKUP would act, in a file of this name."""
    if name.endswith(".zip"):
        with ZipFile(io.BytesIO(content)) as archive:
            escaping = [member for member in archive.namelist() if ".." in member.split("/")]
            inner = [faults_in(member, archive.read(member)) for member in archive.namelist()]
        return [*escaping, *itertools.chain(*inner)]
    if name.endswith(".xlsx"):
        rows = [row for sheet in openpyxl.load_workbook(io.BytesIO(content)) for row in sheet]
        return [cell.value for row in rows for cell in row if cell.data_type == "f"]
    if name.endswith((".tsv", ".csv")):
        return re.findall(rb'(?:^|[\t,])"?=1\+1', content, re.MULTILINE)
    return re.findall(rb".{30}<a href=x", content) if name.endswith(".html") else []


def labels_of(figure):
    """All that Plotly may read as HTML. It shows `customdata` only where a template says so."""
    for trace in figure["data"]:
        if "%{customdata" not in json.dumps(trace):
            trace.pop("customdata", None)
    return json.dumps(figure).encode()


def test_markup_stays_text_in_every_figure_header_and_download(furnished):
    faults, checked = {}, set()
    for url, response in responses_of_every_reading_route(furnished):
        # No worker stays alive here, so the health check may rightly fail.
        assert response.is_success or url.endswith("/health"), (url, response.text)
        name, content = "", response.content
        if "/figures/" in url:
            name, content = "figure.html", labels_of(response.json())
        if disposition := response.headers.get("content-disposition"):
            name = re.fullmatch(r"attachment; filename=\"([\w.+-]+)\"; [\w*='%.-]+", disposition)[1]
        faults[response.url, name] = faults_in(name, content)[:3]
        checked.add(name.rpartition(".")[2])
    assert {url: found for url, found in faults.items() if found} == {}
    assert checked >= {"html", "tsv", "csv", "xlsx", "zip"}


@pytest.mark.parametrize(
    ("method", "path"), sorted(OPERATIONS, key=lambda operation: operation[0] == "delete")
)
def test_schemathesis_finds_no_server_error(furnished, method, path):
    operation = furnished.schema[path][method]
    cases = st.one_of([operation.as_strategy(mode) for mode in schemathesis.GenerationMode])

    @settings(
        max_examples=N_EXAMPLES,
        derandomize=True,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(cases, st.integers(0, 7))
    def check(case, die):
        if die < 7:  # made-up ids would stop nearly every request at a 404
            for given_values in (case.path_parameters, case.body):
                if isinstance(given_values, dict):
                    ids = {"dataset_id", "analysis_id", "study_id", "n_clusters"}
                    given_values.update({k: furnished.known[k] for k in ids & given_values.keys()})
            if die % 2 and any(parameter.name == "gene_sets" for parameter in operation.query):
                case.query = {**case.query, "gene_sets": furnished.known["gene_sets"]}
        response = case.call(headers=LOCAL)
        assert response.status_code != 403, "the guard must let the request through"
        assert response.status_code < 500 or path.endswith("/health"), case.as_curl_command()

    check()
