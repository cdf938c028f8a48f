"""Commands that run and look after a server."""

import gc
import os
import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tempomix.errors import InputError

if TYPE_CHECKING:
    from tempomix.server.store.config import ServerConfig

app = typer.Typer()

DataDir = Annotated[
    Path | None,
    typer.Option(help="Where uploads and results are kept. By default, in your user data folder."),
]


@app.command()
def serve(
    host: Annotated[
        str | None,
        typer.Option(help="By default 127.0.0.1. Any other machine then needs a token."),
    ] = None,
    port: Annotated[int | None, typer.Option(help="By default 8000.")] = None,
    data_dir: DataDir = None,
) -> None:
    """Start the web app."""
    config = _configure(host=host, port=port, data_dir=data_dir)
    from tempomix.server.api.server import serve

    # Uvicorn raises the signal again once it has stopped. Exiting lets the worker stop first.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    serve(config)


@app.command()
def worker(
    check: Annotated[
        bool, typer.Option("--check", help="Start none: exit with 1 unless one is alive here.")
    ] = False,
    data_dir: DataDir = None,
) -> None:
    """Run a lab server's jobs, one at a time. Start as many as you like."""
    config = _configure(data_dir=data_dir)
    if not config.broker_url:
        raise InputError("Set TEMPOMIX_BROKER_URL. Without it, `tempomix serve` runs its own jobs.")
    from tempomix.server.jobs.supervisor import Supervisor, is_working_here
    from tempomix.server.store.store import Store

    if check:
        raise typer.Exit(0 if is_working_here(Store(config)) else 1)
    os.nice(10)  # on a host shared with the API, pages come before fits
    supervisor = Supervisor(Store.open(config))
    for ending in (signal.SIGINT, signal.SIGTERM):
        signal.signal(ending, lambda *_: supervisor.stop())
    supervisor.run()


@app.command()
def token(
    rotate: Annotated[
        bool, typer.Option("--rotate", help="Replace it, which signs everyone out at once.")
    ] = False,
    data_dir: DataDir = None,
) -> None:
    """Print the server's access token."""
    from tempomix.server.api.token import current_token, rotate_token

    print((rotate_token if rotate else current_token)(_existing(data_dir).data_dir))


@app.command()
def backup(
    file: Annotated[Path, typer.Argument(dir_okay=False, help="The zip file to write.")],
    data_dir: DataDir = None,
) -> None:
    """Save every upload, analysis and gene set to one file. The server may be running."""
    from tempomix.server.store.backup import back_up
    from tempomix.server.store.store import Store

    if file.exists():
        raise InputError(f"{file} exists. Name a new file.")
    print(f"Analyses saved in {file}: {back_up(Store.open(_existing(data_dir)), file)}")


@app.command()
def restore(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="A backup.")],
    data_dir: DataDir = None,
) -> None:
    """Add a backup to a store, changing nothing that is there. The server may be running."""
    from tempomix.server.store import backup
    from tempomix.server.store.store import Store

    print(f"Analyses added: {backup.restore(Store.open(_configure(data_dir=data_dir)), file)}")


def _configure(**options: Any) -> "ServerConfig":
    from tempomix.server.jobs.logs import set_up_logging
    from tempomix.server.store.config import ServerConfig

    gc.set_threshold(100_000)  # unlike a short command, a server has to collect its garbage
    config = ServerConfig.load(**options)
    set_up_logging(config.log_level)
    return config


def _existing(data_dir: Path | None) -> "ServerConfig":
    """A mistyped folder must not yield an empty backup, or a token that no server knows."""
    config = _configure(data_dir=data_dir)
    if not (config.data_dir if config.database_url else config.sqlite_file).exists():
        raise InputError(f"There is no store in {config.data_dir}. Name it with --data-dir.")
    return config
