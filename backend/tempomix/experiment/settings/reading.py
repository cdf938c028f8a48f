"""The settings that say how to read an upload. Light to import: the command line needs them."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

ValueKind = Literal["counts", "normalized", "continuous"]
SwapAnswer = Literal["exchange", "leave-out", "keep"]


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


def _option(default: Any, title: str, description: str, **limits: Any) -> Any:
    return Field(default, title=title, description=description, **limits)


class ReadingSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    values: ValueKind | None = _option(
        None, "Kind of values",
        "Raw counts, normalized values such as TPM, or continuous values such as log ratios. "
        "By default this is read from the numbers.",
    )  # fmt: skip
    transpose: bool | None = _option(
        None, "Samples are in rows",
        "Read each row as a sample and each column as a gene. A file that looks so gets a "
        "question.",
    )  # fmt: skip
    decimal_mark: Literal["point", "comma"] | None = _option(
        None, "Decimal mark",
        "Settles whether a number such as 1,234 is about one or about a thousand, where the "
        "file does not show it.",
    )  # fmt: skip
    sum_duplicates: bool = _option(
        False, "Sum rows with the same id",
        "By default they stay apart, as one symbol can name several loci.",
    )  # fmt: skip
    length_correction: bool = _option(
        True, "Correct for transcript length",
        "For salmon, kallisto and RSEM, so that a switch of isoform is not taken for a change. "
        "Turn it off for 3′ libraries, whose counts do not depend on length.",
    )  # fmt: skip
    annotation_columns: list[str] | None = _option(
        None, "Annotation columns",
        "Columns of numbers that describe the genes and are not samples.",
    )  # fmt: skip
    sample_columns: list[str] | None = _option(
        None, "Sample columns",
        "Columns of numbers that are samples, although their names suggest annotation.",
    )  # fmt: skip
    design: list[Sample] | None = _option(
        None, "Sample table",
        "Each sample's time, condition and replicate, in place of what was read.",
    )  # fmt: skip
    accept_design: bool = _option(
        False, "Accept the proposed design",
        "Take the times that were proposed, and leave out the samples that have none.",
    )  # fmt: skip
    time_unit: str | None = _option(
        None, "Unit of time",
        "Such as minute, hour or day. Times that were read with another unit are converted.",
        max_length=60,
    )  # fmt: skip
    stages: list[str] | None = _option(
        None, "Order of the stages",
        "For a sheet that names stages instead of times: their names, earliest first. They are "
        "spaced equally.",
    )  # fmt: skip
    conditions: list[str] | None = _option(
        None, "Conditions",
        "Cluster only these conditions. By default all are clustered jointly, with a curve each.",
    )  # fmt: skip
    reference: str | None = _option(
        None, "Reference condition",
        "The condition that the others are compared with. By default the evident control, such as "
        "wt, mock or untreated, or else the first.",
    )  # fmt: skip
    leave_out: list[str] | None = _option(
        None, "Samples to leave out",
        "The names of samples that are not to be used.",
    )  # fmt: skip
    swaps: SwapAnswer | None = _option(
        None, "Swapped samples",
        "What to do with two samples that clearly carry each other's labels: exchange the labels, "
        "leave the samples out, or keep them as they are. By default they get a question. So does "
        "one sample far from its replicates, which any answer but keep leaves out.",
    )  # fmt: skip
    normalize: bool | None = _option(
        None, "Correct for sequencing depth",
        "On by default. It takes the typical gene to be flat, so a matrix whose genes look "
        "pre-selected gets a question.",
    )  # fmt: skip
    control_genes: list[str] | None = _option(
        None, "Control genes",
        "Correct for sequencing depth with these genes alone, such as spike-ins.",
    )  # fmt: skip
