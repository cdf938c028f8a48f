from pathlib import Path
from time import perf_counter
from typing import Annotated

import typer

from tempomix.errors import InputError

app = typer.Typer()


@app.command()
def reproduce(
    studies: Annotated[list[str] | None, typer.Argument(help="By default, all of them.")] = None,
    data: Annotated[
        Path | None, typer.Option(help="The folder of public data sets.", metavar="DIR")
    ] = None,
    datasets: Annotated[
        int | None, typer.Option(min=2, help="Simulate so many, instead of the published number.")
    ] = None,
) -> None:
    """Rerun the studies of Chu (2014), of Yeung et al. (2001) and of stability, as tables."""
    from tempomix.cli.progress import progress_bar
    from tempomix.reproduction import MissingDataError, Setting, all_studies

    known = all_studies()
    if unknown := set(studies or ()) - set(known):
        raise InputError(f"There is no study {min(unknown)}. There are: {', '.join(known)}.")
    for name in studies or known:
        print(f"## {name}: {str(known[name].__doc__).splitlines()[0]}\n")
        started = perf_counter()
        try:
            with progress_bar(name):
                table = known[name](Setting(data, datasets))
        except MissingDataError as error:
            if studies:
                raise
            print(f"Skipped. {error}\n")
        else:
            print(table.round(3).to_string(index=False))
            print(f"\n{perf_counter() - started:.1f} s\n")
