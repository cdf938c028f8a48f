"""Signs of life on standard error: a bar at a terminal, and a word when kernels are compiled."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

from tempomix.python_api.compilation import compilation_notice


@contextmanager
def progress_bar(message: str) -> Iterator[Callable[[float, str], None]]:
    """Yields a function that takes the fraction done and what is going on."""
    console = Console(stderr=True)
    columns = SpinnerColumn(), BarColumn(), TimeElapsedColumn(), TextColumn("{task.description}")
    with (
        Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar,
        compilation_notice(),
    ):
        task = bar.add_task(message, total=1)
        yield lambda fraction, text: bar.update(task, completed=fraction, description=text)
