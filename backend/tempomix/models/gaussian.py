"""Genes belong together when one multivariate normal holds them (Yeung et al. 2001)."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import get_args

import numpy as np

from tempomix.errors import InputError
from tempomix.experiment.experiment import Experiment
from tempomix.experiment.layout import Layout, lay_out
from tempomix.experiment.settings.analysis import Covariance, Settings
from tempomix.models.candidate import Candidate, Fitted
from tempomix.models.flat_clusters import flat_clusters
from tempomix.models.model import Built, Model
from tempomix.models.pattern import PatternModel
from tempomix.models.replicates import ScaledSamples
from tempomix.notes import Note
from tempomix.preparation.prepared import Needs, Prepared
from tempomix.preparation.transforms import (
    TRANSFORMS,
    is_constant,
    transform_of,
    transformed,
)
from tempomix.stats.arrays import FloatArray
from tempomix.stats.curves import LONG_SERIES, Basis
from tempomix.stats.families.gaussian import STRUCTURES, curves_coincide, search_for
from tempomix.stats.families.gaussian_family import GaussianFamily
from tempomix.stats.families.gaussian_points import Points
from tempomix.stats.imputation.gaussian import conditional_draw, independent_means
from tempomix.stats.imputation.matrix import IncompleteMatrix
from tempomix.stats.imputation.mixtures import Fitter
from tempomix.stats.imputation.simple import where_detected
from tempomix.stats.mixture.family import Family, Mixture, State, from_memberships
from tempomix.stats.mixture.starts import START_STRATEGIES
from tempomix.stats.numerics.profiles import correlations
from tempomix.stats.repeats import Measured

_MOST_SPREAD_PARAMETERS_FOR_AUTO = 2000
"""An ellipse in 62 dimensions. Past that a sweep takes minutes, and few data sets can fill one."""


@dataclass(frozen=True, kw_only=True)
class GaussianCandidate(Candidate):
    family: GaussianFamily
    group_names: list[str]
    by_shape: bool
    is_long: bool
    chances_of_flatness: FloatArray

    def similarities(self, curves: FloatArray) -> FloatArray | None:
        """Genes differ in their noise, so BIC can spend a core and a halo on one shape."""
        return np.nan_to_num(correlations(curves, curves)) if self.by_shape else None

    def likelihood_and_size(self, state: State) -> tuple[float, int]:
        n_clusters = len(state.mixture.components)
        return self.family.comparable_likelihood(state), self.family.n_parameters(n_clusters)

    def resumed(self, fit: Fitted) -> Mixture:
        """A mixture's parameters are relative to the space that its own values span."""
        return from_memberships(self.every_gene, np.ascontiguousarray(fit.posteriors.T, float))

    def flaws(self, state: State) -> list[Note]:
        equal = self.family.equal
        flaws = [
            Note.of("collapsed", subject="the clusters have" if equal else f"cluster {row + 1} has")
            for row in np.flatnonzero(self.family.collapsed(state))
        ]
        if not (flaws or equal) and curves_coincide(self.family, state):
            flaws.append(Note.of("same curve"))
        # Over many time points a flat gene is far from every curve, and BIC gives those a cluster.
        if self.by_shape and self.is_long:
            flaws += flat_clusters(state, self.chances_of_flatness)
        return flaws

    def further_estimates(self, mixture: Mixture) -> list[tuple[int, str, float]]:
        family = self.family
        deviations = np.sqrt(family.variances(family.spreads(mixture.components, mixture.shared)))
        names = [f"standard deviation {name}" for name in self.group_names]
        names = names if deviations.shape[1] > 1 else ["standard deviation"]
        return [
            (cluster, name, deviation)
            for cluster, row in enumerate(deviations, 0 if family.equal else 1)
            for name, deviation in zip(names, row, strict=True)
        ] + [(0, "proportion of noise", mixture.proportions[-1])] * family.noise


