"""Every option of an analysis, with its default and help text, for all four interfaces."""

import re
from typing import Annotated, Any, Literal, Self, get_args, get_origin

from pydantic import BeforeValidator, model_validator

from tempomix.experiment.settings.options import Options, option, plain_type
from tempomix.experiment.settings.reading import ReadingSettings
from tempomix.models.registry import MODELS, ModelName, models_for

MOST_CLUSTERS = 50

Algorithm = Literal["auto", "em", "emqn5", "emqn10", "direct"]
StartName = Literal[
    "auto", "True", "Random",
    "sEM", "sDirect", "sEMQN5", "sEMQN10",
    "samEM", "samDirect", "samEMQN5", "samEMQN10",
    "samDirectmult", "samEMQN5mult", "samEMQN10mult",
]  # fmt: skip
ClusterOn = Literal["response", "difference"]
Covariance = Literal["EII", "VII", "VVI", "EEE", "VVV"]
Transform = Literal["none", "log", "sqrt", "standardize", "log-standardize"]
ImputeMethod = Literal[
    "auto", "zero", "row", "col", "locf", "nocb", "knn", "svd", "clust",
    "posterior-mean", "gaussian",
]  # fmt: skip


def _cluster_range(value: object) -> str:
    if isinstance(value, range) and value.step == 1:
        value = f"{value.start}-{value.stop - 1}"
    text = str(value).replace(" ", "").replace("–", "-").lower()
    match = re.fullmatch(r"([0-9]{1,4})(?:-([0-9]{1,4}))?", text)
    if text == "auto" or (
        match and 1 <= int(match[1]) <= int(match[2] or match[1]) <= MOST_CLUSTERS
    ):
        return text
    raise ValueError(
        f"write auto, a number such as 4 or a range such as 2-6; {MOST_CLUSTERS} is the most"
    )


ClusterRange = Annotated[str, BeforeValidator(_cluster_range, json_schema_input_type=str | int)]


