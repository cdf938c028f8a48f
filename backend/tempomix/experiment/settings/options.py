"""What every model of options shares. Light to import: the command line needs it."""

from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from types import NoneType, UnionType
from typing import Any, Self, TypeVar, Union, get_args, get_origin

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from tempomix.errors import InputError

OptionsT = TypeVar("OptionsT", bound=BaseModel)


class Options(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @classmethod
    def from_options(cls, **options: Any) -> Self:
        return checked(cls, options)


def checked(kind: type[OptionsT], options: Mapping[str, Any]) -> OptionsT:
    """Build any model of options, with a plain message for a wrong one."""
    if unknown := options.keys() - kind.model_fields.keys():
        raise InputError(unknown_name(min(unknown), kind.model_fields))
    try:
        return kind(**options)
    except ValidationError as error:
        raise InputError(in_words(error.errors(), kind.model_fields)) from None


def in_words(problems: Sequence[Mapping[str, Any]], known: Iterable[str]) -> str:
    """Pydantic's complaints, with one for each name at most."""
    texts: dict[str, str] = {}
    for problem in problems:
        name = str(next(iter(problem["loc"]), ""))
        text = problem["msg"].removeprefix("Value error, ")
        if problem["type"] == "extra_forbidden" and len(problem["loc"]) == 1:
            texts[name] = unknown_name(name, known)
        else:
            texts[name] = f"{name}: {text}" if name else text
    return "; ".join(list(texts.values())[:10])


def unknown_name(name: str, known: Iterable[str]) -> str:
    likeliest = get_close_matches(name[:100], list(known), n=1)
    return f"{name[:100]}: there is no such option" + "".join(f"; try {like}" for like in likeliest)


def plain_type(annotation: Any) -> Any:
    """Without None."""
    if get_origin(annotation) not in (Union, UnionType):
        return annotation
    return next(kind for kind in get_args(annotation) if kind is not NoneType)


def option(default: Any, group: str, title: str, description: str, **limits: Any) -> Any:
    """A field that forms and `--help` show under its group."""
    return Field(
        default, title=title, description=description, json_schema_extra={"group": group}, **limits
    )
