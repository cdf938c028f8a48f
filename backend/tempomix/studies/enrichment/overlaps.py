"""Which gene sets are over-represented in each cluster."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict, Field

from tempomix.errors import InputError
from tempomix.experiment.experiment import Experiment
from tempomix.io.gene_names import match_genes
from tempomix.io.gene_sets.sets import GeneSets
from tempomix.preparation.prepared import PSEUDOCOUNT, Status
from tempomix.results.result import Fit, Result
from tempomix.stats.arrays import BoolArray, IntArray
from tempomix.stats.testing.false_discovery import benjamini_hochberg
from tempomix.wording import listed

Background = Literal["expressed", "clustered", "all"]


class EnrichmentOptions(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    background: Background = Field(
        "expressed", description="The genes, of those in any set, that a cluster is compared with."
    )
    min_set_size: int = Field(5, ge=1, description="Counted within the background.")
    max_set_size: int = Field(2000, ge=1)
    fdr: float = Field(0.05, gt=0, le=1, description="The greatest q-value of a finding.")


class EnrichmentSummary(BaseModel):
    collection: str
    options: EnrichmentOptions
    n_ids: int = Field(description="The distinct genes that the collection names.")
    n_ids_matched: int = Field(description="Those of them that are in the upload.")
    n_clustered: int
    n_clustered_annotated: int
    n_background: int
    n_sets: int
    n_sets_tested: int
    n_findings: int
    method: str = Field(description="What was tested, and against what, in words.")


@dataclass(frozen=True)
class Enrichment:
    n_clusters: int
    summary: EnrichmentSummary
    table: pd.DataFrame
    """A row for each cluster and tested set that share a gene, smallest p-value first."""
    members: pd.DataFrame
    """set, cluster (0 for none) and row, for the background's genes."""

    @property
    def findings(self) -> pd.DataFrame:
        return self.table[self.table["q_value"] <= self.summary.options.fdr]

    def rows(self, gene_set: str, cluster: int) -> IntArray:
        """The upload's rows that are in both."""
        members = self.members[self.members["cluster"] == cluster]
        return np.unique(members.loc[members["set"] == gene_set, "row"])


def match_collection(experiment: Experiment, gene_sets: GeneSets) -> pd.DataFrame:
    """name (a position in `gene_sets.genes`) and row, for each match by id or symbol."""
    genes, symbols = experiment.genes, experiment.symbol_column
    return match_genes(gene_sets.genes["gene"], genes["gene"], genes[symbols] if symbols else None)


def require_matches(experiment: Experiment, gene_sets: GeneSets) -> pd.DataFrame:
    matches = match_collection(experiment, gene_sets)
    if matches.empty:
        raise InputError(
            f"No gene of {gene_sets.name} is in this upload. The sets have ids such as "
            f"{listed(gene_sets.genes['gene'][:2])}, and the upload has "
            f"{listed(experiment.genes['gene'][:2])}."
        )
    return matches


