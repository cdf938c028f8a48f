"""The options of the simulator, for all four interfaces."""

from typing import Literal, Self

from pydantic import model_validator

from tempomix.experiment.settings.options import Options, option

_MOST_VALUES = 30_000_000
_TIME = r" *[0-9]{1,9}(\.[0-9]{1,9})? *"

DesignName = Literal[
    "realistic", "four-clusters", "case-1", "case-2", "case-3", "case-4",
    "resampled", "gaussian-mixture",
]  # fmt: skip


class SimulationSettings(Options):
    design: DesignName = option(
        "realistic", "Design", "Design",
        "A realistic RNA-seq experiment; the counts of Chu (2014), four-clusters and the cases; or "
        "the continuous values of Yeung et al. (2001), resampled within four classes or drawn "
        "from a gaussian-mixture with their moments.",
    )  # fmt: skip
    genes: int | None = option(
        None, "Design", "Genes",
        "By default 6,000, or as many as the published design has.", ge=10, le=250_000,
    )  # fmt: skip
    size: float = option(
        5, "Design", "Negative-binomial size",
        "For the designs of Chu (2014): the smaller, the noisier.", ge=0.01, le=1e6,
    )  # fmt: skip
    seed: int = option(
        0, "Design", "Random seed", "The same seed gives the same data.", ge=0, lt=2**32
    )

    clusters: int = option(
        6, "Realistic design", "Clusters", "How many shapes the changing genes follow.", ge=1, le=30
    )
    times: str = option(
        "0,1,2,4,8,12,24,48", "Realistic design", "Times",
        "In hours and in order, with commas between.", pattern=f"^{_TIME}(,{_TIME}){{1,99}}$",
    )  # fmt: skip
    replicates: int = option(
        3, "Realistic design", "Replicates", "Samples at each time point.", ge=1, le=10
    )
    conditions: int = option(
        1, "Realistic design", "Conditions", "Each has all the time points.", ge=1, le=6
    )
    flat_share: float = option(
        0.5, "Realistic design", "Share of flat genes", "These have true cluster 0.", ge=0, le=1
    )
    amplitude: float = option(
        0.55, "Realistic design", "Size of response",
        "The typical standard deviation of a changing gene's log profile.", gt=0, le=1.2,
    )  # fmt: skip
    stray: float = option(
        0.3, "Realistic design", "Departure from the cluster",
        "How far a gene's own shape strays from its cluster's, which has standard deviation 1.",
        ge=0, le=1,
    )  # fmt: skip
    batch_effect: float = option(
        0, "Realistic design", "Batch effect",
        "The standard deviation of each gene's log shift in each replicate.", ge=0, le=2,
    )  # fmt: skip

    missing: float = option(
        0, "Missing values", "Share of cells missing", "They are left empty.", ge=0, le=0.5
    )
    mechanism: Literal["mcar", "mar"] = option(
        "mcar", "Missing values", "Which cells",
        "mcar: any cell is as likely as any other. mar: the losses fall on some genes.",
    )  # fmt: skip

    @property
    def time_points(self) -> list[float]:
        return [float(time) for time in self.times.split(",")]

    @model_validator(mode="after")
    def _check_size(self) -> Self:
        times = self.time_points
        if times != sorted(set(times)):
            raise ValueError("times must rise")
        if (self.genes or 6000) * len(times) * self.replicates * self.conditions > _MOST_VALUES:
            raise ValueError(f"that is more than {_MOST_VALUES:,} values")
        return self
