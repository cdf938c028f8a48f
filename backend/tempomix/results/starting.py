"""The start that the settings name, for any number of clusters and from any thread."""

from threading import Lock

import numpy as np

from tempomix.errors import InputError
from tempomix.experiment.settings.analysis import Settings
from tempomix.models.candidate import Candidate
from tempomix.stats.mixture.driver import Stopping
from tempomix.stats.mixture.family import expect, in_equal_shares
from tempomix.stats.mixture.starts import (
    START_STRATEGIES,
    Start,
    Trial,
    random_start,
    searched_starts,
)


class Starter:
    def __init__(self, candidate: Candidate, settings: Settings, stopping: Stopping) -> None:
        self.candidate, self.settings, self.stopping = candidate, settings, stopping
        search = candidate.search.scaled(settings.runs / 5)
        self._search = searched_starts(candidate.family, search, stopping, settings.seed)
        self._found: list[Start] = []
        self._lock = Lock()

    def start(self, n_clusters: int) -> Start:
        settings = self.settings
        if settings.start_values:
            return self._given(settings.start_values)
        if settings.start in START_STRATEGIES:
            return random_start(
                self.candidate.family,
                n_clusters,
                START_STRATEGIES[settings.start],
                self.stopping,
                n_runs=settings.runs,
                subsample_size=settings.subsample_size,
                seed=settings.seed,
            )
        # Each start builds on the one before, so a fit is the same whatever range it is part of.
        with self._lock:
            while len(self._found) < n_clusters:
                self.stopping.checkpoint()
                self._found.append(next(self._search))
        return self._found[n_clusters - 1]

    def _given(self, rows: list[list[float]]) -> Start:
        family, basis = self.candidate.family, self.candidate.basis
        names = [*(name for _, name in basis.names), *self.candidate.logged_names]
        n_reported = len(basis.names)
        if any(len(row) != len(names) or min(row[n_reported:], default=1) <= 0 for row in rows):
            raise InputError(f"Each row of start_values must hold {', '.join(names)}.")
        values = np.array(rows)
        coefficients = np.linalg.lstsq(basis.reported, values[:, :n_reported].T)[0].T
        given = np.hstack([coefficients, np.log(values[:, n_reported:])])
        # What the rows do not give, such as the spread, starts as it would for a single cluster.
        components, shared = family.estimate(np.ones((1, family.n_genes)))
        components = components.repeat(len(rows), axis=0)
        components[:, : given.shape[1]] = given
        mixture = in_equal_shares(family, np.clip(components, *family.own_bounds), shared)
        reached = expect(family, mixture).log_likelihood
        return Start(mixture, [Trial("given", reached, family.n_genes)])
