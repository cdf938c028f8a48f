"""Choosing genes by their tests, and by how far and when they move."""

import operator
from typing import Literal

import numpy as np
import pandas as pd
from pydantic import BaseModel, Field

from tempomix.stats.arrays import BoolArray

Response = Literal["transient", "sustained"]


class ResponseFilter(BaseModel):
    """A gene that lacks a value does not pass a limit on it."""

    max_q_time: float | None = Field(None, ge=0, le=1)
    max_q_condition: float | None = Field(None, ge=0, le=1)
    max_q_interaction: float | None = Field(None, ge=0, le=1)
    min_log2_fold_change: float | None = Field(None, ge=0, description="Up or down.")
    direction: Literal["up", "down"] | None = Field(None, description="Of the largest change.")
    min_peak_time: float | None = None
    max_peak_time: float | None = None
    min_half_time: float | None = None
    max_half_time: float | None = None
    peak_condition: str | None = None
    response: Response | None = None
    min_correlation: float | None = Field(None, ge=-1, le=1)

    def passes(self, responses: pd.DataFrame) -> BoolArray:
        """For each row of `gene_responses`."""
        change = responses["log2_fold_change"]
        limits = [
            (responses["q_time"], operator.le, self.max_q_time),
            (responses["q_condition"], operator.le, self.max_q_condition),
            (responses["q_interaction"], operator.le, self.max_q_interaction),
            (change.abs(), operator.ge, self.min_log2_fold_change),
            (change, operator.gt, 0 if self.direction == "up" else None),
            (change, operator.lt, 0 if self.direction == "down" else None),
            (responses["peak_time"], operator.ge, self.min_peak_time),
            (responses["peak_time"], operator.le, self.max_peak_time),
            (responses["half_time"], operator.ge, self.min_half_time),
            (responses["half_time"], operator.le, self.max_half_time),
            (responses["peak_condition"], operator.eq, self.peak_condition),
            (responses["response"], operator.eq, self.response),
            (responses["correlation"], operator.ge, self.min_correlation),
        ]
        passes = np.ones(len(responses), bool)
        for column, holds, limit in limits:
            if limit is not None:
                passes &= holds(column, limit).to_numpy()
        return passes
