from tempomix.results.repeats import N_REFITS
from tempomix.stats.stability import CORE
from tempomix.studies.kinds import RepeatedStudy, Section
from tempomix.studies.stability.figure import stability_figure
from tempomix.studies.stability.former import FORMER
from tempomix.studies.stability.refits import Stability, built_in, refit_labels, summarize_refits
from tempomix.wording import counted


def _section(stability: Stability) -> Section:
    shares = stability.genes["stability"]
    return Section(
        "Stability",
        stability_figure(stability),
        f"Each dot is a cluster's overlap with its best match in one of "
        f"{counted(stability.n_resamples, 'refit')} to simulated data. The bar is their mean.",
        f"Of the {shares.count():,} genes in clusters, {(shares >= CORE).sum():,} returned to "
        f"theirs in at least {CORE:.0%} of the refits, and are its core. A gene's posterior takes "
        "the curves as given; its stability allows for their moving too.",
    )


STABILITY = RepeatedStudy(
    name="stability",
    order=20,
    noun="refit",
    n_repeats=N_REFITS,
    repeat=refit_labels,
    summarize=summarize_refits,
    built_in=built_in,
    former=FORMER,
    columns={
        "genes": lambda stability: stability.genes[["stability"]],
        "clusters": lambda stability: stability.clusters.drop(columns="cluster"),
    },
    section=_section,
    methods=lambda stability: list(stability.methods),
)
FORMER_WORK = FORMER.work
"""Declared so that a part left in the queue by an earlier version fails with its reason."""
