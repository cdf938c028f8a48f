"""Reading an upload, and what the Data page shows before a run."""

import sys
from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

import pandas as pd

import tempomix
from benchmarks.harness import Outcome, case, timed, timed_command, timed_tempomix
from benchmarks.inputs import LARGE, SMALL, Input
from tests.support.server import running_server

READ_CSV = "import pandas, sys; pandas.read_csv(sys.argv[1], sep='\\t')"


@case("read and preview", "Python", (LARGE,), target=0.5)
@case("read and preview", "Python", (SMALL, "human_tcell"))
def read_in_python(data: Input) -> Outcome:
    counts, samples = data.files
    ours = timed(lambda: tempomix.inspect(counts, samples), repeats=9)
    return Outcome(ours, "", "pandas.read_csv", timed(lambda: pd.read_csv(counts, sep="\t"), 9))


def as_workbook(counts: pd.DataFrame, folder: Path) -> dict[str, Any]:
    counts.to_excel(folder / "counts.xlsx")
    return {"counts": folder / "counts.xlsx"}


def as_file_for_each_sample(counts: pd.DataFrame, folder: Path) -> dict[str, Any]:
    for name, column in counts.items():
        column.to_csv(folder / f"{name}.txt", sep="\t", header=False)
    return {"counts": [folder / f"{name}.txt" for name in counts]}


def as_transcripts(counts: pd.DataFrame, folder: Path) -> dict[str, Any]:
    thirds = pd.concat([counts.add_suffix(f"-{n}", axis=0) // 3 for n in range(3)])
    thirds.to_csv(folder / "transcripts.tsv", sep="\t")
    genes = pd.Series([*counts.index] * 3, thirds.index.rename("transcript"), name="gene")
    genes.to_csv(folder / "genes.tsv", sep="\t")
    return {"counts": folder / "transcripts.tsv", "transcripts": folder / "genes.tsv"}


def read_another_layout(data: Input, write: Callable[..., dict[str, Any]]) -> Outcome:
    files = write(pd.read_csv(data.files[0], sep="\t", index_col=0), data.scratch)
    timing = timed(partial(tempomix.inspect, samples=data.files[1], **files))
    return Outcome(timing, f"{timing.value.n_genes:,} genes")


for feature, write in {
    "read a workbook": as_workbook,
    "read a file for each sample": as_file_for_each_sample,
    "read and sum three transcripts a gene": as_transcripts,
}.items():
    case(feature, "Python")(partial(read_another_layout, write=write))


@case("read and preview", "command line", target=0.5)
def read_from_the_shell(data: Input) -> Outcome:
    counts, samples = data.files
    ours = timed_tempomix("inspect", counts, "--samples", samples, "--json")
    peer = timed_command(sys.executable, "-c", READ_CSV, counts)
    return Outcome(ours, "", "a script with pandas.read_csv", peer)


@case("read, store and preview", "REST")
def upload(data: Input) -> Outcome:
    files = data.files
    with running_server(data.scratch / "server") as server:
        server.wait_for_workers()
        return Outcome(timed(lambda: server.upload(*files))._replace(megabytes=None))


def before_the_run(data: Input, paths: list[str]) -> Outcome:
    seeds = count()  # other settings each time, so that no answer comes from a cache
    with running_server(data.scratch / "server") as server:
        server.wait_for_workers()
        dataset = server.upload(*data.files)

        def fetch() -> None:
            settings = {"seed": next(seeds)}
            for path in paths:
                server.client.post(f"/datasets/{dataset}/{path}", json=settings).raise_for_status()

        return Outcome(timed(fetch)._replace(megabytes=None))


for feature, paths in {
    "preview after an edit": ["preview"],
    "sample QC and its figures": ["qc", "figures/depth", "figures/pca", "figures/correlation"],
    "filter counts": ["filter"],
}.items():
    case(feature, "REST")(partial(before_the_run, paths=paths))
