"""Command-line options, made from the settings model."""

import json
import re
from collections.abc import Callable, Iterable
from inspect import Parameter, signature
from pathlib import Path
from typing import Annotated, Any, get_origin

import typer
from pydantic.fields import FieldInfo

from tempomix.errors import InputError
from tempomix.experiment.settings.analysis import Settings
from tempomix.experiment.settings.options import Options, checked, plain_type

Counts = Annotated[
    list[Path],
    typer.Argument(
        help="A matrix with genes in rows, or a file for each sample.", metavar="COUNTS"
    ),
]
Samples = Annotated[
    Path | None, typer.Option(help="A sheet with each sample's time.", metavar="SHEET")
]
Transcripts = Annotated[
    Path | None, typer.Option(help="A table of transcripts and their genes.", metavar="TABLE")
]
_SettingsFile = Annotated[
    Path | None,
    typer.Option(
        "--settings",
        help="Start from the settings in this JSON file, such as an earlier analysis.json.",
        metavar="FILE",
    ),
]


def with_settings(
    names: Iterable[str] = (), kind: type[Options] = Settings
) -> Callable[[Callable], Callable]:
    """Give a command an option for each of these settings, or all, gathered into `settings`."""
    fields = {name: kind.model_fields[name] for name in names or kind.model_fields}

    def decorate(command: Callable) -> Callable:
        def run(settings: Path | None, **arguments: Any) -> None:
            typed = {name: arguments.pop(name) for name in fields}
            options = (_settings_in(settings) if settings else {}) | {
                name: _value(name, fields[name], value)
                for name, value in typed.items()
                if value is not None
            }
            command(settings=kind.from_options(**options), **arguments)

        own = [p for p in signature(command).parameters.values() if p.name != "settings"]
        added = {"settings": _SettingsFile} | {n: _option(n, field) for n, field in fields.items()}
        parameters = own + [
            Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
            for name, annotation in added.items()
        ]
        run.__signature__ = signature(command).replace(parameters=parameters)  # type: ignore[attr-defined]
        run.__name__, run.__doc__ = command.__name__, command.__doc__
        return run

    return decorate


def _settings_in(path: Path) -> dict[str, Any]:
    """Plain settings or, from an analysis.json, those that give the fit that it describes."""
    record = _parse_json(path.read_bytes(), path.name)
    if not isinstance(record, dict):
        raise InputError(f"{path} must hold a JSON object of settings.")
    if "settings" not in record:
        return record
    from tempomix.export.record import Record

    saved = checked(Record, record)
    if saved.edits:
        typer.echo(f"Note: the merges and splits in {path} are not repeated.", err=True)
    return saved.settings_to_repeat().model_dump()


def _option(name: str, field: FieldInfo) -> Any:
    flag, kind, text = name.replace("_", "-"), plain_type(field.annotation), field.description
    if kind == list[str]:
        text = f"{text} Repeat it for each, or write @FILE for the names in a file."
    elif get_origin(kind) is list:
        kind, text = str, f"{text} As JSON."
    extra = field.json_schema_extra
    option = typer.Option(
        f"--{flag}/--no-{flag}" if kind is bool else f"--{flag}",
        help=text,
        case_sensitive=False,
        show_default=False if field.default in (None, False) else str(field.default),
        rich_help_panel=str(extra["group"]) if isinstance(extra, dict) else "Reading the upload",
    )
    return Annotated[kind | None, option]


def _value(name: str, field: FieldInfo, typed: Any) -> Any:
    if isinstance(typed, list):
        if name.endswith("genes") and re.fullmatch(r"[^@].*\.(txt|csv|tsv|xlsx)", typed[0]):
            raise InputError(f"Write @{typed[0]} for the names in that file.")
        return [entry for item in typed for entry in _names_in(item)]
    if get_origin(plain_type(field.annotation)) is list:
        return _parse_json(typed, f"--{name.replace('_', '-')}")
    return typed


def _names_in(item: str) -> list[str]:
    if not item.startswith("@"):
        return [item]
    from tempomix.io.tables.rows import read_rows

    return [row.cells[0] for row in read_rows(Path(item[1:]))]


def _parse_json(text: str | bytes, source: str) -> Any:
    try:
        return json.loads(text)
    except ValueError as error:
        raise InputError(f"{source} is not JSON: {error}") from None
