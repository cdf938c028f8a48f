"""Finds the studies, and the other work, that each folder's `study.py` declares."""

from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pkgutil import iter_modules
from typing import TypeVar

from tempomix import studies
from tempomix.errors import InputError
from tempomix.studies.kinds import Study
from tempomix.wording import shortened

T = TypeVar("T")


def declared(kind: type[T]) -> list[T]:
    return [value for value in _declarations() if isinstance(value, kind)]


def study_named(name: str, kind: type[T]) -> T:
    known = {study.name: study for study in declared(Study) if isinstance(study, kind)}
    if name not in known:
        raise InputError(f"There is no study {shortened(name)}. There are: {', '.join(known)}.")
    return known[name]


@cache
def _declarations() -> list[object]:
    folders = iter_modules(studies.__path__, f"{studies.__name__}.")
    names = [f"{folder.name}.study" for folder in folders if folder.ispkg]
    modules = [import_module(name) for name in names if find_spec(name)]
    return [value for module in modules for value in vars(module).values()]
