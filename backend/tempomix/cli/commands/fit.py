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
    gene_sets: Annotated[
        Path | None,
        typer.Option(
            help="A GMT file or two-column table, to write enrichment.tsv.",
            metavar="FILE",
            exists=True,
        ),
    ] = None,
    stability: Annotated[
        bool, typer.Option("--stability", help="Score the clusters by refits to resampled data.")
    ] = False,
    draws: Annotated[
        int | None,
        typer.Option(min=2, help="Fill the missing cells so many times; see which genes move."),
    ] = None,
) -> None:
    """Cluster the genes, and write tables and a report."""
    from tempomix.cli.progress import progress_bar

    with progress_bar("Reading") as show:
        from tempomix.library.files import file_names, usual_files
        from tempomix.library.fitting import analyse
        from tempomix.tables.output_folder import OutputFolder
        from tempomix.tables.writing import to_tsv

        folder = OutputFolder(out, "analysis")
        folder.require_free(file_names())
        analysis = analyse(
            counts, samples, transcripts, settings, lambda now: show(now.fraction, now.message)
        )
        if gene_sets:
            analysis = analysis.with_gene_sets(gene_sets)
        if stability:
            show(1, "Refitting to resampled data")
            analysis = analysis.with_stability()
        show(1, "Writing the results")
        folder.replace(files := usual_files(analysis))
        if draws:
            show(1, "Filling the missing cells repeatedly")
            repeated = analysis.multiple_imputation(draws)
            folder.replace(files | {"multiple_imputation.tsv": to_tsv(repeated.genes)})
    for note in analysis.notes:
        print(f"Note: {note}", file=sys.stderr)
    print(analysis)
    if draws:
        print(repeated)
    print(f"The results are in {out}.")
