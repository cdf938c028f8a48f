"""What a worker can be given besides a plain analysis, by the name that the database knows."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, Generic

from tempomix.progress import Listener, Progress
from tempomix.results.editing import apply_edit
from tempomix.results.result import Edit, Result
from tempomix.studies.kinds import Parameters, RepeatedStudy, Work
from tempomix.studies.registry import declared


@dataclass(frozen=True)
class Derivation(Generic[Parameters]):
    """Makes a new analysis out of its parent's result."""

    name: str
    parameters: type[Parameters]
    run: Callable[[Result, Parameters, Listener], Result]


def _edit(result: Result, edit: Edit, listener: Listener) -> Result:
    return apply_edit(result, edit, partial(listener, Progress(0.5, "Fitting the edited clusters")))


EDIT = Derivation("edit", Edit, _edit)


@cache
def all_kinds() -> dict[str, Any]:
    repeated = [study.work for study in declared(RepeatedStudy)]
    kinds: list[Any] = [EDIT, *declared(Work), *repeated]
    return {kind.name: kind for kind in kinds}
