import pandas as pd

from tempomix.figures.panels import subclusters_figure
from tempomix.studies.kinds import InstantStudy, Section, Table
from tempomix.studies.subclusters.tables import Division


def _section(division: Division) -> Section:
    sentences, fit = division.sentences, division.fit
    is_divided = len(division.found.parents) > fit.n_clusters
    return Section(
        "Sub-clusters",
        subclusters_figure(division.result, fit) if is_divided else None,
        "Bold: the median gene. Thin: an even sample of the genes. Letters are in order of timing.",
        table=pd.DataFrame({"Cluster": range(1, fit.n_clusters + 1), "How it divides": sentences}),
    )


SUBCLUSTERS = InstantStudy(
    name="subclusters",
    order=25,
    compute=Division.of,
    obstacle=lambda _, settings: None if settings.min_stability else "Stability is skipped.",
    tables={
        "subclusters": Table(
            "Each sub-cluster's size, stability, kind and timing", lambda found: found.table
        )
    },
    columns={"genes": lambda division: division.of_genes},
    section=_section,
    methods=lambda division: [division.found.method],
)
