"""Which method suits the data: hide some observed cells, and see which predicts them best."""

from collections.abc import Callable
from functools import partial

import numpy as np
from pydantic import BaseModel, Field

from tempomix.errors import InputError
from tempomix.experiment.settings.analysis import ImputeMethod, Settings
from tempomix.imputation.methods import DESCRIPTIONS, estimate
from tempomix.progress import Progress
from tempomix.stats.imputation.matrix import IncompleteMatrix
from tempomix.stats.imputation.scoring import hide, relative_error, root_mean_square

_SHARE_HIDDEN = 0.1
_GENES_TO_SCORE = 4000


class MethodScore(BaseModel):
    method: ImputeMethod
    description: str
    log_error: float = Field(
        description="The root mean square error of log(1 + value), or of a continuous value."
    )
    relative_error: float = Field(
        description="That of the values themselves, over their root mean square (Chu 2014)."
    )


class MethodComparison(BaseModel):
    scores: list[MethodScore] = Field(description="By `log_error`, the best first.")
    n_genes: int
    n_hidden: int
    is_logged: bool = Field(description="False for continuous values, which are scored as given.")

    @property
    def best(self) -> MethodScore:
        return self.scores[0]


def compare(
    matrix: IncompleteMatrix, settings: Settings, report: Callable[[Progress], None]
) -> MethodComparison:
    rng = np.random.default_rng(settings.seed)
    matrix = matrix.subsample(_GENES_TO_SCORE, rng)
    gapped, hidden = hide(matrix, _SHARE_HIDDEN, rng)
    if not hidden.any():
        raise InputError("Too few cells are observed to compare the methods on. Name a method.")
    truth, scores = matrix.values[hidden], []
    for done, (method, description) in enumerate(DESCRIPTIONS.items()):
        checkpoint = partial(report, Progress(done / len(DESCRIPTIONS), f"Trying {method}"))
        checkpoint()
        estimates = gapped.completed(estimate(method, gapped, settings, checkpoint))[hidden]
        scores.append(
            MethodScore(
                method=method,
                description=description,
                log_error=root_mean_square(matrix.log(estimates) - matrix.log(truth)),
                relative_error=relative_error(estimates, truth),
            )
        )
    return MethodComparison(
        scores=sorted(scores, key=lambda score: score.log_error),
        n_genes=matrix.n_genes,
        n_hidden=len(truth),
        is_logged=matrix.kind != "continuous",
    )
