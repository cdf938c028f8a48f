import sys
from pathlib import Path
from typing import Annotated

import typer

from tempomix.analysis.settings import Settings
from tempomix.cli.options import Counts, Samples, Transcripts, with_settings

app = typer.Typer()


@app.command()
@with_settings()
def fit(
    counts: Counts,
    out: Annotated[Path, typer.Option(help="The folder for the results.", metavar="DIR")],
    settings: Settings,
    samples: Samples = None,
    transcripts: Transcripts = None,
) -> None:
    """Cluster the genes, and write tables and a report."""
    from tempomix.cli.progress import progress_bar

    with progress_bar("Reading") as show:
        from tempomix.library.fitting import analyse

        analysis = analyse(
            counts, samples, transcripts, settings, lambda now: show(now.fraction, now.message)
        )
        show(1, "Writing the results")
        analysis.save(out)
    for note in analysis.notes:
        print(f"Note: {note}", file=sys.stderr)
    print(analysis)
    print(f"The results are in {out}.")