class Settings(ReadingSettings, Options):
    model: ModelName | None = option(
        None, "Model", "Group genes by",
        "".join(f"{name}: {entry.summary}. " for name, entry in MODELS.items())
        + f"By default, {models_for('counts')[0]} for counts and {models_for('continuous')[0]} for "
        "anything else.",
    )  # fmt: skip
    cluster_on: ClusterOn = option(
        "response", "Model", "What is clustered",
        "response: each gene's course in every condition. difference: its log2 difference from "
        "the reference at each time, for the genes that differ.",
    )  # fmt: skip
    clusters: ClusterRange = option(
        "auto", "Model", "Number of clusters",
        "A number such as 4, a range such as 2-6, or auto, which goes on to 20 at most while "
        "new patterns turn up and repeat.",
    )  # fmt: skip
    min_stability: float = option(
        0.7, "Model", "Least stability",
        "From 0 to 1. The finest fit whose clusters should overlap this much with a repeat of the "
        "experiment is recommended. Raise it for fewer, surer clusters. 0 skips stability and "
        "leaves the choice to BIC, which always chooses for level.", ge=0, le=1,
    )  # fmt: skip
    max_correlation: float = option(
        0.9, "Model", "Most alike that two clusters may be",
        "A fit in which two curves correlate above this is not recommended. Lower it for fewer, "
        "broader clusters.", gt=0, le=1,
    )  # fmt: skip
    curve: Literal["auto", "points", "spline", "polynomial"] = option(
        "auto", "Model", "Curve",
        "A free value at each time point, a smooth spline, or a polynomial. auto is a polynomial "
        "for level and points for gaussian; otherwise points, or a spline for more than 16 time "
        "points.",
    )  # fmt: skip
    degree: int | None = option(
        None, "Model", "Flexibility of the curve",
        "The degree of a polynomial (2 by default) or the number of pieces of a spline "
        "(by default half the time points or, for more than 16, as many as the data need).",
        ge=1, le=1000,
    )  # fmt: skip
    distribution: Literal["negative-binomial", "poisson"] = option(
        "negative-binomial", "Model", "Noise of the counts",
        "poisson ignores biological variation. It is there for comparison, with the level model.",
    )  # fmt: skip
    adjust_batch: bool = option(
        True, "Model", "Adjust for batch or donor",
        "Remove each gene's batch or donor effect. Replicate labels count as batches when they "
        "recur across times and explain real variation.",
    )  # fmt: skip

    all_genes: bool = option(
        False, "Genes", "Cluster all genes",
        "Place low and flat genes in clusters too, instead of setting them aside.",
    )  # fmt: skip
    genes: list[str] | None = option(
        None, "Genes", "Only these genes",
        "Cluster this list of ids or symbols instead of the genes that pass the filter.",
    )  # fmt: skip
    min_count: float = option(
        10, "Genes", "Least count",
        "Set a gene aside unless its mean normalized count reaches this at some time point.", ge=0,
    )  # fmt: skip
    fdr: float = option(
        0.05, "Genes", "False discovery rate",
        "The share of flat genes that may slip through the test of change.", gt=0, le=1,
    )  # fmt: skip
    min_fold_change: float = option(
        1, "Genes", "Least fold change",
        "Set a gene aside unless its highest time point is this many times its lowest.", ge=1,
    )  # fmt: skip

    covariance: Literal["auto", Covariance] = option(
        "auto", "Gaussian model", "Shape of the clusters",
        "EII: round and equally wide. VII: round. VVI: a width for each time point. EEE: one "
        "shared ellipse. VVV: an ellipse each. auto tries all five.",
    )  # fmt: skip
    transform: Transform | None = option(
        None, "Gaussian model", "Transform",
        "standardize gives each gene mean 0 and standard deviation 1, so that shape alone counts. "
        "The default suits the kind of values.",
    )  # fmt: skip
    noise: bool = option(
        False, "Gaussian model", "Noise component",
        "Leave genes that fit no cluster unassigned.",
    )  # fmt: skip

    impute: ImputeMethod | None = option(
        None, "Missing values", "Fill missing cells first",
        "By default nothing is filled in, and the fit uses the observed cells. auto picks the "
        "method that best predicts hidden cells.",
    )  # fmt: skip
    neighbors: int = option(
        10, "Missing values", "Neighbours for knn",
        "How many similar genes the knn method averages.", ge=1, le=500,
    )  # fmt: skip
    rank: int = option(
        3, "Missing values", "Rank for svd",
        "How many main patterns the svd method uses.", ge=1, le=100,
    )  # fmt: skip

    algorithm: Algorithm = option(
        "auto", "Fitting", "Algorithm",
        "em; emqn5 and emqn10 (5 or 10 EM steps, then quasi-Newton); direct (quasi-Newton alone); "
        "or auto, an accelerated EM that reaches the same optimum sooner.",
    )  # fmt: skip
    start: StartName = option(
        "auto", "Fitting", "Start",
        "How the first guess is made: auto, or one of the 13 starts of Chu (2014).",
    )  # fmt: skip
    start_values: list[list[float]] | None = option(
        None, "Fitting", "Starting values",
        "For the start named True: a row for each cluster, with the estimates of its rows in the "
        "parameter table (for level: b0, b1, b2 and size).",
    )  # fmt: skip
    runs: int = option(
        5, "Fitting", "Runs of a start",
        "How many first guesses are tried.", ge=1, le=200,
    )  # fmt: skip
    subsample_size: int = option(
        50, "Fitting", "Subsample size",
        "How many genes the starts named sam… draw.", ge=2, le=250_000,
    )  # fmt: skip
    tolerance: float | None = option(
        None, "Fitting", "Tolerance",
        "Stop when a step gains less log-likelihood than this. By default 0.00001 for each gene; "
        "Chu (2014) uses 0.0001 in all.", gt=0,
    )  # fmt: skip
    max_iterations: int = option(
        1000, "Fitting", "Most iterations",
        "A fit that needs more steps is marked as not converged.", ge=1, le=100_000,
    )  # fmt: skip
    min_size: float = option(
        0.01, "Fitting", "Least negative-binomial size",
        "For level. Chu (2014) uses 0.1.", ge=1e-4, le=1e6,
    )  # fmt: skip
    max_size: float = option(
        10_000, "Fitting", "Greatest negative-binomial size",
        "For level. Chu (2014) uses 20.", ge=1e-4, le=1e6,
    )  # fmt: skip
    max_coefficient: float = option(
        50, "Fitting", "Greatest coefficient",
        "For level: the bound on a curve's coefficients, on centred and scaled time.", gt=0, le=50,
    )  # fmt: skip
    seed: int = option(
        0, "Fitting", "Random seed",
        "The same data and seed give the same result.", ge=0, lt=2**32,
    )  # fmt: skip

    @model_validator(mode="before")
    @classmethod
    def _as_people_type_them(cls, given: Any) -> Any:
        """A choice in any letter case, and one name in place of a list of names."""
        if not isinstance(given, dict):
            return given
        given = dict(given)
        for name, field in cls.model_fields.items():
            if isinstance(text := given.get(name), str):
                kind = plain_type(field.annotation)
                choices = get_args(kind) if get_origin(kind) is Literal else ()
                spelled = next((c for c in choices if c.lower() == text.lower()), text)
                given[name] = [text] if kind == list[str] else spelled
        return given

    @model_validator(mode="after")
    def _check_combinations(self) -> Self:
        if self.min_size > self.max_size:
            raise ValueError("min_size must not be above max_size")
        if owner := self.idle.get("distribution"):
            raise ValueError(f"the {self.distribution} distribution goes with the {owner} model")
        if (self.start == "True") != bool(self.start_values):
            raise ValueError("the start named True and start_values go together")
        if self.start_values and self.clusters != str(len(self.start_values)):
            raise ValueError("set clusters to the number of rows of start_values")
        return self

    @property
    def idle(self) -> dict[str, str]:
        """The changed settings that only another model uses, each with that model's name."""
        return {
            name: model
            for model, entry in MODELS.items()
            for name in entry.settings
            if model != self.model and getattr(self, name) != Settings.model_fields[name].default
        }

    @property
    def skips_filter(self) -> bool:
        """Whether the user has said which genes to cluster."""
        return self.all_genes or bool(self.genes)

    @property
    def cluster_range(self) -> range | None:
        """The numbers of clusters asked for, or None for auto."""
        if self.clusters == "auto":
            return None
        ends = [int(end) for end in self.clusters.split("-")]
        return range(ends[0], ends[-1] + 1)
