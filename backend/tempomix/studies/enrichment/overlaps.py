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
from tempomix.results.grouping import Grouping, grouping_of, stable_genes
from tempomix.results.result import Fit, Result
from tempomix.stats.arrays import BoolArray, IntArray
from tempomix.stats.stability import CORE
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
    subclusters: bool = Field(False, description="Test the sub-clusters in place of the clusters.")
    core: bool = Field(False, description="Count only each cluster's core genes as its members.")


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
    grouping: Grouping
    summary: EnrichmentSummary
    table: pd.DataFrame
    """A row for each cluster and tested set that share a gene, smallest p-value first."""
    members: pd.DataFrame
    """set, group (its label in `grouping`, or 0) and row, for the background's genes."""

    @property
    def findings(self) -> pd.DataFrame:
        return self.table[self.table["q_value"] <= self.summary.options.fdr]

    @property
    def unit(self) -> str:
        """The column that says what was tested."""
        return "subcluster" if self.summary.options.subclusters else "cluster"

    def best(self, n_each: int) -> pd.DataFrame:
        """The strongest findings of each cluster in turn, with its label in `grouping`."""
        best = self.findings.groupby(self.unit).head(n_each)
        labels = pd.Index(self.grouping.names).get_indexer(best[self.unit].astype(str)) + 1
        return best.assign(group=labels).sort_values("group", kind="stable")

    def rows(self, gene_set: str, cluster: int | str) -> IntArray:
        """The upload's rows that are in both. The cluster may be a sub-cluster, such as 3a."""
        is_it = np.array(["0", *self.grouping.names]) == str(cluster)
        members = self.members[is_it[self.members["group"]]]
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
    grouping = grouping_of(result, fit, options.subclusters)
    labels, is_clustered = (np.zeros(len(result.experiment.genes), kind) for kind in (int, bool))
    labels[result.prepared.rows] = grouping.labels * stable_genes(fit, CORE * options.core)
    is_clustered[result.prepared.rows] = fit.labels > 0
    # Rows under one name, such as the transcripts of a gene, are one gene and count once.
    genes = matches.assign(
        gene=matches.groupby("row")["name"].transform("min"), cluster=labels[matches["row"]]
    )[_background(result, is_clustered, options)[matches["row"]]]
    members = pd.DataFrame(gene_sets.pairs, columns=["set", "name"]).merge(genes)

    n_background, n_sets = genes["gene"].nunique(), len(gene_sets.sets)
    set_sizes = np.bincount(members.drop_duplicates(["set", "gene"])["set"], minlength=n_sets)
    in_clusters = genes.drop_duplicates(["cluster", "gene"])["cluster"]
    cluster_sizes = np.bincount(in_clusters, minlength=len(grouping.names) + 1)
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
            "cluster": grouping.clusters[clusters - 1],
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
    )
    if options.subclusters:
        table["subcluster"] = pd.array(grouping.names, dtype="str")[clusters - 1]
    table = table.sort_values(["p_value", "cluster", "set"], ignore_index=True)
    unit = "sub-cluster" if options.subclusters else "cluster"
    tested = f"{unit}, counting only its core genes," if options.core else unit

    summary = EnrichmentSummary(
        collection=gene_sets.name,
        options=options,
        n_ids=len(gene_sets.genes),
        n_ids_matched=matches["name"].nunique(),
        n_clustered=np.count_nonzero(is_clustered),
        n_clustered_annotated=np.count_nonzero(is_clustered[matches["row"].unique()]),
        n_background=n_background,
        n_sets=n_sets,
        n_sets_tested=is_tested.sum(),
        n_findings=(table["q_value"] <= options.fdr).sum(),
        method=(
            f"Each {tested} was tested for over-representation of the {is_tested.sum():,} sets of "
            f"{gene_sets.name} with {options.min_set_size:,} to {options.max_set_size:,} genes, by "
            f"a one-sided hypergeometric test against the {n_background:,} "
            f"{options.background.replace('all', 'uploaded')} genes that are in at least one set. "
            f"The false discovery rate was controlled over all {unit}s and sets together"
        ),
    )
    ids = pd.Categorical.from_codes(members["set"], gene_sets.sets["set"])
    return Enrichment(
        grouping, summary, table, members[["row"]].assign(group=members["cluster"], set=ids)
    )


def _background(result: Result, is_clustered: BoolArray, options: EnrichmentOptions) -> BoolArray:
    status = result.prepared.status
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
