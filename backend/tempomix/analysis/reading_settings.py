"""The settings that say how to read an upload. Light to import: the command line needs them."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

ValueKind = Literal["counts", "normalized", "continuous"]


class Sample(BaseModel):
    """One column of the matrix."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    name: str
    time: float | None = None
    condition: str | None = None
    replicate: str | None = None
    batch: str | None = None
    library_size: float | None = Field(None, gt=0)
    size_factor: float | None = Field(None, gt=0)
    included: bool = True


class ReadingSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    values: ValueKind | None = Field(
        None,
        title="Kind of values",
        description="Raw counts, normalized values such as TPM, or continuous values such as "
        "log ratios. By default this is read from the numbers.",
    )
    design: list[Sample] | None = Field(
        None,
        title="Sample table",
        description="Each sample's time, condition and replicate, in place of what was read.",
    )
    normalize: bool | None = Field(
        None,
        title="Correct for sequencing depth",
        description="On by default. It takes the typical gene to be flat, so a matrix of few "
        "genes gets a question.",
    )
    control_genes: list[str] | None = Field(
        None,
        title="Control genes",
        description="Correct for sequencing depth with these genes alone, such as spike-ins.",
    )
