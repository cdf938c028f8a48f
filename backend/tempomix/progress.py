"""How long work tells of its progress, and is stopped."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Progress:
    """Given to a listener, which may raise to stop the work."""

    fraction: float
    message: str
    result: Any = None
    """A sweep's `Result` so far, whenever another fit has finished."""


Listener = Callable[[Progress], None]
