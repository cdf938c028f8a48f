import pandas as pd

from tempomix.notes import Note
from tempomix.studies.enrichment.figure import SETS_PER_CLUSTER, enrichment_figure
from tempomix.studies.enrichment.overlaps import Enrichment
from tempomix.studies.kinds import Section, Study, Table

_SETS_DRAWN_PER_CLUSTER = 3


def _section(enrichment: Enrichment) -> Section:
    summary, best = enrichment.summary, enrichment.best(SETS_PER_CLUSTER)
    table = {
        "Cluster": best["cluster"],
        **({"Sub-cluster": best["subcluster"]} if summary.options.subclusters else {}),
        "Its best sets": best["name"],
        "Genes": best["n_genes"],
        "Of the set's": best["set_size"],
        "Fold": best["fold_enrichment"].round(1),
        "q": [float(f"{q:.2g}") for q in best["q_value"]],
    }
    return Section(
        f"Gene sets: {summary.collection}",
        enrichment_figure(enrichment, _SETS_DRAWN_PER_CLUSTER) if summary.n_findings else None,
        "Each cluster's three best sets, with a dot wherever one of them is over-represented.",
        f"{summary.n_ids_matched:,} of the collection's {summary.n_ids:,} ids are in the upload. "
        f"The background is {summary.n_background:,} genes. Findings at a false discovery rate of "
        f"{summary.options.fdr}: {summary.n_findings:,}.",
        pd.DataFrame(table),
    )


def _methods(enrichment: Enrichment) -> list[Note]:
    test, fdr = enrichment.summary.method, enrichment.summary.options.fdr
    template = "{test}, at {fdr:g} ([Benjamini and Hochberg 1995])."
    return [Note.worded("enrichment", template, test=test, fdr=fdr)]


ENRICHMENT = Study(
    name="enrichment",
    order=30,
    advice="Name a collection of gene sets.",
    tables={
        "enrichment": Table(
            "Each set's overlap with each cluster, with p and q", lambda found: found.table
        )
    },
    section=_section,
    methods=_methods,
)
