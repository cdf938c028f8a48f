from pathlib import Path
from typing import Annotated

import typer

from tempomix.cli.options import with_settings
from tempomix.experiment.settings.simulation import SimulationSettings

app = typer.Typer()


@app.command()
@with_settings(kind=SimulationSettings)
def simulate(
    out: Annotated[Path, typer.Option(help="The folder for the three tables.", metavar="DIR")],
    settings: SimulationSettings,
) -> None:
    """Write a simulated experiment: counts.tsv, samples.tsv and truth.tsv."""
    from tempomix.python_api.simulation import simulated

    simulated(settings).save(out)
    print(f"The simulated experiment is in {out}.")
