import json
import re
from datetime import timedelta
from pathlib import Path
from zipfile import ZipFile

import pandas as pd
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from tempomix.errors import InputError
from tempomix.experiment.settings.analysis import Settings
from tempomix.server.api.analysis_view import view_of
from tempomix.server.jobs.execution import run_queued_jobs
from tempomix.server.store.backup import ROWS, back_up, restore
from tempomix.server.store.config import ServerConfig
from tempomix.server.store.errors import NewerFormat, NotFound
from tempomix.server.store.rows import Row, now
from tempomix.server.store.store import Store
from tempomix.server.store.trash import delete_expired, empty_trash
from tests.support.jobs import QUICK


def contents_of(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def analysis(jobs, dataset_id):
    row = jobs.analyse(dataset_id, Settings(**QUICK))
    run_queued_jobs(jobs.store, "worker")
    return jobs.store.analysis(row.id)


def test_genes_left_to_the_noise_component_are_not_listed_as_clustered(jobs, dataset_id):
    row = jobs.analyse(dataset_id, Settings(model="gaussian", noise=True, clusters="2"))
    run_queued_jobs(jobs.store, "worker")
    row = jobs.store.analysis(row.id)
    labels = jobs.store.result(row).recommended.labels
    assert view_of(row, jobs).n_clustered == (labels > 0).sum() < len(labels)


def test_the_migrations_make_the_tables_that_the_code_expects(jobs):
    with jobs.store.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Row.metadata) == []


def test_a_store_from_a_newer_version_is_refused_untouched(jobs, analysis):
    store = jobs.store
    with store.engine.begin() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    store.engine.dispose()
    before = contents_of(store.config.data_dir)
    with pytest.raises(NewerFormat, match="newer version"):
        Store.open(store.config)
    assert contents_of(store.config.data_dir) == before


def test_the_trash_keeps_an_analysis_until_its_time_is_up(jobs, analysis):
    store = jobs.store
    store.add_class_table(analysis.dataset_id, "classes", pd.DataFrame({"gene": ["a"]}))
    store.edit_analysis(analysis.id, trashed_at=now() - timedelta(days=29))
    delete_expired(store)
    assert len(store.result(store.analysis(analysis.id)).fits) == 2

    store.edit_analysis(analysis.id, trashed_at=now() - timedelta(days=31))
    delete_expired(store)
    with pytest.raises(NotFound):
        store.analysis(analysis.id)
    assert not list(store.config.data_dir.rglob("*.zip"))


def test_emptying_the_trash_spares_what_others_use(jobs, analysis, dataset):
    store = jobs.store
    child = jobs.analyse(analysis.dataset_id, Settings(**QUICK), parent_id=analysis.id)
    not_yet_analysed = store.add_dataset(dataset)
    store.edit_analysis(analysis.id, trashed_at=now())
    empty_trash(store, now())
    delete_expired(store)

    fresh = Store.open(store.config)
    run_queued_jobs(fresh, "worker")
    assert fresh.analysis(child.id).parent_id is None
    assert fresh.analysis(child.id).job.status == "done"
    assert fresh.dataset(not_yet_analysed).checksum == dataset.checksum


def test_a_restore_adds_to_a_store_and_runs_what_was_running(jobs, analysis, make_jobs, tmp_path):
    running = jobs.analyse(analysis.dataset_id, Settings(**QUICK))
    jobs.queue.claim("worker")
    assert back_up(jobs.store, tmp_path / "backup.zip") == 2

    other = make_jobs(data_dir=tmp_path / "other").store
    assert restore(other, tmp_path / "backup.zip") == 2
    other.edit_analysis(analysis.id, title="Renamed since")
    assert restore(other, tmp_path / "backup.zip") == 0
    run_queued_jobs(other, "another worker")

    assert other.analysis(analysis.id).title == "Renamed since"
    assert other.analysis(analysis.id).created_at == analysis.created_at
    for row in (analysis, running):
        posteriors = other.result(other.analysis(row.id)).recommended.posteriors
        assert (posteriors == jobs.store.result(analysis).recommended.posteriors).all()


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda rows: rows.update(format=99), "newer version"),
        (lambda rows: rows["tables"]["datasets"][0].update(id="missing"), "not a whole"),
        (lambda rows: rows["tables"]["datasets"][0].update(id="../../x"), "outside the store"),
        (lambda rows: rows["tables"]["jobs"][0].update(id="..", status="queued"), "outside the"),
    ],
)
def test_a_bad_backup_restores_nothing(jobs, analysis, make_jobs, tmp_path, damage, message):
    back_up(jobs.store, tmp_path / "good.zip")
    with ZipFile(tmp_path / "good.zip") as good, ZipFile(tmp_path / "bad.zip", "w") as bad:
        rows = json.loads(good.read(ROWS))
        damage(rows)
        for name in good.namelist():
            bad.writestr(name, json.dumps(rows) if name == ROWS else good.read(name))
    other = make_jobs(data_dir=tmp_path / "other").store
    with pytest.raises(InputError, match=message):
        restore(other, tmp_path / "bad.zip")
    assert other.analyses() == ([], 0)


def test_a_backup_damaged_in_transit_is_refused_in_words(jobs, tmp_path):
    path = tmp_path / "backup.zip"
    back_up(jobs.store, path)
    content = bytearray(path.read_bytes())
    content[content.index(ROWS.encode()) + len(ROWS)] = 0xFF  # no deflate block begins so
    path.write_bytes(content)
    with pytest.raises(InputError, match="not a whole"):
        restore(jobs.store, path)


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("MAX_JOB_MEMORY", "plenty", "TEMPOMIX_MAX_JOB_MEMORY"),
        ("USER_HEADER", "X-User", "needs TEMPOMIX_TRUSTED_PROXIES"),
        ("TRUSTED_PROXIES", "127.0.0.1, proxy", "TEMPOMIX_TRUSTED_PROXIES"),
        ("DATABASE_URL", "mysql://localhost/x", "postgresql://"),
        ("BROKER_URL", "localhost:6379", "TEMPOMIX_BROKER_URL"),
    ],
)
def test_a_wrong_setting_is_named(monkeypatch, tmp_path, name, value, message):
    monkeypatch.setenv(f"TEMPOMIX_{name}", value)
    with pytest.raises(InputError, match=message):
        Store.open(ServerConfig.load(data_dir=tmp_path))


def test_every_setting_is_in_the_manual():
    manual = (Path(__file__).parents[2] / "docs" / "server.md").read_text()
    documented = set(re.findall(r"^\| `TEMPOMIX_(\w+)`", manual, re.MULTILINE))
    assert {name.upper() for name in ServerConfig.model_fields} <= documented
