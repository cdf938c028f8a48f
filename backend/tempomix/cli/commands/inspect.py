from typing import TYPE_CHECKING, Annotated

import typer

from tempomix.cli.options import Counts, Samples, Transcripts, with_settings
from tempomix.experiment.settings.analysis import Settings
from tempomix.experiment.settings.reading import ReadingSettings

if TYPE_CHECKING:
    from tempomix.experiment.reading.build import Inspection

app = typer.Typer()


@app.command()
@with_settings([*ReadingSettings.model_fields, "model"])
def inspect(
    counts: Counts,
    settings: Settings,
    samples: Samples = None,
    transcripts: Transcripts = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Show how the files would be read, and any question that would stop a fit."""
    from tempomix.experiment.reading.build import build_experiment, describe
    from tempomix.io.dataset import read_dataset

    inspection = describe(build_experiment(read_dataset(counts, samples, transcripts), settings))
    if as_json:
        typer.echo(inspection.model_dump_json(indent=2).encode())
    else:
        _show(inspection)


def _show(inspection: "Inspection") -> None:
    from rich.console import Console
    from rich.table import Table

    from tempomix.experiment.reading.build import with_answers
    from tempomix.wording import counted

    console = Console(markup=False, highlight=False, emoji=False)
    console.print(
        f"{counted(inspection.n_genes, 'gene')}, {counted(len(inspection.samples), 'sample')}, "
        f"{counted(inspection.n_missing, 'missing cell')}; values: {inspection.value_kind}"
    )
    columns = ", ".join(f"{column.name} ({column.role})" for column in inspection.columns)
    console.print(f"Other columns: {_printable(columns)}\n")
    table = Table(box=None, pad_edge=False)
    unit = f" ({inspection.time_unit})" if inspection.time_unit else ""
    for header in ("sample", f"time{unit}", "condition", "replicate", "batch", "total", ""):
        is_number = header.startswith(("time", "total"))
        table.add_column(header, justify="right" if is_number else "left", overflow="fold")
    for sample in inspection.samples:
        time = "-" if sample.time is None else f"{sample.time:g}"
        labels = (sample.name, time, sample.condition, sample.replicate, sample.batch)
        state = ", ".join(filter(None, [sample.verdict, "" if sample.included else "left out"]))
        table.add_row(*(_printable(text or "-") for text in labels), f"{sample.total:,.0f}", state)
    console.print(table, "")
    for note in inspection.notes:
        kind = "Warning" if note in inspection.warnings else "Note"
        console.print(f"{kind}: {_printable(note)}", soft_wrap=True)
    for question in inspection.questions:
        console.print(f"Question: {_printable(with_answers(question))}", soft_wrap=True)


def _printable(text: str) -> str:
    """Replaces control characters, so that a user's names cannot send terminal escape codes."""
    return "".join(character if character.isprintable() else " " for character in text)
