"""A whole store as one zip file, which any kind of store can take in. Both may be in use."""

import json
import re
import shutil
import zlib
from datetime import datetime
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from sqlalchemy import Connection, select

from tempomix.errors import InputError
from tempomix.server.store.archive import replacing
from tempomix.server.store.database import insert_for
from tempomix.server.store.errors import NewerFormat
from tempomix.server.store.format import FORMAT_VERSION
from tempomix.server.store.rows import (
    ClassTableRow,
    DatasetRow,
    GeneSetsRow,
    JobRow,
    Moment,
    Row,
    WorkerRow,
)
from tempomix.server.store.store import Store
from tempomix.server.store.upgrades import UPGRADES

ROWS = "rows.json"
TABLES = [table for table in Row.metadata.sorted_tables if table is not WorkerRow.__table__]

Rows = dict[str, list[dict[str, Any]]]


def back_up(store: Store, path: Path) -> int:
    """Returns the number of analyses. The token is left out, so a backup grants no access."""
    rows = _snapshot(store)
    for job in rows["jobs"]:
        if job["status"] == "running":
            job.update(status="queued", worker_id=None, progress=0, message="", outline=None)
    with (
        replacing(path, mode=0o600) as file,
        ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as backup,
    ):
        contents = {"format": FORMAT_VERSION, "tables": rows}
        backup.writestr(ROWS, json.dumps(contents, default=datetime.isoformat))
        for stored in _files_of(store, rows):
            if not stored.exists():
                raise InputError(f"{stored} is gone. If the trash was being emptied, try again.")
            backup.write(stored, stored.relative_to(store.config.data_dir))
    return len(rows["analyses"])


def restore(store: Store, path: Path) -> int:
    """Add what the store lacks, and change nothing that it has. Returns the analyses added."""
    try:
        with ZipFile(path) as backup:
            contents = json.loads(backup.read(ROWS))
            if contents["format"] > FORMAT_VERSION:
                raise NewerFormat(path)
            for upgrade in UPGRADES[contents["format"] - 1 :]:
                contents["tables"] = {
                    table: [upgrade.row(table, row) for row in rows]
                    for table, rows in contents["tables"].items()
                }
            _check_names(contents["tables"])
            # Files first, so that no row is ever seen without them.
            for stored in _files_of(store, contents["tables"]):
                if not stored.exists():
                    name = stored.relative_to(store.config.data_dir).as_posix()
                    with backup.open(name) as source, replacing(stored) as target:
                        shutil.copyfileobj(source, target)
    except (BadZipFile, zlib.error, KeyError, json.JSONDecodeError):
        raise InputError(f"{path} is not a whole Tempomix backup. Nothing was restored.") from None
    with store.engine.begin() as connection:
        return _insert(store, connection, contents["tables"])


def _snapshot(store: Store) -> Rows:
    with store.engine.connect() as connection:
        if store.engine.name == "sqlite":
            connection.exec_driver_sql("BEGIN")
        else:
            connection.execution_options(isolation_level="REPEATABLE READ")
        return {
            table.name: [dict(row) for row in connection.execute(select(table)).mappings()]
            for table in TABLES
        }


def _check_names(rows: Rows) -> None:
    """Ids and file names become paths, so they must be of the kind that a store makes."""
    names = [row["id"] for table in rows.values() for row in table if "id" in row]
    names += [name for job in rows["jobs"] for name in _result_files(job["outline"])]
    names += [str(job["attempt"]) for job in rows["jobs"]]
    if not all(re.fullmatch(r"\w+(\.zip)?", name) for name in names):
        raise InputError("This backup names a file outside the store. Nothing was restored.")


def _result_files(outline: dict[str, Any] | None) -> list[str]:
    return [outline["base_file"], *outline["fit_files"]] if outline else []


def _files_of(store: Store, rows: Rows) -> list[Path]:
    paths = [
        store.value_file(table(**row))
        for table in (DatasetRow, GeneSetsRow, ClassTableRow)
        for row in rows[table.__tablename__]
    ]
    for job in (JobRow(**row) for row in rows["jobs"] if row["status"] == "done"):
        result = [store.attempt_folder(job) / name for name in _result_files(job.outline)]
        paths += result or [store.value_file(job)]
    return paths


def _insert(store: Store, connection: Connection, rows: Rows) -> int:
    n_analyses = 0
    for table in TABLES:
        moments = [column.name for column in table.columns if isinstance(column.type, Moment)]
        insert = insert_for(store.engine)(table).on_conflict_do_nothing()
        insert = insert.returning(*table.primary_key)
        for row in rows[table.name]:
            times = {name: datetime.fromisoformat(row[name]) for name in moments if row[name]}
            is_new = connection.execute(insert, row | times).first() is not None
            n_analyses += is_new and table.name == "analyses"
    return n_analyses
