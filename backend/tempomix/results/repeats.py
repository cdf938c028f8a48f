"""Simulated repeats of an analysis's experiment, and how well clusters come back in them."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from tempomix.experiment.settings.analysis import Settings
from tempomix.models.candidate import Candidate
from tempomix.models.registry import model_named
from tempomix.notes import Note
from tempomix.preparation.prepared import Prepared
from tempomix.results.noise import measure
from tempomix.results.result import Fit
from tempomix.stats.arrays import FloatArray, IntArray
from tempomix.stats.mixture.family import Family
from tempomix.stats.mixture.refit import likeliest_labels, refit
from tempomix.stats.numerics.threads import parallel_map
from tempomix.stats.repeats import Simulator
from tempomix.stats.stability import Recovery, recovery
from tempomix.wording import counted

N_REFITS = 20
_MOST_VALUES_KEPT = 6_000_000  # about 150 MB; repeats beyond that are drawn again for each fit


class SimulatedRepeats:
    """A repeat depends on the seed and its number alone, so every fit meets the same ones."""

    def __init__(
        self,
        prepared: Prepared,
        values: FloatArray,
        settings: Settings,
        checkpoint: Callable[[], None] = lambda: None,
        relative_noise: float = 1,
    ) -> None:
        self._prepared, self._settings, self._checkpoint = prepared, settings, checkpoint
        self._simulator = Simulator(*measure(prepared, values), relative_noise)
        self._kept: dict[tuple[str | None, int], Family] = {}
        self._refits: dict[tuple[str | None, int, int], IntArray] = {}

    def assessed(self, candidate: Candidate, fit: Fit) -> Fit:
        """The fit with its stability."""
        found = self.recovery(candidate, fit.labels, fit.n_clusters)
        method = stability_method(self._prepared, len(found.jaccard))
        return replace(
            fit,
            score=fit.score.model_copy(update={"stability": found.overall}),
            stability=found,
            methods=tuple(dict.fromkeys([*fit.methods, method])),
        )

    def recovery(self, candidate: Candidate, labels: IntArray, n_clusters: int) -> Recovery:
        """A fit that only just reaches the bar may have been lucky, so it gets more refits."""
        for n_refits in (N_REFITS, 2 * N_REFITS, 4 * N_REFITS):
            refits = parallel_map(partial(self.labels, candidate, n_clusters), range(n_refits))
            found = recovery(labels, refits, n_clusters, self._prepared.shaping)
            if not 0 <= found.overall - self._settings.min_stability < 2 * found.standard_error:
                break
        return found

    def labels(self, candidate: Candidate, n_clusters: int, number: int) -> IntArray:
        """After a fresh fit to one repeat."""
        key = candidate.covariance, n_clusters, number
        if key not in self._refits:
            family, shaping = self.family(candidate, number), self._prepared.shaping
            rng = np.random.default_rng([self._settings.seed, number, n_clusters])
            mixture = refit(family, shaping, n_clusters, rng, self._checkpoint)
            self._refits[key] = likeliest_labels(family, mixture)
        return self._refits[key]

    def family(self, candidate: Candidate, number: int) -> Family:
        """All clustered genes in one repeat."""
        key, prepared, settings = (candidate.covariance, number), self._prepared, self._settings
        if key in self._kept:
            return self._kept[key]
        repeat = self._simulator.draw(np.random.default_rng([settings.seed, number]))
        if prepared.cluster_on == "difference":  # A difference has the reference's noise as well.
            baselines = repeat.logs[prepared.layout.design.matched_groups]
            repeat = repeat._replace(logs=repeat.logs - baselines + np.fmax.reduce(baselines))
        family = model_named(settings.model).for_repeat(prepared, candidate, repeat)
        if len(self._kept) * repeat.logs.size < _MOST_VALUES_KEPT:
            self._kept[key] = family
        return family


def stability_method(prepared: Prepared, n_refits: int) -> Note:
    code = "stability" if prepared.layout.design.is_replicated else "stability of noise"
    over = f", over the {prepared.noun}s that shaped them," * (
        len(prepared.shaping) < len(prepared.rows)
    )
    return Note.of(code, prepared.noun, over=over, refits=counted(n_refits, "refit"))
