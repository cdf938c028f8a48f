from tempomix.notes import Note
from tempomix.studies.kinds import RepeatedStudy, Section
from tempomix.studies.stability.figure import stability_figure
from tempomix.studies.stability.refits import Stability, refit_labels, summarize_refits
from tempomix.wording import counted


def _section(stability: Stability) -> Section:
    return Section(
        "Stability",
        stability_figure(stability),
        f"Each dot is a cluster's overlap with its best match in one of {stability.n_resamples} "
        "refits to resampled data. The bar is their mean.",
    )


def _methods(stability: Stability) -> list[Note]:
    template = (
        "A cluster's stability is its mean Jaccard similarity to the most similar cluster "
        "([Hennig 2007]) in {refits}, each to a random half of the genes after every measurement "
        "had been redrawn with its gene's own noise."
    )
    return [Note.worded("stability", template, refits=counted(stability.n_resamples, "refit"))]


STABILITY = RepeatedStudy(
    name="stability",
    order=20,
    noun="refit",
    repeat=refit_labels,
    summarize=summarize_refits,
    columns={
        "genes": lambda stability: stability.genes[["stability"]],
        "clusters": lambda stability: stability.clusters.drop(columns="cluster"),
    },
    section=_section,
    methods=_methods,
)
