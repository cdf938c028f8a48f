import sys
from pathlib import Path
from typing import Annotated

import typer

from tempomix.cli.options import Counts, Samples, Transcripts, with_settings
from tempomix.experiment.settings.analysis import Settings

app = typer.Typer()


@app.command()
@with_settings()
def fit(
    counts: Counts,
    out: Annotated[Path, typer.Option(help="The folder for the results.", metavar="DIR")],
    settings: Settings,
    samples: Samples = None,
    transcripts: Transcripts = None,
    gene_sets: Annotated[
        Path | None,
        typer.Option(
            help="A GMT file or two-column table, to write enrichment.tsv.",
            metavar="FILE",
            exists=True,
        ),
    ] = None,
    stability: Annotated[
        bool, typer.Option("--stability", help="Score the clusters even with --min-stability 0.")
    ] = False,
    draws: Annotated[
        int | None,
        typer.Option(
            min=2, max=200, help="Fill the missing cells so many times; see which genes move."
        ),
    ] = None,
    study: Annotated[
        list[str] | None,
        typer.Option(help="Run a study by its name, such as stability.", metavar="NAME"),
    ] = None,
) -> None:
    """Cluster the genes, and write tables and a report."""
    from tempomix.cli.progress import progress_bar

    with progress_bar("Reading") as show:
        from tempomix.cli.fitting import fit_and_save

        repeats: dict[str, int | None] = dict.fromkeys([*(study or []), *["stability"] * stability])
        if draws:
            repeats["multiple-imputation"] = draws
        analysis = fit_and_save(
            (counts, samples, transcripts), settings, gene_sets, repeats, out, show
        )
    for note in analysis.notes:
        print(f"{'Warning' if note in analysis.warnings else 'Note'}: {note}", file=sys.stderr)
    findings = [kind.section(found).text for kind, found in analysis.asked.items()]
    print(analysis.summary, *filter(None, findings), f"The results are in {out}.", sep="\n")
