"""Whether sequencing depth can be estimated from the genes of the matrix."""

import numpy as np

from tempomix.experiment.quality.overview import Overview
from tempomix.experiment.reading.remarks import Remarks
from tempomix.experiment.settings.reading import ReadingSettings, Sample
from tempomix.stats.arrays import FloatArray
from tempomix.stats.quality.preselection import (
    depth_by_design,
    has_cliff,
    is_lopsided,
    is_steadiest_at_an_end,
    peaks_have_floor,
    percentiles_of_change,
    trend_of_depth,
)

_FEW_GENES = 2_000
_LONGEST_LIST = 10_000  # a longer one is most of what any tissue expresses
_LEAST_DEPTH_RANGE = 1.5  # a matrix that was scaled to one depth keeps a small, steady trend
# Libraries are often prepared by time point, so whole matrices reach p = 0.01. Depth that was
# measured on flat genes needs far stronger evidence against it.
_MOST_P, _MOST_P_WITH_FLAT_GENES = 2e-3, 1e-5
# Of a smooth trend in depth, in a matrix that could be a list. Whole ones reach 2e-5 and 3-fold.
_MOST_P_OF_A_TREND, _WIDEST_TREND = 1e-5, 10
_FOLLOWS = (
    "The sequencing depth estimated from this matrix follows the time points, over a "
    "{:.1f}-fold range"
)


def estimates_depth(samples: list[Sample], settings: ReadingSettings) -> bool:
    """Whether the size factors of counts are to come from all the genes of the matrix."""
    is_given = any(sample.library_size or sample.size_factor for sample in samples)
    return settings.normalize is not False and not (is_given or settings.control_genes)


def ask_about_depth(counts: FloatArray, overview: Overview | None, remarks: Remarks) -> None:
    """Size factors take the typical gene to be flat, which chosen genes need not be."""
    if sign := _sign_of_selection(counts, overview):
        remarks.ask(
            "normalization",
            f"{sign}, so its genes may have been pre-selected. "
            "Correcting for sequencing depth from such genes can turn a rise into a fall. Best is "
            "to upload all genes, or to give library sizes, size factors or control genes. "
            "Otherwise, use the counts as they are?",
            "--no-normalize",
            {
                "Use the counts as they are": {"normalize": False},
                "These are all the genes: correct for depth": {"normalize": True},
            },
        )


def _sign_of_selection(counts: FloatArray, overview: Overview | None) -> str | None:
    if len(counts) < _FEW_GENES:
        return f"The matrix has only {len(counts):,} rows"
    if overview is None:
        return None
    design, depth = overview.layout.design, overview.depth
    fold, p_value = depth_by_design(depth.factors, design)
    most_p = _MOST_P_WITH_FLAT_GENES if depth.n_flat_genes else _MOST_P
    if fold > _LEAST_DEPTH_RANGE and p_value < most_p:
        return _FOLLOWS.format(fold)
    # A whole matrix has genes that were never detected, which no list of changing genes has.
    if len(counts) > _LONGEST_LIST or not np.nansum(counts, axis=1).all():
        return None
    fold, p_value = trend_of_depth(depth.factors, design)
    if fold > (_LEAST_DEPTH_RANGE if p_value < _MOST_P_OF_A_TREND else _WIDEST_TREND):
        return _FOLLOWS.format(fold)
    changes = percentiles_of_change(overview.values, design)
    if any(map(has_cliff, changes)) or peaks_have_floor(overview.values, design):
        return "The fold changes in this matrix stop abruptly, as they do at a cut-off"
    if not depth.n_flat_genes and any(map(is_lopsided, changes)):
        return "Between some time points, the large fold changes in this matrix go mostly one way"
    if is_steadiest_at_an_end(overview.values, design):
        return "In this matrix, genes that seem to change scatter less than those that seem flat"
    return None
