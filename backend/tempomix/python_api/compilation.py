"""A word on standard error when kernels are compiled, so that the first fit does not sit silent."""

import sys
from contextlib import AbstractContextManager

from numba.core import event


class _Notice(event.Listener):
    is_given = False

    def on_start(self, event: event.Event) -> None:
        if not _Notice.is_given:
            print(
                "Compiling for this computer. That takes some seconds, this once.", file=sys.stderr
            )
        _Notice.is_given = True

    def on_end(self, event: event.Event) -> None:
        pass


def compilation_notice() -> AbstractContextManager[None]:
    return event.install_listener("numba:compile", _Notice())