def enrich(result: Result, fit: Fit, gene_sets: GeneSets, options: EnrichmentOptions) -> Enrichment:
    matches = require_matches(result.experiment, gene_sets)
    labels = np.zeros(len(result.experiment.genes), dtype=int)
    labels[result.prepared.rows] = fit.labels
    # Rows under one name, such as the transcripts of a gene, are one gene and count once.
    genes = matches.assign(
        gene=matches.groupby("row")["name"].transform("min"), cluster=labels[matches["row"]]
    )[_background(result, labels, options)[matches["row"]]]
    members = pd.DataFrame(gene_sets.pairs, columns=["set", "name"]).merge(genes)

    n_background, n_sets, n_clusters = genes["gene"].nunique(), len(gene_sets.sets), fit.n_clusters
    set_sizes = np.bincount(members.drop_duplicates(["set", "gene"])["set"], minlength=n_sets)
    in_clusters = genes.drop_duplicates(["cluster", "gene"])["cluster"]
    cluster_sizes = np.bincount(in_clusters, minlength=n_clusters + 1)
    is_tested = (set_sizes >= options.min_set_size) & (set_sizes <= options.max_set_size)
    shared = members.drop_duplicates(["set", "cluster", "gene"]).value_counts(["cluster", "set"])
    clusters, sets = (shared.index.get_level_values(level).to_numpy() for level in (0, 1))
    kept = (clusters > 0) & is_tested[sets]
    clusters, sets, overlaps = clusters[kept], sets[kept], shared.to_numpy()[kept]

    p_values = _upper_tail(overlaps, set_sizes[sets], cluster_sizes[clusters], n_background)
    # A cluster and a set with no gene in common were a test too, with p = 1.
    n_tests = is_tested.sum() * np.count_nonzero(cluster_sizes[1:])
    q_values = benjamini_hochberg(np.append(p_values, np.ones(n_tests - len(p_values))))
    expected = set_sizes[sets] * cluster_sizes[clusters] / max(n_background, 1)
    table = pd.DataFrame(
        {
            "cluster": clusters,
            "set": gene_sets.sets["set"].array[sets],
            "name": gene_sets.sets["name"].array[sets],
            "n_genes": overlaps,
            "expected": expected,
            "fold_enrichment": overlaps / expected,
            "p_value": p_values,
            "q_value": q_values[: len(p_values)],
            "set_size": set_sizes[sets],
            "cluster_size": cluster_sizes[clusters],
            "background_size": n_background,
        }
    ).sort_values(["p_value", "cluster", "set"], ignore_index=True)

    summary = EnrichmentSummary(
        collection=gene_sets.name,
        options=options,
        n_ids=len(gene_sets.genes),
        n_ids_matched=matches["name"].nunique(),
        n_clustered=np.count_nonzero(labels),
        n_clustered_annotated=np.count_nonzero(labels[matches["row"].unique()]),
        n_background=n_background,
        n_sets=n_sets,
        n_sets_tested=is_tested.sum(),
        n_findings=(table["q_value"] <= options.fdr).sum(),
        method=(
            f"Each cluster was tested for over-representation of the {is_tested.sum():,} sets of "
            f"{gene_sets.name} with {options.min_set_size:,} to {options.max_set_size:,} genes, by "
            f"a one-sided hypergeometric test against the {n_background:,} "
            f"{options.background.replace('all', 'uploaded')} genes that are in at least one set. "
            "The false discovery rate was controlled over all clusters and sets together"
        ),
    )
    ids = pd.Categorical.from_codes(members["set"], gene_sets.sets["set"])
    return Enrichment(n_clusters, summary, table, members[["cluster", "row"]].assign(set=ids))


def _background(result: Result, labels: IntArray, options: EnrichmentOptions) -> BoolArray:
    status, is_clustered = result.prepared.status, labels > 0
    if options.background != "expressed":
        return is_clustered | (options.background == "all")
    expressed = ~np.isin(status, (Status.NO_DATA, Status.NEVER_DETECTED, Status.LOW_COUNT))
    if result.experiment.value_kind == "counts":
        # The filter never judged the counts of a gene that is off the user's list.
        highest = np.exp2(np.fmax.reduce(result.prepared.profiles, axis=1)) - PSEUDOCOUNT
        expressed &= (status != Status.NOT_IN_LIST) | (highest >= result.settings.min_count)
    return expressed | is_clustered


def _upper_tail(
    overlaps: IntArray, set_sizes: IntArray, cluster_sizes: IntArray, n_background: int
) -> np.ndarray:
    from scipy.stats import hypergeom

    # Large collections ask the same question many times over.
    tests, repeats = np.unique([overlaps, set_sizes, cluster_sizes], axis=1, return_inverse=True)
    return hypergeom.sf(tests[0] - 1, n_background, tests[1], tests[2])[repeats]
