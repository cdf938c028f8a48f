"""Signs of life on standard error: a bar at a terminal, and a word when kernels are compiled."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from numba.core import event
from rich.console import Console
from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn


class _CompilationNotice(event.Listener):
    def __init__(self, console: Console) -> None:
        self.console, self.given = console, False

    def on_start(self, event: event.Event) -> None:
        if not self.given:
            self.console.print("Compiling for this computer. That takes some seconds, this once.")
        self.given = True

    def on_end(self, event: event.Event) -> None:
        pass


@contextmanager
def progress_bar(message: str) -> Iterator[Callable[[float, str], None]]:
    """Yields a function that takes the fraction done and what is going on."""
    console = Console(stderr=True)
    columns = SpinnerColumn(), BarColumn(), TimeElapsedColumn(), TextColumn("{task.description}")
    with (
        Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar,
        event.install_listener("numba:compile", _CompilationNotice(console)),
    ):
        task = bar.add_task(message, total=1)
        yield lambda fraction, text: bar.update(task, completed=fraction, description=text)
