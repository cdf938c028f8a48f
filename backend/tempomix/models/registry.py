"""Every model's name, and what must be known of it before it is loaded.

The command line and the reading of an upload need this much, and have to start without Numba.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from tempomix.models.model import Model


class Entry(NamedTuple):
    summary: str
    """What its clusters go by, for the help on the setting."""
    needs_counts: bool = True
    settings: tuple[str, ...] = ()
    """Those that no other model has a use for."""


# Each is a module of this package that defines MODEL. The first to suit the values is the default.
MODELS = {
    "pattern": Entry("the shape of the response, whatever its size"),
    "fold-change": Entry("its shape and size"),
    "level": Entry("shape and abundance", settings=("distribution",)),
    "gaussian": Entry(
        "for values that are not counts", False, ("covariance", "transform", "noise")
    ),
}

if TYPE_CHECKING:
    ModelName = str
else:
    ModelName = Literal[tuple(MODELS)]


def models_for(value_kind: str) -> list[str]:
    """Those that can take such values, beginning with the default."""
    are_counts = value_kind == "counts"
    return [name for name, entry in MODELS.items() if are_counts or not entry.needs_counts]


def model_named(name: str | None) -> "Model":
    return import_module(f"{__package__}.{str(name).replace('-', '_')}").MODEL
