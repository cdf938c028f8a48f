"""What kind of numbers the matrix holds."""

import re
from dataclasses import dataclass, replace

import numpy as np

from tempomix.errors import InputError
from tempomix.experiment.reading.remarks import Remarks
from tempomix.experiment.settings.analysis import Settings
from tempomix.experiment.settings.reading import ReadingSettings, ValueKind
from tempomix.io.dataset import Dataset
from tempomix.models.registry import MODELS
from tempomix.notes import Note
from tempomix.stats.arrays import FloatArray, IntArray

_ENOUGH_TO_JUDGE = 30  # rows; the spread of fewer says little about their kind
_LARGEST_LOG = 25
_LARGEST_LOG_INTENSITY = 45  # mass spectrometers give up to about 2 ** 40, and never 0
_EVEN_TOTALS = 1.25  # the depths of a set of libraries seldom lie so close together
_LOW_MEDIAN = 30  # above that of the expressed genes' FPKM, and below that of their counts
_LARGEST_VALUE = 1e15
_NAMED_NORMALIZED = re.compile(r"(?i)(?<![a-z])(tpm|cpm|[fr]pkm|rpm)s?(?![a-z])")
_KIND_LABELS: dict[ValueKind, str] = {
    "normalized": "Normalized values: Gaussian model on their logs",
    "continuous": "Logged values: Gaussian model",
    "counts": "They are counts",
}


@dataclass(frozen=True)
class Values:
    values: FloatArray
    kind: ValueKind
    forced_counts: bool = False
    is_rounded: bool = False


def correct_for_length(dataset: Dataset, settings: ReadingSettings, remarks: Remarks) -> Dataset:
    """A gene that switches to a longer isoform gets more reads with no more transcripts."""
    if dataset.n_summed:
        remarks.methods.append(Note.of("summed", n_transcripts=dataset.n_summed))
    if dataset.length_scaled is not None and settings.length_correction:
        remarks.methods.append(note := Note.of("length-scaled"))
        remarks.note(f"{note} For 3′ libraries, turn length_correction off.")
        return replace(dataset, values=dataset.length_scaled, are_plain_counts=False)
    if dataset.n_summed or dataset.are_estimates:
        remarks.methods.append(Note.of("not length-scaled"))
    if dataset.n_summed and settings.length_correction:
        remarks.ask(
            "length",
            "The transcripts come without their lengths, so a gene that only switches to a longer "
            "or shorter isoform would seem to change. Best is to upload the files of salmon, "
            "kallisto or RSEM, or to add a column named Length. Otherwise, sum them as they are?",
            "--no-length-correction",
            {"Sum the counts as they are": {"length_correction": False}},
        )
    return dataset


def settle_decimal_mark(dataset: Dataset, settings: ReadingSettings, remarks: Remarks) -> Dataset:
    if dataset.ambiguous is None or not dataset.ambiguous.any():
        return dataset
    seen, other = ("comma", "point") if dataset.decimal_mark == "," else ("point", "comma")
    row, column = np.argwhere(dataset.ambiguous)[0]
    value = dataset.values[row, column]
    cell = f"{value:.3f}".replace(".", dataset.decimal_mark)
    if settings.decimal_mark is None:
        remarks.ask(
            "numbers",
            f'Line {dataset.lines[row]}, column "{dataset.sample_names[column]}" reads {cell}. '
            f"Does the {seen} group thousands, or is it the decimal mark?",
            f"--decimal-mark {other}",
            {
                f"It is {value * 1000:.0f}": {"decimal_mark": other},
                f"It is between {value // 1:.0f} and {value // 1 + 1:.0f}": {"decimal_mark": seen},
            },
        )
    if settings.decimal_mark == seen:
        remarks.note(f"Numbers were read with a decimal {seen}.")
        return dataset
    remarks.note(f"Numbers were read with a {seen} between thousands.")
    scaled = np.where(dataset.ambiguous, np.rint(dataset.values * 1000), dataset.values)
    return replace(dataset, values=scaled)


