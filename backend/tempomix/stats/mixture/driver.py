"""From a first guess to a maximum of the likelihood: EM, quasi-Newton, and their hybrids."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from tempomix.stats.arrays import FloatArray
from tempomix.stats.mixture.family import Family, Mixture, State, expect, flat_bounds, shares_of
from tempomix.stats.mixture.information import uncertainty

TOLERANCE_PER_GENE = 1e-5
_MOST_HALVINGS = 8
_MOST_RETURNS_TO_EM = 5
_STEPS_TO_LEAVE_A_SADDLE = 60


@dataclass(frozen=True)
class Stopping:
    tolerance: float | None = None
    """The least gain in log-likelihood that is worth another step. By default, 1e-5 times the
    number of genes."""
    max_iterations: int = 1000
    checkpoint: Callable[[], None] = lambda: None
    """Called at every iteration, and free to raise."""


class Step(NamedTuple):
    log_likelihood: float
    phase: str
    """One of start, EM and quasi-Newton."""


class Optimizer:
    """A fit in progress: where it stands, and the log-likelihood and phase of each step so far."""

    def __init__(self, family: Family, start: Mixture, stopping: Stopping) -> None:
        self.family = family
        self.stopping = stopping
        self.tolerance = stopping.tolerance or TOLERANCE_PER_GENE * family.n_genes
        self.state = self._expect(start)
        self.trace = [Step(self.state.log_likelihood, "start")]
        self.converged = False

    @property
    def log_likelihood(self) -> float:
        return self.state.log_likelihood

    @property
    def iterations(self) -> int:
        return len(self.trace) - 1

    @property
    def unfinished(self) -> bool:
        return not self.converged and self.iterations < self.stopping.max_iterations

    def em(self, n_steps: float = np.inf) -> None:
        last = self.iterations + n_steps
        while self.unfinished and self.iterations < last:
            before = self.log_likelihood
            self._advance(self._em_step(self.state), "EM")
            self.converged = self.log_likelihood - before < self.tolerance

    def accelerated_em(self, n_steps: float = np.inf) -> None:
        """SQUAREM (Varadhan and Roland 2008): leap along the path that EM steps trace out."""
        last = self.iterations + n_steps
        longest_leap = 4.0
        while self.unfinished and self.iterations < last:
            before, origin = self.log_likelihood, self.state.mixture.flatten()
            self._advance(self._em_step(self.state), "EM")
            pace = self.state.mixture.flatten() - origin
            second = self._maximize(self.state)
            bend = second.flatten() - origin - 2 * pace
            leap = min(max(1.0, math.sqrt(pace @ pace / (bend @ bend + 1e-300))), longest_leap)
            landed = self._expect(second.unflatten(origin + 2 * leap * pace + leap**2 * bend))
            if landed.log_likelihood >= self.log_likelihood:
                longest_leap = max(longest_leap, 2 * leap)
            else:
                longest_leap = max(2.0, leap / 2)
                landed = self._towards(self.state, second)
            self._advance(landed, "EM")
            self.converged = self.log_likelihood - before < self.tolerance

    def leave_saddle(self) -> None:
        """EM can slow almost to a halt near a saddle. Going on at a finer tolerance gets past."""
        self.tolerance, self.converged = self.tolerance / 100, False
        self.accelerated_em(_STEPS_TO_LEAVE_A_SADDLE)
        self.converged = True

    def quasi_newton(self) -> None:
        from scipy.optimize import Bounds, minimize

        start = latest = self.state
        # L-BFGS takes its first steps as if every parameter were known equally well.
        scale = np.sqrt(np.maximum(_complete_curvature(self.family, start), 1))

        def loss(scaled: FloatArray) -> tuple[float, FloatArray]:
            nonlocal latest
            latest = self._expect(start.mixture.unflatten(scaled / scale))
            return start.log_likelihood - latest.log_likelihood, -gradient(latest) / scale

        def record(_: FloatArray) -> None:
            before = self.log_likelihood
            self._advance(latest, "quasi-Newton")
            # Quasi-Newton steps can be short far from the maximum, so the tolerance is tighter.
            self.converged = self.log_likelihood - before < self.tolerance / 100
            if not self.unfinished:
                raise StopIteration

        self.converged = False
        minimize(
            loss,
            start.mixture.flatten() * scale,
            jac=True,
            method="L-BFGS-B",
            bounds=Bounds(*flat_bounds(self.family, start.mixture) * scale),
            callback=record,
            options={"ftol": 0, "gtol": 1e-6, "maxcor": 30},
        )
        self.em()  # only if the line search gave up early

    def hybrid(self, n_em_steps: int) -> None:
        """Chu (2014), section 2.2.3: EM, then quasi-Newton, and back if that ends on a saddle."""
        for returns in range(_MOST_RETURNS_TO_EM + 1):
            self.em(n_em_steps)
            after_em = self.state
            if self.iterations >= self.stopping.max_iterations:
                return
            self.quasi_newton()
            if returns == _MOST_RETURNS_TO_EM or self.iterations >= self.stopping.max_iterations:
                return
            if uncertainty(self.family, self.state).identifiable:
                return
            self.state, self.converged = after_em, False

    def _advance(self, state: State, phase: str) -> None:
        self.stopping.checkpoint()
        self.state = state
        self.trace.append(Step(state.log_likelihood, phase))

    def _expect(self, mixture: Mixture) -> State:
        return expect(self.family, mixture.within(self.family))

    def _maximize(self, state: State) -> Mixture:
        return Mixture(shares_of(state.posteriors), *state.evaluation.maximize(state.posteriors))

    def _em_step(self, state: State) -> State:
        return self._towards(state, self._maximize(state))

    def _towards(self, state: State, target: Mixture) -> State:
        """An M-step that is one Newton step can overshoot; it is then halved until it gains."""
        for _ in range(_MOST_HALVINGS):
            moved = self._expect(target)
            if moved.log_likelihood >= state.log_likelihood:
                return moved
            if state.log_likelihood - moved.log_likelihood < self.tolerance / 100:
                break
            target = target.unflatten((target.flatten() + state.mixture.flatten()) / 2)
        return state


ALGORITHMS: dict[str, Callable[[Optimizer], None]] = {
    "auto": Optimizer.accelerated_em,
    "em": Optimizer.em,
    "emqn5": partial(Optimizer.hybrid, n_em_steps=5),
    "emqn10": partial(Optimizer.hybrid, n_em_steps=10),
    "direct": Optimizer.quasi_newton,
}


def optimize(family: Family, start: Mixture, algorithm: str, stopping: Stopping) -> Optimizer:
    run = Optimizer(family, start, stopping)
    ALGORITHMS[algorithm](run)
    return run


def gradient(state: State) -> FloatArray:
    """The gradient of the mixture's log-likelihood with respect to `mixture.flatten()`."""
    sizes = state.posteriors.sum(axis=1)
    components, shared = state.evaluation.gradient(state.posteriors)
    proportions = sizes - sizes.sum() * state.mixture.proportions
    return np.concatenate([proportions, components.ravel(), shared])


def _complete_curvature(family: Family, state: State) -> FloatArray:
    """The diagonal of the information if each gene's cluster were known."""
    genes = np.arange(family.n_genes)
    n_clusters, n_own = state.mixture.components.shape
    own = (state.evaluation.derivatives(k, genes, state.posteriors[k]) for k in range(n_clusters))
    diagonals = np.abs([np.diag(information) for _, information in own])
    sizes = state.posteriors.sum(axis=1)
    return np.concatenate([sizes, diagonals[:, :n_own].ravel(), diagonals[:, n_own:].sum(axis=0)])
