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


class Errors(NamedTuple):
    sources: FloatArray
    """(n_groups, n_sources) how far each independent error moves a cluster's means."""
    freedom: FloatArray
    """(n_sources,) the degrees of freedom with which the size of each is known."""
    pooled_freedom: float
    """Those of all the samples together."""


class Course(NamedTuple):
    means: FloatArray
    """(n_groups,) NaN where none of the cluster's genes was observed."""
    errors: Errors | None = None
    """None without replicates, or if some replicates give the cluster no gene."""


class SampleProfiles(NamedTuple):
    logs: FloatArray
    """(n_samples, n_genes) about each gene's own mean, and not adjusted. NaN where missing."""
    adjusted: FloatArray
    """The same without the batch effects that the conditions share."""
    levels: FloatArray
    slopes: FloatArray
    """Both (n_genes,). They lead from `logs` to the scale on which the genes were clustered."""
    baselines: IntArray | None
    """If differences were clustered, the group that is first subtracted from each."""
    chances_of_flatness: FloatArray

    def as_clustered(self, means: FloatArray, seen: FloatArray) -> tuple[FloatArray, FloatArray]:
        if self.baselines is not None:
            means, seen = means - means[self.baselines], seen * seen[self.baselines]
        return self.levels + self.slopes * means, seen


def held_out_courses(
    genes: SampleProfiles, members: BoolArray, design: Design, batch_of_sample: IntArray | None
) -> list[Course]:
    """`members` is (n_clusters, n_genes)."""
    groups = design.group_of_sample
    in_group = np.eye(design.n_groups)[groups].T
    known, values = 1.0 * ~np.isnan(genes.logs), np.nan_to_num(genes.adjusted)

    def means_of(samples: FloatArray) -> tuple[FloatArray, FloatArray]:
        counts = samples @ known
        return samples @ values / np.maximum(counts, 1), np.minimum(counts, 1)

    overall, seen = means_of(in_group)
    courses = [Course(means) for means in _averages(members, overall, seen)]
    # A few replicated groups are too little to choose members by.
    if np.median(np.bincount(groups)) < 2:
        return courses

    centres = np.nan_to_num(_averages(members, *genes.as_clustered(overall, seen)))
    chosen, strays = [], []
    for fold in _folds(design, batch_of_sample):
        others = genes.as_clustered(*means_of(in_group * ~fold))
        chosen.append(_nearest(*others, centres, members))
        own, has_own = means_of(in_group * fold)
        strays.append((own - overall) * has_own)

    model = SampleErrors(design, batch_of_sample)
    filled = np.where(known, genes.logs, overall[groups])
    doubtful = _doubtful(filled, genes.chances_of_flatness, model)
    for cluster, choices in enumerate(np.swapaxes(chosen, 0, 1)):
        if not choices.any(axis=1).all():
            continue
        ever = np.flatnonzero(choices.any(axis=0))
        weights = choices[:, ever] / choices.sum(axis=1, keepdims=True)
        usual = weights.mean(axis=0)
        scores = _averages(usual[None], filled[:, ever], seen[:, ever][groups])[0]
        # Each gene's part in the step from the usual members to those that were chosen blind.
        swings = (weights - usual) / len(weights)
        parts = np.sum([s * stray[:, ever] for s, stray in zip(swings, strays, strict=True)], 0)
        means = model.of_samples @ np.nan_to_num(scores) + parts.sum(axis=1)
        means[groups[np.isnan(scores)]] = np.nan

        of_samples, of_batches = model.variances(np.nan_to_num(scores)[:, None])
        # A few replicates can agree by luck, so no group is taken as quieter than the average.
        of_samples = np.maximum(of_samples, of_samples.mean())
        of_samples *= 1 + _opposition(np.nan_to_num(scores), model, design, batch_of_sample)
        sources = [
            (model.of_samples * np.sqrt(of_samples.T), model.sample_freedom),
            (model.of_batches * np.sqrt(of_batches), model.batch_freedom),
            (_root(parts @ parts.T), np.inf),
            (doubtful[:, ever] @ usual[:, None], np.inf),
        ]
        errors = Errors(
            np.hstack([source for source, _ in sources]),
            np.hstack([np.broadcast_to(freedom, source.shape[1]) for source, freedom in sources]),
            model.total_freedom,
        )
        courses[cluster] = Course(means, errors)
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


def _opposition(
    scores: FloatArray, model: SampleErrors, design: Design, batch_of_sample: IntArray | None
) -> float:
    """From 0 to 1, how far one donor's samples at one time err in opposite ways.

    Their difference then varies more than independent errors would let it.
    """
    if batch_of_sample is None:
        return 0
    groups, residuals = design.group_of_sample, model.to_residuals @ scores
    times = design.group_times[groups]
    pairs = (times == times[:, None]) & (batch_of_sample == batch_of_sample[:, None])
    pairs &= groups != groups[:, None]
    return max(-residuals @ pairs @ residuals / (residuals**2 @ pairs.sum(axis=1) + _TINY), 0)


def _doubtful(logs: FloatArray, chances: FloatArray, model: SampleErrors) -> FloatArray:
    """(n_groups, n_genes) each gene's means, as far as it may be flat and have passed by chance.

    The filter saw every sample, so holding some out does not remove the noise that it chose.
    """
    means = model.of_samples @ logs
    return means * np.maximum(chances, model.confounded(means, model.variances(logs)[0]))


def _root(covariance: FloatArray) -> FloatArray:
    sizes, directions = np.linalg.eigh(covariance)
    return directions * np.sqrt(np.maximum(sizes, _TINY)) @ directions.T