def read_values(dataset: Dataset, settings: ReadingSettings, remarks: Remarks) -> Values:
    values = dataset.values
    model = settings.model if isinstance(settings, Settings) else None
    wants_counts = model is not None and MODELS[model].needs_counts
    has_negatives, is_whole = _survey(dataset)
    if has_negatives:
        if wants_counts or settings.values in ("counts", "normalized"):
            raise InputError(
                f"{_first_cell(dataset, values < 0)}, and neither a count nor a TPM can be "
                "negative. Use the gaussian model on continuous values, or upload raw counts."
            )
        remarks.note(
            "Some values are negative, so they look logged or scaled. They are read as continuous "
            "values, for the Gaussian model."
        )
        return Values(values, "continuous")

    guess, evidence = _guess_kind(dataset, is_whole, bool(model) and not wants_counts)
    kind = settings.values or ("counts" if wants_counts else guess)
    if wants_counts and kind != "counts":
        guess, kind, evidence = kind, "counts", evidence or f"They were declared {kind}"
    if evidence and not settings.values and not model:
        remarks.ask(
            "values",
            f"{evidence}, so these do not look like raw counts, and a count model's probabilities "
            "would mislead. Upload the raw counts if you have them. Otherwise, use the Gaussian "
            f"model{' on log values' * (guess == 'normalized')}?",
            f"--values {guess}",
            {_KIND_LABELS[each]: {"values": each} for each in (guess, *_KIND_LABELS)},
        )
    if kind != "counts":
        remarks.note(f"The values are read as {kind}, for the Gaussian model.")
        return Values(values, kind)
    if evidence:
        remarks.warn(
            f"{evidence}, so the values look already normalized. They are taken as counts "
            "because you asked for it, and a count model's probabilities may mislead."
        )
    if not is_whole and (evidence or settings.values or dataset.are_estimates):
        remarks.note("Estimated counts are rounded to the nearest integer.")
    elif not is_whole:
        remarks.warn(
            "The values have decimals. They are taken to be estimated counts, as from salmon or "
            "RSEM, and rounded to the nearest integer. If they are TPM or FPKM, set the kind of "
            "values to normalized."
        )
    if not is_whole and not evidence:
        remarks.methods.append(Note.of("rounded"))
    return Values(values if is_whole else np.rint(values), "counts", bool(evidence), not is_whole)


def tally_columns(values: FloatArray) -> tuple[FloatArray, IntArray]:
    """Each column's sum of observed cells, and its number of missing ones."""
    totals, n_missing = np.einsum("ij->j", values), np.zeros(values.shape[1], dtype=int)
    if np.isnan(totals).any():  # a complete matrix is spared these slower passes
        is_observed = ~np.isnan(values)
        totals, n_missing = values.sum(0, where=is_observed), len(values) - is_observed.sum(0)
    return totals, n_missing


def _survey(dataset: Dataset) -> tuple[bool, bool]:
    """Whether any value is negative, and whether all are whole."""
    if dataset.are_plain_counts:
        return False, True
    values = dataset.values
    lowest, highest = (extreme.reduce(values, axis=None) for extreme in (np.fmin, np.fmax))
    if max(-lowest, highest) > _LARGEST_VALUE:
        cell = _first_cell(dataset, np.abs(values) > _LARGEST_VALUE)
        raise InputError(f"{cell}, which is too large to be an expression value.")
    # In blocks, as a temporary copy of the whole matrix would cost more than the check.
    blocks = np.array_split(values, values.size // 50_000 + 1)
    return lowest < 0, not any((np.floor(block) < block).any() for block in blocks)


def _guess_kind(
    dataset: Dataset, is_whole: bool, any_kind_will_do: bool
) -> tuple[ValueKind, str | None]:
    """The likeliest kind of values that are not negative and, unless it is counts, the reason."""
    values = dataset.values
    totals, _ = tally_columns(values)
    totals = totals[totals > 0]
    if dataset.are_estimates or not len(totals):
        return "counts", None
    # Rounding moves a sum of many CPMs a little; a simulation may fix it exactly.
    if len(totals) > 1 and np.allclose(totals, 1e6, rtol=0.003 if is_whole else 0.01):
        return "normalized", "Every column sums to one million, as TPM and CPM do"
    if is_whole:
        return "counts", None
    highest = np.nanmax(values)
    if named := _NAMED_NORMALIZED.search(" ".join([dataset.name, *dataset.sample_names])):
        kind: ValueKind = "continuous" if highest <= _LARGEST_LOG else "normalized"
        return kind, f'The values have decimals and are labelled "{named[0]}"'
    if len(values) < _ENOUGH_TO_JUDGE and not any_kind_will_do:
        return "counts", None
    if highest <= _LARGEST_LOG or (highest <= _LARGEST_LOG_INTENSITY and not (values == 0).any()):
        return (
            "continuous",
            f"The values have decimals and none exceeds {highest:.3g}, as with logs",
        )
    positive = values[values > 0]
    if np.mean(positive % 1 == 0) > 0.3:  # reads that map to one gene leave its estimate whole
        return "counts", None
    if totals.max() > 2.5 * totals.min():  # normalizing would have evened these out
        return "counts", None
    if totals.min() > 0.6e6 and totals.max() < 1.01e6 and totals.max() < 1.15 * totals.min():
        return "normalized", "Every column sums to a little under one million, as filtered TPM does"
    if np.mean(positive < 0.5) > 0.08:
        return "normalized", "Many values lie between 0 and 0.5, as with FPKM or TPM"
    if totals.max() < _EVEN_TOTALS * totals.min():
        return "normalized", "Most values have decimals, and the columns have nearly equal sums"
    if np.median(positive) < _LOW_MEDIAN:
        return "normalized", f"Most values have decimals, and half are under {_LOW_MEDIAN}"
    if any_kind_will_do and np.median(totals) < 2e6:
        return "normalized", None
    return "counts", None


def _first_cell(dataset: Dataset, where: np.ndarray) -> str:
    row, column = np.unravel_index(np.argmax(where), where.shape)
    return (
        f'{dataset.name}, line {dataset.lines[row]}, column "{dataset.sample_names[column]}" '
        f"(gene {dataset.genes['gene'].iloc[row]}): the value is {dataset.values[row, column]:g}"
    )
