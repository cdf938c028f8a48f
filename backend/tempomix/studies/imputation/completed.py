"""A completed matrix as its users get it."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, Self

import numpy as np
import pandas as pd

from tempomix.experiment.reading.build import build_experiment
from tempomix.experiment.settings.analysis import ImputeMethod, Settings
from tempomix.imputation import complete
from tempomix.imputation.comparison import MethodComparison
from tempomix.io.dataset import Dataset
from tempomix.io.writing import to_file_named, write_files
from tempomix.progress import Listener


@dataclass(frozen=True, repr=False, eq=False)
class Imputation:
    """Its three tables are indexed by gene id, in upload order."""

    values: pd.DataFrame
    """A column for each sample. Observed cells are as they were given."""
    mask: pd.DataFrame
    """True where a value was filled in."""
    annotation: pd.DataFrame
    """Any columns of the upload that describe the genes."""
    method: ImputeMethod | None
    """The method that was used. None if no cell needed one."""
    notes: tuple[str, ...]
    """What was filled, and how."""
    reading_notes: tuple[str, ...]
    """How the upload was read."""
    comparison: MethodComparison | None
    """How `auto` chose the method."""

    def rounded(self) -> Self:
        """With whole numbers in the filled cells, for a tool that takes only counts."""
        values = np.where(self.mask, np.rint(self.values), self.values)
        whole = values.astype(np.int64) if (values % 1 == 0).all() else values
        return replace(self, values=pd.DataFrame(whole, self.values.index, self.values.columns))

    def table(self, part: Literal["matrix", "mask"]) -> pd.DataFrame:
        """As it is written to a file, with the ids as a column and the mask as 0 and 1."""
        tables = [self.annotation, self.values] if part == "matrix" else [self.mask.astype("int8")]
        return pd.concat(tables, axis=1).reset_index(allow_duplicates=True)

    def save(self, path: str | Path) -> Path:
        """Write the matrix in the format that `path` names, and beside it the mask, whose path is
        returned."""
        matrix, mask = Path(path), mask_path(Path(path))
        files = {
            matrix.name: to_file_named(self.table("matrix"), matrix.name),
            mask.name: to_file_named(self.table("mask"), mask.name),
        }
        write_files(matrix.parent, files)
        return mask

    def __repr__(self) -> str:
        return "\n".join(self.notes)


def mask_path(path: Path) -> Path:
    """filled.mask.tsv.gz for filled.tsv.gz."""
    ending = "".join(path.suffixes[-2 if path.suffix.lower() == ".gz" else -1 :])
    return path.with_name(f"{path.name.removesuffix(ending)}.mask{ending}")


def impute_dataset(
    dataset: Dataset, settings: Settings, listener: Listener | None = None
) -> Imputation:
    read = build_experiment(dataset, settings)
    done = complete(read, settings, listener)
    experiment, values = done.experiment, done.experiment.values
    mask = np.zeros(values.shape, bool) if experiment.filled is None else experiment.filled
    if experiment.unrounded is not None:
        values = np.where(mask, values, experiment.unrounded)
    # Reading adds a column of line numbers where ids repeat, which the upload does not have.
    uploaded = experiment.genes.columns.isin([*dataset.genes.columns, *dataset.sample_names])
    annotation = experiment.genes.loc[:, uploaded].set_index("gene")
    annotation = annotation.rename_axis(experiment.id_header)
    axes = annotation.index, [sample.name for sample in experiment.samples]
    return Imputation(
        pd.DataFrame(values, *axes),
        pd.DataFrame(mask, *axes),
        annotation,
        done.method,
        done.notes,
        read.notes,
        done.comparison,
    )
