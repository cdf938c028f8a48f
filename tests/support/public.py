"""The public data sets as tables."""

from functools import cache

import pandas as pd

WHOLE_MATRICES = [
    "fission_stress", "zebrafish_mzsox", "ecoli_osmotic", "human_tcell", "cglabrata_phosphate",
    "arabidopsis_diurnal", "fly_embryo", "fly_30stages",
]  # fmt: skip


@cache
def public_counts(folder):
    """The matrix and the sheet, which must not be changed."""
    counts = pd.read_csv(folder / "counts.tsv.gz", sep="\t", index_col=0)
    return counts, pd.read_csv(folder / "samples.tsv", sep="\t")
