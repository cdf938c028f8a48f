"""Connecting to SQLite or PostgreSQL, and bringing its tables up to date."""

from pathlib import Path
from typing import Any

from filelock import FileLock
from sqlalchemy import URL, Engine, create_engine, event, make_url
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import ArgumentError, OperationalError

from tempomix.errors import InputError
from tempomix.server.store.config import ServerConfig
from tempomix.server.store.errors import NewerFormat

MIGRATIONS = Path(__file__).with_name("migrations")
MIGRATION_LOCK = 0x7E3B0  # any number will do, if every process takes the same one


def connect(config: ServerConfig) -> Engine:
    url = _url_of(config)
    pool: dict[str, Any] = {"pool_size": 20, "max_overflow": 0, "hide_parameters": True}
    if url.get_backend_name() == "postgresql":
        timeouts = {"connect_timeout": 5, "tcp_user_timeout": 10_000}
        return create_engine(url, pool_pre_ping=True, connect_args=timeouts, **pool)
    engine = create_engine(url, connect_args={"timeout": 30}, **pool)
    event.listen(engine, "connect", _set_up_sqlite)
    return engine


def _url_of(config: ServerConfig) -> URL:
    if config.database_url is None:
        return URL.create("sqlite", database=str(config.sqlite_file))
    try:
        url = make_url(config.database_url)
    except (ArgumentError, ValueError):
        url = None
    if url is None or url.get_backend_name() not in ("postgresql", "postgres", "sqlite"):
        raise InputError("Write TEMPOMIX_DATABASE_URL as postgresql://USER:PASSWORD@HOST/NAME.")
    return url if url.get_backend_name() == "sqlite" else url.set(drivername="postgresql+psycopg")


def _set_up_sqlite(connection: Any, _: object) -> None:
    connection.execute("PRAGMA foreign_keys = ON")
    connection.create_function("lower", 1, str.lower)  # SQLite's own knows only ASCII
    # A short write-ahead log is soon reused, so a job's failure can be recorded on a full disk.
    connection.execute("PRAGMA wal_autocheckpoint = 64")


def insert_for(engine: Engine) -> Any:
    """The database's own `insert`, which supports ON CONFLICT."""
    return sqlite.insert if engine.name == "sqlite" else postgresql.insert


def migrate(engine: Engine, data_dir: Path) -> None:
    """Safe for many processes to call at once: one migrates while the others wait."""
    from alembic import command
    from alembic.config import Config
    from alembic.migration import MigrationContext
    from alembic.script import ScriptDirectory

    known = [script.revision for script in ScriptDirectory(MIGRATIONS).walk_revisions()]
    try:
        with engine.connect() as connection:
            current = MigrationContext.configure(connection).get_current_revision()
    except OperationalError as error:
        raise InputError(f"The database at {engine.url} cannot be opened: {error.orig}") from None
    if current == known[0]:
        return
    if current is not None and current not in known:
        engine.dispose()
        raise NewerFormat(f"The store at {engine.url}")

    with FileLock(data_dir / "migration.lock"), engine.begin() as connection:
        if engine.name == "sqlite":
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        else:
            connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({MIGRATION_LOCK})")
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        command.upgrade(config, "head")
