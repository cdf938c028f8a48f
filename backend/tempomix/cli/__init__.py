"""The `tempomix` command."""

import atexit
import gc
import os
import sys
from importlib import import_module
from pkgutil import iter_modules
from typing import Annotated

import typer

from tempomix import __version__
from tempomix.cli import commands
from tempomix.errors import InputError


def main() -> None:
    # Loading the libraries makes many lasting objects. Scanning them for garbage over and
    # over, and once more on the way out, would take a fifth of a short command's time.
    gc.set_threshold(1_000_000)
    atexit.register(gc.freeze)
    # Arrow's own memory pool keeps what it frees. The system's lets NumPy reuse that memory.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    app = typer.Typer(
        help="Find the groups of genes that move together over time.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        callback=_global_options,
    )
    for module in iter_modules(commands.__path__):
        app.add_typer(import_module(f"{commands.__name__}.{module.name}").app)
    try:
        app(prog_name="tempomix")
    except InputError as error:
        _stop(str(error))
    except OSError as error:
        _stop(f"{error.filename}: {error.strerror}." if error.filename else str(error))


def _stop(message: str) -> None:
    print(f"Error: {message}", file=sys.stderr)
    sys.exit(2)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"tempomix {__version__}")
        raise typer.Exit


def _global_options(
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Print the version.")
    ] = False,
) -> None:
    pass