class GaussianModel(Model):
    scale = "transformed"
    capabilities = ("transforms",)

    def description(self, settings: Settings, covariance: str | None) -> str:
        return (
            "a mixture of multivariate normal distributions ([Yeung et al. 2001]) with covariance "
            f"structure {covariance}{' and a uniform noise component' * settings.noise}, on the "
            "means of any replicates"
        )

    def needs(self, experiment: Experiment, settings: Settings) -> Needs:
        _require_em(settings)
        transform = transform_of(experiment, settings, lay_out(experiment.samples))
        curve = "points" if settings.curve == "auto" else settings.curve
        return Needs(TRANSFORMS[transform].standardizes, curve, transform, fits_spreads=True)

    def build(self, prepared: Prepared, values: FloatArray, settings: Settings) -> Built:
        recipe, names = TRANSFORMS[prepared.transform], _group_names(prepared.layout)
        scaled = transformed(prepared.pooled(values).means, prepared.transform, prepared.log_offset)
        points = _points(scaled.take(prepared.shaping, axis=1), names)
        basis = _in_unit(prepared.basis(), np.sqrt(points.space.variance))
        some_are_placed = len(prepared.shaping) < len(prepared.rows)
        placed = Points.of(scaled, points.space) if some_are_placed else None
        replicates = ScaledSamples(prepared, values, scaled)

        candidates, left_out = list[Candidate](), []
        is_auto = settings.covariance == "auto"
        structures = [s for s in get_args(Covariance) if is_auto or s == settings.covariance]
        for structure in structures[: 1 if prepared.no_change else None]:
            family = STRUCTURES[structure](points, basis.at_groups, settings.noise)
            is_vast = is_auto and family.n_spread_parameters > _MOST_SPREAD_PARAMETERS_FOR_AUTO
            if family.n_genes < family.fewest_genes or is_vast:
                left_out.append(structure)
                continue
            candidates.append(
                GaussianCandidate(
                    family=family,
                    all_genes=replace(family, points=placed) if placed else None,
                    basis=basis,
                    replicates=replicates,
                    covariance=structure,
                    search=search_for(family),
                    group_names=names,
                    by_shape=recipe.standardizes,
                    is_long=prepared.layout.design.n_times > LONG_SERIES,
                    chances_of_flatness=prepared.chances_of_flatness[prepared.shaping],
                )
            )
        unsuited = (
            f"{len(prepared.shaping):,} {prepared.noun}s at {len(names)} time points are not "
            f"suited to the covariance {' or '.join(left_out)}"
        )
        if not candidates:
            raise InputError(f"{unsuited}. Choose a simpler one, or loosen the filter.")

        code = "log offset" if "log" in prepared.transform and prepared.log_offset else "transform"
        notes = [Note.of(code, prepared.noun, scale=recipe.scale, offset=prepared.log_offset)]
        if left_out:
            notes.append(Note.of("covariances left out", reason=unsuited))
        if points.space.rank < len(names):
            notes.append(
                Note.of("subspace", prepared.noun, rank=points.space.rank, n_dimensions=len(names))
            )
        return Built(candidates, scaled, recipe.scale, tuple(notes))

    def for_repeat(self, prepared: Prepared, candidate: Candidate, repeat: Measured) -> Family:
        assert isinstance(candidate.family, GaussianFamily)
        means, offset = repeat.logs, prepared.log_offset
        if prepared.value_kind != "continuous":
            means = np.exp(means) - offset * (prepared.value_kind == "normalized")
        scaled = transformed(means, prepared.transform, offset)
        return replace(candidate.family, points=Points.of(scaled, candidate.family.space))

    def predict_missing(
        self, matrix: IncompleteMatrix, settings: Settings, fit: Fitter
    ) -> FloatArray:
        """This model sees only means of replicates, so for counts the default model stands in."""
        if matrix.kind == "counts":
            return PatternModel().predict_missing(matrix, settings, fit)
        return where_detected(matrix, partial(independent_means, fit=fit))

    def draw_missing(
        self,
        matrix: IncompleteMatrix,
        prepared: Prepared,
        settings: Settings,
        fit: Fitted,
        rng: np.random.Generator,
        checkpoint: Callable[[], None],
    ) -> FloatArray:
        drawn = where_detected(matrix, partial(conditional_draw, rng=rng, checkpoint=checkpoint))
        return np.rint(drawn) if matrix.kind == "counts" else drawn


MODEL = GaussianModel()


def _require_em(settings: Settings) -> None:
    strategy = START_STRATEGIES.get(settings.start)
    if settings.algorithm not in ("auto", "em") or (strategy and strategy.algorithm != "em"):
        raise InputError(
            "Quasi-Newton fitting is for the count models. The gaussian model takes the "
            "algorithms auto and em, and the starts auto, True, Random, sEM and samEM."
        )


def _points(values: FloatArray, group_names: list[str]) -> Points:
    if values.shape[1] < 3 or is_constant(values.T).all():
        raise InputError(
            f"{values.shape[1]:,} genes vary over time and pass the filter, and the gaussian model "
            "needs at least three that differ. Loosen the filter, or cluster all genes."
        )
    if (empty := np.isnan(values).all(axis=1)).any():
        raise InputError(
            f"None of the genes to be clustered has a value {group_names[empty.argmax()]}. "
            "Leave those samples out."
        )
    return Points.of(values)


def _in_unit(basis: Basis, unit: float) -> Basis:
    """Coefficients are in units of the typical group, so that the fit is the same in any unit."""
    return replace(
        basis,
        at_groups=unit * basis.at_groups,
        at_points=unit * basis.at_points,
        reported=unit * basis.reported,
    )


def _group_names(layout: Layout) -> list[str]:
    design, several = layout.design, len(layout.conditions) > 1
    return [
        f"at {time:g}"
        + (f" in {layout.conditions[condition]}" if several and condition >= 0 else "")
        for time, condition in zip(design.group_times, design.group_conditions, strict=True)
    ]
