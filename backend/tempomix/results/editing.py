"""Merging clusters and splitting one, as a new result.

Plain EM from the edited clusters would be free to undo the edit. So the posteriors are held:
merged ones are summed, a split one is shared between its halves, and the others stay as they are.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from tempomix import __version__
from tempomix.errors import InputError
from tempomix.experiment.settings.analysis import MOST_CLUSTERS
from tempomix.models.candidate import Candidate
from tempomix.notes import Note
from tempomix.results.fits import describe_fit
from tempomix.results.peaks import peak_order
from tempomix.results.provenance import band_method
from tempomix.results.repeats import SimulatedRepeats
from tempomix.results.result import Edit, Fit, Recommendation, Result
from tempomix.results.subclusters import with_subclusters
from tempomix.stats.arrays import FloatArray
from tempomix.stats.mixture.driver import Optimizer, Step, Stopping
from tempomix.stats.mixture.family import Mixture, as_proportions, expect, from_memberships
from tempomix.stats.mixture.partitions import memberships_of, split
from tempomix.stats.mixture.starts import Trial
from tempomix.stats.numerics.threads import single_threaded_blas
from tempomix.wording import joined

_FEWEST_GENES_TO_SPLIT = 4


def edit_of(fit: Fit, merge: list[int], split: int | None) -> Edit:
    """The edit, if it can be made to this fit."""
    merge = sorted(set(merge))
    if (split is None) == (not merge) or len(merge) == 1:
        raise InputError("Name two or more clusters to merge, or else one to split.")
    if not all(1 <= cluster <= fit.n_clusters for cluster in merge or [split or 0]):
        raise InputError(f"This fit has clusters 1 to {fit.n_clusters}.")
    if split and fit.n_clusters == MOST_CLUSTERS:
        raise InputError(f"A fit can have {MOST_CLUSTERS} clusters at most.")
    if split and np.count_nonzero(fit.labels == split) < _FEWEST_GENES_TO_SPLIT:
        raise InputError(f"Cluster {split} has too few genes to split.")
    return Edit(
        n_clusters=fit.n_clusters, covariance=fit.score.covariance, merge=merge, split=split
    )


def edit_in_words(edit: Edit) -> str:
    if edit.split:
        return f"cluster {edit.split} of {edit.n_clusters} split"
    return f"clusters {joined(edit.merge)} of {edit.n_clusters} merged"


@single_threaded_blas()
def apply_edit(result: Result, edit: Edit, checkpoint: Callable[[], None] = lambda: None) -> Result:
    """A result with one fit, whose clusters are numbered afresh by their peaks."""
    parent, settings = result.fit_with(edit.n_clusters, edit.covariance), result.settings
    candidate = result.candidate_of(parent, result.values)
    stopping = Stopping(settings.tolerance, settings.max_iterations, checkpoint)
    run, weights, posteriors = _refit(candidate, parent, edit, stopping, settings.seed)
    attempt = Trial("edited clusters", run.trace[0].log_likelihood, candidate.family.n_genes)
    known = memberships_of(weights.argmax(axis=0), len(weights))
    fit = describe_fit(candidate, result.prepared, settings, run, [attempt], known)

    order = peak_order(candidate.curves(run.state.mixture), result.prepared.layout)
    ids = _cluster_ids(parent, edit, posteriors, new_id=f"e{len(result.edits) + 1}")
    is_later = result.versions["Tempomix"] != __version__
    later = [Note.of("edited later", version=__version__)] * is_later
    # The bands are new, and the parent's may have been made by an earlier method.
    methods = [band_method(candidate) if note.code == "bands" else note for note in parent.methods]
    fit = replace(
        fit,
        posteriors=np.ascontiguousarray(posteriors[order].T, dtype=np.float32),
        cluster_ids=tuple(ids[cluster] for cluster in order),
        methods=tuple(dict.fromkeys([*methods, *later])),
    )
    changed = [edit.split, len(order)] if edit.split else edit.merge[:1]
    numbers = sorted(np.argsort(order)[np.subtract(changed, 1)] + 1)
    clusters = f"cluster{'s' * bool(edit.split)} {joined(numbers)}"
    note = Note.of("edit", edit=edit_in_words(edit), clusters=clusters, n_clusters=fit.n_clusters)
    reason = " ".join([note.text, *(f"Take care: {flaw}." for flaw in fit.score.flaws)])
    edited = replace(
        result,
        notes=(*result.notes, note),
        fits=(fit,),
        recommendation=Recommendation(fit=0, best_bic=0, reason=reason),
        edits=(*result.edits, edit),
    )
    if not parent.stability:
        return edited
    repeats = SimulatedRepeats(result.prepared, result.values, settings, checkpoint)
    return with_subclusters(replace(edited, fits=(repeats.assessed(candidate, fit),)), repeats)


def _cluster_ids(parent: Fit, edit: Edit, posteriors: FloatArray, new_id: str) -> list[str]:
    """In the order of `posteriors`. An id, and so a name, stays with most of the genes."""
    ids = list(parent.cluster_ids)
    if edit.split:
        first, second = posteriors[[edit.split - 1, -1]].sum(axis=1)
        halves = [ids[edit.split - 1], new_id][:: 1 if first >= second else -1]
        return [*ids[: edit.split - 1], halves[0], *ids[edit.split :], halves[1]]
    largest = max(edit.merge, key=lambda cluster: parent.proportions[cluster - 1])
    ids[edit.merge[0] - 1] = ids[largest - 1]
    return [kept for cluster, kept in enumerate(ids, 1) if cluster not in edit.merge[1:]]


def _refit(
    candidate: Candidate, parent: Fit, edit: Edit, stopping: Stopping, seed: int
) -> tuple[Optimizer, FloatArray, FloatArray]:
    """The fit to the edited clusters, the weights behind it, and every gene's posteriors."""
    family = candidate.family
    held = shaping = _merged(parent.posteriors.T.astype(float), edit.merge)
    if candidate.all_genes:
        shaping = expect(family, parent.mixture).posteriors[: parent.n_clusters]
        shaping = _merged(shaping, edit.merge)

    def shared_out(memberships: FloatArray, free: FloatArray) -> FloatArray:
        """`free` has the unconstrained posteriors, whose ratio tells the halves apart."""
        if edit.split is None:
            return memberships
        halves = [edit.split - 1, len(memberships)]
        divided = np.vstack([memberships, memberships[halves[0]]])
        divided[halves] *= free[halves] / free[halves].sum(axis=0)
        return divided

    guess = shaping
    if edit.split:
        guess = split(shaping, edit.split - 1, family.features, np.random.default_rng(seed))
    run = Optimizer(family, from_memberships(family, guess), stopping)
    noise = np.maximum(1 - shaping.sum(axis=0), 0)[None].repeat(family.n_backgrounds, axis=0)
    while run.unfinished:
        stopping.checkpoint()
        before = run.state
        weights = np.vstack([shared_out(shaping, before.posteriors), noise])
        step = Mixture(as_proportions(weights.sum(axis=1)), *before.evaluation.maximize(weights))
        run.state = expect(family, step)
        run.trace.append(Step(run.log_likelihood, "EM"))
        run.converged = abs(run.log_likelihood - before.log_likelihood) < run.tolerance
    free = expect(candidate.every_gene, run.state.mixture).posteriors
    return run, weights, shared_out(held, free)


def _merged(memberships: FloatArray, clusters: list[int]) -> FloatArray:
    """The merged cluster takes the place of the first."""
    rows = np.array(clusters, dtype=int) - 1
    memberships[rows[:1]] = memberships[rows].sum(axis=0)
    return np.delete(memberships, rows[1:], axis=0)
