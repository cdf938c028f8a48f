"""What the database holds of a result: its files, and enough to list it without them."""

from typing import Literal

from pydantic import BaseModel

from tempomix.models.registry import ModelName
from tempomix.results.result import Recommendation, Score

MatrixField = Literal["values", "unrounded"]


class Outline(BaseModel):
    base_file: str
    as_uploaded: list[MatrixField]
    """Fields of the experiment that are the dataset's matrix, and are left empty in the base."""
    fit_files: list[str]
    scores: list[Score]
    recommendation: Recommendation
    model: ModelName | None
    n_genes: int
    n_clustered: int
    n_missing: int
    notes: list[str]
    warnings: list[str]
    format_version: int
    software_version: str
    reference: str | None
