"""Curves through time as linear bases: a value per time point, a natural spline or a polynomial."""

from bisect import bisect_left
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.polynomial import Legendre, Polynomial, legendre

from tempomix.stats.arrays import BoolArray, FloatArray, IntArray
from tempomix.stats.design import SHARED, Design
from tempomix.stats.numerics.profiles import directions

CurveKind = Literal["points", "spline", "polynomial"]
_POINTS_ON_A_SMOOTH_CURVE = 60
LONG_SERIES = 16
"""With more time points than this, a curve is smooth and the data choose its flexibility."""
_FEWEST_PIECES = 4
"""Enough for a delay, a rise, a fall and a rest, which a small cluster may need unnoticed."""
_SHARE_LEFT_OUT = 0.005
"""Of the genes' variance. A pattern that one gene in a hundred follows is still drawn."""
_GENES_FOR_PIECES = 4000


@dataclass(frozen=True)
class Basis:
    """Matrices that turn a cluster's coefficients into its curve, for every condition at once."""

    at_groups: FloatArray
    """(n_groups, n_coefficients)"""
    at_points: FloatArray
    """(n_points, n_coefficients), for drawing. The next three describe the points."""
    conditions: IntArray
    times: FloatArray
    sampled: BoolArray
    reported: FloatArray
    """(n_reported, n_coefficients): the parameters that users see, on their own time scale."""
    names: list[tuple[int, str]]
    """The condition and name of each of those."""

    @property
    def n_coefficients(self) -> int:
        return self.at_groups.shape[1]


class _Curve(NamedTuple):
    times: FloatArray
    values: FloatArray
    reported: FloatArray
    names: list[str]


def curve_basis(
    design: Design, kind: CurveKind, degree: int | None = None, centred: bool = False
) -> Basis:
    """A curve for each condition, meeting at any shared start; if centred, with mean 0 over groups.

    `degree` is a polynomial's degree or a spline's number of pieces, cut to what the times allow.
    """
    groups = [design.groups_of(condition) for condition in range(design.n_conditions)]
    curves = [_curve(design.group_times[own], kind, degree) for own in groups]
    sampled = np.concatenate(
        [
            np.isin(curve.times, design.group_times[own])
            for curve, own in zip(curves, groups, strict=True)
        ]
    )
    at_points = _block_diagonal([curve.values for curve in curves])
    at_samples, group_of_row = at_points[sampled], np.concatenate(groups)
    at_groups = at_samples[np.unique(group_of_row, return_index=True)[1]]

    constraints = np.diff(at_samples[design.group_conditions[group_of_row] == SHARED], axis=0)
    if centred:
        constraints = np.vstack([constraints, at_groups.mean(axis=0)])
    free = np.eye(at_points.shape[1])
    if len(constraints):
        free = np.linalg.svd(constraints)[2][len(constraints) :].T
    return Basis(
        at_groups @ free,
        at_points @ free,
        np.repeat(np.arange(len(curves)), [len(curve.times) for curve in curves]),
        np.concatenate([curve.times for curve in curves]),
        sampled,
        _block_diagonal([curve.reported for curve in curves]) @ free,
        [(condition, name) for condition, curve in enumerate(curves) for name in curve.names],
    )


def spline_pieces(design: Design, profiles: FloatArray) -> int:
    """The fewest pieces with which a spline misses no course that these genes share.

    `profiles` is (n_groups, n_genes) on a log-like scale, NaN where missing. The strongest course
    that a spline misses is the first principal component of the genes' residuals.
    """
    shapes = directions(profiles.T[:: 1 + profiles.shape[1] // _GENES_FOR_PIECES])
    products = shapes.T @ shapes
    rank, length = sorted(shapes.shape)
    # Most components are noise, whose largest is at the edge of the Marchenko-Pastur law.
    noise = np.median(np.linalg.eigvalsh(products)[-rank:]) * (1 + np.sqrt(rank / length)) ** 2

    def is_enough(pieces: int) -> bool:
        basis = curve_basis(design, "spline", pieces).at_groups
        leftover = np.linalg.svd(basis)[0][:, basis.shape[1] :]
        missed = np.linalg.eigvalsh(leftover.T @ products @ leftover).max(initial=0)
        return bool(missed <= noise + _SHARE_LEFT_OUT * len(shapes))

    most = design.n_times - 1
    return bisect_left(range(most), True, min(_FEWEST_PIECES, most), key=is_enough)


def _curve(times: FloatArray, kind: CurveKind, degree: int | None) -> _Curve:
    if kind == "points" or len(times) == 1:
        return _Curve(times, np.eye(len(times)), np.eye(len(times)), _values_at(times))

    steps = max(2, _POINTS_ON_A_SMOOTH_CURVE // len(times))
    grid = np.append(np.linspace(times[:-1], times[1:], steps, endpoint=False).T, times[-1])
    # A long series is given its pieces. Only those stored in format 1 still meet the bound of 12.
    default = 2 if kind == "polynomial" else min(len(times) // 2, 12)
    size = min(degree or default, len(times) - 1) + 1
    if kind == "spline":
        from scipy.interpolate import CubicSpline

        knots = np.quantile(times, np.linspace(0, 1, size))
        values = CubicSpline(knots, np.eye(size), bc_type="natural")(grid)
        return _Curve(grid, values, np.eye(size), _values_at(knots))

    # Powers of raw time are close to collinear, so the fit is in Legendre's basis on -1 to 1.
    span = times[[0, -1]]
    powers = np.zeros((size, size))
    for order in range(size):
        powers[: order + 1, order] = Legendre.basis(order, span).convert(kind=Polynomial).coef
    values = legendre.legvander(np.interp(grid, span, [-1, 1]), size - 1)
    return _Curve(grid, values, powers, [f"b{order}" for order in range(size)])


def _values_at(times: FloatArray) -> list[str]:
    return [f"value at {time:g}" for time in times]


def _block_diagonal(blocks: list[FloatArray]) -> FloatArray:
    return np.block(
        [
            [own if own is other else np.zeros((len(own), other.shape[1])) for other in blocks]
            for own in blocks
        ]
    )
