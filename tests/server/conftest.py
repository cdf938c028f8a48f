from functools import partial

import pytest
from starlette.testclient import TestClient

from tempomix.io.dataset import read_dataset
from tempomix.server.api.app import create_app
from tests.support.jobs import jobs_without_worker, write_small_experiment


@pytest.fixture(scope="session")
def files(tmp_path_factory):
    return write_small_experiment(tmp_path_factory.mktemp("experiment"))


@pytest.fixture(scope="session")
def dataset(files):
    return read_dataset(*files)


@pytest.fixture
def make_jobs(tmp_path):
    return partial(jobs_without_worker, data_dir=tmp_path / "data")


@pytest.fixture
def jobs(make_jobs):
    return make_jobs()


@pytest.fixture
def dataset_id(jobs, dataset):
    return jobs.store.add_dataset(dataset)


@pytest.fixture
def make_client(make_jobs):
    def make(peer="127.0.0.1", **config):
        app = create_app(make_jobs(**config))
        return TestClient(app, "http://localhost/api/v1", client=(peer, 1))

    return make


@pytest.fixture
def client(make_client):
    return make_client()
