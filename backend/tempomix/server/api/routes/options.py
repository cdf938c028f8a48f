"""The settings of an analysis, described for a form."""

from typing import Any, Literal

from fastapi import APIRouter
from pydantic import BaseModel

from tempomix.experiment.settings.analysis import Settings

router = APIRouter(tags=["analyses"])

Kind = Literal["boolean", "choice", "integer", "number", "text", "names", "matrix"]


class Option(BaseModel):
    name: str
    group: str
    title: str
    description: str
    kind: Kind
    choices: list[str]
    default: bool | int | float | str | None


@router.get("/options")
def list_options() -> list[Option]:
    """The settings that say how to fit, with their defaults and help texts."""
    return options_of(Settings)


def options_of(model: type[BaseModel]) -> list[Option]:
    fields = model.model_json_schema()["properties"]
    return [_option(name, field) for name, field in fields.items() if "group" in field]


def _option(name: str, field: dict[str, Any]) -> Option:
    variants = field.get("anyOf", [field])
    choices = [
        choice
        for variant in variants
        for choice in variant.get("enum", [variant["const"]] if "const" in variant else [])
    ]
    kind = variants[0]["type"]
    if kind == "array":
        kind = "matrix" if variants[0]["items"].get("type") == "array" else "names"
    elif kind == "string":
        kind = "choice" if choices else "text"
    return Option.model_validate(field | {"name": name, "kind": kind, "choices": choices})
