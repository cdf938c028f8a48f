import sys
from pathlib import Path
from typing import Annotated

import typer

from tempomix.cli.options import Counts, Samples, Transcripts, with_settings
from tempomix.errors import InputError
from tempomix.experiment.settings.analysis import ImputeMethod, Settings
from tempomix.experiment.settings.reading import ReadingSettings

app = typer.Typer()

_MODEL_SETTINGS = "model", "clusters", "curve", "degree", "adjust_batch"


@app.command()
@with_settings([*_MODEL_SETTINGS, "neighbors", "rank", "seed", *ReadingSettings.model_fields])
def impute(
    counts: Counts,
    out: Annotated[
        Path,
        typer.Option(
            help="The completed matrix: .tsv, .csv, .xlsx or .gz. A mask of the filled cells "
            "goes beside it.",
            metavar="FILE",
            dir_okay=False,
        ),
    ],
    settings: Settings,
    method: Annotated[
        ImputeMethod | None,
        typer.Option(
            help="auto picks the method that best predicts hidden cells.",
            case_sensitive=False,
            show_default="auto",
        ),
    ] = None,
    rounded: Annotated[
        bool, typer.Option("--round", help="Round the filled cells, for a tool that takes counts.")
    ] = False,
    samples: Samples = None,
    transcripts: Transcripts = None,
) -> None:
    """Fill the missing cells of a matrix, for a tool that needs them all."""
    from tempomix.cli.progress import progress_bar

    for given in filter(None, (*counts, samples, transcripts)):
        if given.resolve() == out.resolve():
            raise InputError(f"--out would overwrite the input {given}. Name another file.")
    with progress_bar("Reading") as show:
        from tempomix.io.dataset import read_dataset
        from tempomix.studies.imputation.completed import impute_dataset

        imputation = impute_dataset(
            read_dataset(counts, samples, transcripts),
            settings.model_copy(update={"impute": method or settings.impute}),
            lambda now: show(now.fraction, now.message),
        )
        show(1, "Writing the matrix")
        mask = (imputation.rounded() if rounded else imputation).save(out)
    for note in imputation.reading_notes:
        print(f"Note: {note}", file=sys.stderr)
    print(imputation)
    print(f"The matrix is in {out}, and the mask of what was filled in {mask}.")
