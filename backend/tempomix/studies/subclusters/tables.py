"""A fit's sub-clusters as tables, and in words."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tempomix.results.grouping import require_subclusters
from tempomix.results.responses import mean_profiles
from tempomix.results.result import Fit, Result, Subclusters
from tempomix.results.subclusters import gene_subclusters
from tempomix.stats.timing import largest_response
from tempomix.wording import joined


@dataclass(frozen=True)
class Division:
    result: Result
    fit: Fit
    found: Subclusters

    @classmethod
    def of(cls, result: Result, fit: Fit) -> "Division":
        return cls(result, fit, require_subclusters(result, fit))

    @property
    def table(self) -> pd.DataFrame:
        found, prepared = self.found, self.result.prepared
        profiles = mean_profiles(prepared, found.labels, len(found.parents))
        timing, _ = largest_response(profiles, prepared.layout.design)
        is_whole = np.bincount(found.parents)[found.parents] == 1
        return pd.DataFrame(
            {
                "subcluster": found.names,
                "cluster": found.parents,
                "n_genes": np.bincount(found.labels)[1:],
                "stability": found.stability,
                "kind": np.select([is_whole, found.is_slice], ["whole", "slice"], "distinct"),
                "log2_fold_change": timing.move.round(5),
                "half_time": timing.half_time.round(5),
            }
        )

    @property
    def of_genes(self) -> pd.DataFrame:
        return pd.DataFrame({"subcluster": gene_subclusters(self.result, self.fit)})

    @property
    def sentences(self) -> list[str]:
        """How each cluster divides."""
        table = self.table
        return [_in_words(table[table["cluster"] == n + 1]) for n in range(self.fit.n_clusters)]


def _in_words(parts: pd.DataFrame) -> str:
    if len(parts) < 2:
        return "No finer division of it is expected to come back in a repeat."
    slices, apart = (parts["subcluster"][parts["kind"] == kind] for kind in ("slice", "distinct"))
    if apart.empty:
        return f"It is a continuum: {joined(slices)} are slices with no gap between them."
    if slices.empty:
        return f"Gaps part {joined(apart)}."
    return (
        f"A gap sets {joined(apart)} apart. The rest is a continuum, sliced into {joined(slices)}."
    )
