import sys
from pathlib import Path
from typing import Annotated

import typer

from tempomix.cli.options import Counts, Samples, Transcripts, with_settings
from tempomix.experiment.settings.analysis import Settings

app = typer.Typer()


@app.command()
@with_settings()
def compare(
    counts: Counts,
    classes: Annotated[
        Path,
        typer.Option(
            help="A table of genes and their classes, such as another fit's genes.tsv.",
            metavar="TABLE",
            exists=True,
            dir_okay=False,
        ),
    ],
    out: Annotated[Path, typer.Option(help="The folder for the results.", metavar="DIR")],
    settings: Settings,
    samples: Samples = None,
    transcripts: Transcripts = None,
    column: Annotated[str | None, typer.Option(help="The column that holds the classes.")] = None,
    rivals: Annotated[
        bool, typer.Option(help="Score every model and baseline too, at each number of clusters.")
    ] = True,
) -> None:
    """Cluster the genes, and measure how far the clusters agree with known classes."""
    from tempomix.cli.progress import progress_bar

    with progress_bar("Reading") as show:
        from tempomix.io.output_folder import OutputFolder
        from tempomix.python_api import comparison, fitting

        experiment = fitting.read_experiment(counts, samples, transcripts, settings)
        reference = comparison.read_reference(experiment, classes, column)
        OutputFolder(out, "comparison").require_free(comparison.FILES[: None if rivals else -1])
        analysis = fitting.analyse(
            experiment, settings, lambda now: show(now.fraction, now.message)
        )
        found = comparison.Comparison.of(analysis, reference)
        show(1, "Comparing")
        found.save(out, rivals)
    refusals = [sweep.refusal for sweep in found.sweeps if sweep.refusal] if rivals else []
    for note in (*analysis.notes, *refusals):
        print(f"{'Warning' if note in analysis.warnings else 'Note'}: {note}", file=sys.stderr)
    print(analysis.summary, found, f"The results are in {out}.", sep="\n")
