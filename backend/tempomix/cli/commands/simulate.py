from pathlib import Path
from typing import Annotated

import typer

from tempomix.analysis.simulation_settings import SimulationSettings
from tempomix.cli.options import with_settings

app = typer.Typer()


@app.command()
@with_settings(kind=SimulationSettings)
def simulate(
    out: Annotated[Path, typer.Option(help="The folder for the three tables.", metavar="DIR")],
    settings: SimulationSettings,
) -> None:
    """Write a simulated experiment: counts.tsv, samples.tsv and truth.tsv."""
    from tempomix.library.simulation import simulated

    simulated(settings).save(out)
    print(f"The simulated experiment is in {out}.")
