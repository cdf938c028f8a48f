"""A cluster's mean in each group, free of the noise by which its genes were chosen.

A cluster gathers the genes whose noise resembles its curve, so their mean can differ between
conditions that are the same. Here each replicate is scored on members that the others chose.
"""

from typing import NamedTuple

import numpy as np

from tempomix.stats.arrays import BoolArray, FloatArray, IntArray
from tempomix.stats.bands import SampleErrors
from tempomix.stats.design import Design

_MOST_FOLDS = 5
"""With four fifths of the samples, the members are already nearly those that all would choose."""
_TINY = 1e-12


class Course(NamedTuple):
    """One cluster's means, with their errors."""

    means: FloatArray
    """(n_groups,) NaN where none of its genes was observed."""
    sources: FloatArray | None = None
    """(n_groups, n_sources) how far each independent error moves them. None if that is unknown."""
    freedom: FloatArray | None = None
    """(n_sources,) the degrees of freedom with which the size of each is known."""
    pooled_freedom: float = np.inf
    """Those of all the samples together, which no sum of their errors can exceed."""


class Genes(NamedTuple):
    logs: FloatArray
    """(n_samples, n_genes) about each gene's own mean, and not adjusted. NaN where missing."""
    adjusted: FloatArray
    """The same without the batch effects that the conditions share."""
    levels: FloatArray
    slopes: FloatArray
    """Both (n_genes,). They lead from `logs` to the scale on which the genes were clustered."""


def held_out_courses(
    genes: Genes, members: BoolArray, design: Design, batch_of_sample: IntArray | None
) -> list[Course]:
    """`members` is (n_clusters, n_genes)."""
    in_group = np.eye(design.n_groups)[design.group_of_sample].T
    known, values = 1.0 * ~np.isnan(genes.logs), np.nan_to_num(genes.adjusted)
    errors = SampleErrors(design, batch_of_sample)

    def means_of(samples: FloatArray) -> tuple[FloatArray, FloatArray]:
        counts = samples @ known
        return samples @ values / np.maximum(counts, 1), np.minimum(counts, 1)

    overall, seen = means_of(in_group)
    plain = _averages(members, overall, seen)
    # Members cannot be chosen from a few replicated groups.
    if np.median(in_group.sum(axis=1)) < 2:
        return [Course(means) for means in plain]

    centres = np.nan_to_num(_averages(members, genes.levels + genes.slopes * overall, seen))
    chosen, held = [], []
    for fold in _folds(design, batch_of_sample):
        others, has_others = means_of(in_group * ~fold)
        chosen.append(_nearest(genes.levels + genes.slopes * others, has_others, centres, members))
        own, has_own = means_of(in_group * fold)
        held.append((own - overall) * has_own)
    weights = np.array(chosen) / np.maximum(np.sum(chosen, axis=2, keepdims=True), 1)
    usual = weights.mean(axis=0)

    scores = _averages(usual, np.nan_to_num(genes.logs), known)
    # A sample that lacks all of a cluster's genes stands at its group's mean.
    fallback = _averages(usual, overall, seen)
    scores = np.nan_to_num(
        np.where(np.isnan(scores), fallback[:, design.group_of_sample], scores)
    ).T
    of_samples, of_batches = errors.variances(scores)
    means = np.where(np.isnan(fallback), np.nan, (errors.of_samples @ scores).T)

    courses = []
    for k in range(len(members)):
        if not weights[:, k].any(axis=1).all():
            courses.append(Course(plain[k]))
            continue
        # Only the genes that come and go have gathered noise, and each adds an error of its own.
        swings = (weights[:, k] - usual[k]) / len(held)
        moved = np.flatnonzero(np.ptp(np.array([each[k] for each in chosen], float), axis=0))
        parts = sum(s[moved] * own[:, moved] for s, own in zip(swings, held, strict=True))
        sizes, directions = np.linalg.eigh(parts @ parts.T)
        sources = [
            errors.of_samples * np.sqrt(of_samples[:, k]),
            errors.of_batches * np.sqrt(of_batches[k]),
            directions * np.sqrt(np.maximum(sizes, _TINY)),
        ]
        freedom = [
            errors.sample_freedom,
            np.full(errors.of_batches.shape[1], errors.batch_freedom),
            np.full(design.n_groups, np.inf),
        ]
        total = len(scores) - design.n_groups
        courses.append(
            Course(means[k] + parts.sum(axis=1), np.hstack(sources), np.hstack(freedom), total)
        )
    return courses


def _averages(weights: FloatArray | BoolArray, values: FloatArray, known: FloatArray) -> FloatArray:
    """(n_clusters, n_rows) over the genes that are known in each row."""
    with np.errstate(invalid="ignore"):
        return weights @ (values * known).T / (weights @ known.T)


def _folds(design: Design, batch_of_sample: IntArray | None) -> BoolArray:
    """(n_folds, n_samples). Each has a sample of every group, from the same donor if it can."""
    groups = design.group_of_sample
    order = np.lexsort((groups if batch_of_sample is None else batch_of_sample, groups))
    ranks = np.argsort(order) - np.searchsorted(groups[order], groups)
    cycles = np.minimum(np.bincount(groups), _MOST_FOLDS)[groups]
    return ranks % cycles == np.arange(cycles.max())[:, None] % cycles


def _nearest(
    profiles: FloatArray, seen: FloatArray, centres: FloatArray, members: BoolArray
) -> BoolArray:
    """The likeliest clusters. Sizes count, or a small one would fill with its neighbour's genes."""
    profiles = profiles * seen
    squares = (profiles**2).sum(axis=0) - 2 * centres @ profiles + centres**2 @ seen
    variance = squares[members].sum() / max(seen.sum(), 1) + _TINY
    with np.errstate(divide="ignore"):
        closeness = np.log(members.sum(axis=1))[:, None] - squares / (2 * variance)
    return closeness.argmax(axis=0) == np.arange(len(centres))[:, None]
