"""Special functions and small solvers, written so that compiled loops vectorise.

A call to the C library's exp or log forces a loop to take one element at a time. These inlined
polynomials agree with SciPy to about 1e-12 and let it take a whole register of genes.
"""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from tempomix.stats.arrays import BoolArray, FloatArray
from tempomix.stats.numerics.compilation import inlined, kernel

BLOCK = 256
"""Genes that a kernel takes at once: few enough to stay in the processor's cache."""


_LOG_2 = 0.6931471805599453
_HALF_LOG_2_PI = 0.9189385332046727
_BITS_OF_SQRT_HALF = 0x3FE6A09E667F3BCD


def _bit_cast(source: Any, target: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return builder.bitcast(arguments[0], context.get_value_type(target))

    return intrinsic(lambda _context, _value: (target(source), generate))


bits_of = _bit_cast(types.float64, types.int64)
_float_of = _bit_cast(types.int64, types.float64)


@inlined
def exp(x: float) -> float:
    """Saturates outside -700 to 700."""
    x = min(max(x, -700.0), 700.0)
    doublings = np.rint(x * (1 / _LOG_2))
    r = x - doublings * _LOG_2
    tail = 1 / 5040 + r * (1 / 40320 + r * (1 / 362880 + r * (1 / 3628800 + r * (1 / 39916800))))
    series = 1 + r * (1 + r * (1 / 2 + r * (1 / 6 + r * (1 / 24 + r * (1 / 120 + r * (1 / 720 + r * tail))))))  # fmt: skip  # noqa: E501
    return series * _float_of((np.int64(np.int32(doublings)) + 1023) << 52)


@inlined
def log(x: float) -> float:
    """For x > 0."""
    bits = bits_of(x)
    doublings = (bits - _BITS_OF_SQRT_HALF) >> 52
    mantissa = _float_of(bits - (doublings << 52))
    s = (mantissa - 1) / (mantissa + 1)
    q = s * s
    tail = 2 / 11 + q * (2 / 13 + q * (2 / 15 + q * (2 / 17)))
    series = 2 + q * (2 / 3 + q * (2 / 5 + q * (2 / 7 + q * (2 / 9 + q * tail))))
    return np.int32(doublings) * _LOG_2 + s * series


# The three gamma functions step x up by 6, to where Stirling's series is exact enough. The six
# factors pair up: x(x+5) = p, (x+1)(x+4) = p+4 and (x+2)(x+3) = p+6.


@inlined
def log_gamma(x: float) -> float:
    z, p = x + 6, x * (x + 5)
    inverse = 1 / z
    q = inverse * inverse
    series = 1 / 12 - q * (1 / 360 - q * (1 / 1260 - q * (1 / 1680 - q * (1 / 1188))))
    return (z - 0.5) * log(z) - z + _HALF_LOG_2_PI + inverse * series - log(p * (p + 4) * (p + 6))


@inlined
def digamma(x: float) -> float:
    z, p = x + 6, x * (x + 5)
    inverse = 1 / z
    q = inverse * inverse
    series = 1 / 12 - q * (1 / 120 - q * (1 / 252 - q * (1 / 240 - q * (1 / 132))))
    steps = (2 * x + 5) * (3 * p * p + 20 * p + 24) / (p * (p + 4) * (p + 6))
    return log(z) - 0.5 * inverse - q * series - steps


@inlined
def trigamma(x: float) -> float:
    z, p, width = x + 6, x * (x + 5), 2 * x + 5
    inverse = 1 / z
    q = inverse * inverse
    series = 1 / 6 - q * (1 / 30 - q * (1 / 42 - q * (1 / 30 - q * (5 / 66))))
    a, b, c = 1 / p, 1 / (p + 4), 1 / (p + 6)
    steps = width * width * (a * a + b * b + c * c) - 2 * (a + b + c)
    return inverse + 0.5 * q + inverse * q * series + steps


@kernel
def solve_each(matrices: FloatArray, vectors: FloatArray, linked: BoolArray) -> None:
    """Solve many small positive-definite systems at once, by LDL' factorisation, in place.

    matrices : (size, size, n_systems)
        Only the lower triangle is read. Its diagonal is left holding the pivots.
    vectors : (size, n_systems)
        Right-hand sides, replaced by the solutions.
    linked : (size, size)
        Where the factor can be non-zero. The rest is skipped.
    """
    size, n_systems = vectors.shape
    ratio = np.empty(n_systems)
    for column in range(size):
        for row in range(column + 1, size):
            if linked[row, column]:
                for j in range(n_systems):
                    ratio[j] = matrices[row, column, j] / matrices[column, column, j]
                subtract_product(vectors[row], ratio, vectors[column])
                for other in range(column + 1, row + 1):
                    if linked[other, column]:
                        subtract_product(matrices[row, other], ratio, matrices[other, column])
    for column in range(size - 1, -1, -1):
        for row in range(column + 1, size):
            if linked[row, column]:
                subtract_product(vectors[column], matrices[row, column], vectors[row])
        solution, pivot = vectors[column], matrices[column, column]
        for j in range(n_systems):
            solution[j] /= pivot[j]


@inlined
def subtract_product(target: FloatArray, left: FloatArray, right: FloatArray) -> None:
    for j in range(len(target)):
        target[j] -= left[j] * right[j]


@inlined
def add_multiple(target: FloatArray, factor: float, source: FloatArray) -> None:
    for j in range(len(source)):
        target[j] += factor * source[j]
