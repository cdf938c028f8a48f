"""Converts values to and from their stored form, without dropping or inventing a field."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import ConfigDict, TypeAdapter, ValidationError

from tempomix.server.store.archive import read_archive, write_archive
from tempomix.server.store.errors import Unreadable
from tempomix.server.store.stored_types import STORED_FIELDS
from tempomix.server.store.upgrades import UPGRADES

FORMAT_VERSION = len(UPGRADES) + 1


def save(path: Path, value: object) -> None:
    write_archive(path, FORMAT_VERSION, to_plain(value))


def load(path: Path, kind: Any, context: Any = None) -> Any:
    """A file of an earlier format stays as it is, and is upgraded as it is read."""
    version, plain = read_archive(path, FORMAT_VERSION)
    for upgrade in UPGRADES[version - 1 :]:
        plain = upgrade.value(kind, plain, context)
    return from_plain(kind, plain)


def to_plain(value: Any) -> Any:
    """As dicts, lists, numbers, text, arrays and tables."""
    if names := STORED_FIELDS.get(type(value)):
        return {name: to_plain(getattr(value, name)) for name in names}
    match value:
        case dict():
            return {key: to_plain(item) for key, item in value.items()}
        case list() | tuple():
            return [to_plain(item) for item in value]
        case np.generic():
            return value.item()
    return value


def from_plain(kind: Any, plain: Any) -> Any:
    try:
        value = _adapter(kind).validate_python([plain])[0]
    except ValidationError as error:
        raise Unreadable(".".join(map(str, error.errors()[0]["loc"][1:]))) from error
    _require_same_fields(value, plain)
    return value


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    # Pydantic takes no configuration for a bare dataclass, but passes that of a list on to it.
    return TypeAdapter(list[kind], config=ConfigDict(arbitrary_types_allowed=True))


def _require_same_fields(value: Any, plain: Any) -> None:
    """Validation alone would pass over an unknown field, and give a missing one today's default."""
    if isinstance(plain, list):
        for pair in zip(value, plain, strict=True):
            _require_same_fields(*pair)
    elif isinstance(plain, dict) and (names := STORED_FIELDS.get(type(value))):
        if odd := plain.keys() ^ names:
            raise Unreadable(min(odd))
        for name in names:
            _require_same_fields(getattr(value, name), plain[name])
