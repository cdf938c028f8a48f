"""The few moves that tell a curve's course, each measured from its first value."""

from typing import Literal, NamedTuple

import numpy as np

from tempomix.stats.arrays import FloatArray

MOST_MOVES = 4
# Shares of the curve's range. A first move counts from less, as it tells early genes from late.
_FIRST, _LATER = 0.1, (0.25, 0.35, 0.5)


class Move(NamedTuple):
    kind: Literal["away", "back", "partly back"]
    """Where it ends: beyond the first value, near it, or short of it."""
    at: int
    """The position at which it is as good as done."""
    level: float
    """The change from the first value there."""


def moves_of(changes: FloatArray, least: float) -> list[Move]:
    """`changes` begins with 0, and no move is smaller than `least`.

    Small moves give way until `MOST_MOVES` are left, unless the curve swings widely all the time.
    """
    span = np.ptp(changes)
    for share in _LATER:
        # The second move never gives way, as the first would then run on into the third.
        turns = _turns(changes, np.maximum(least, span * np.array([_FIRST, _LATER[0], share])))
        if len(turns) <= MOST_MOVES:
            break
    return [_move(changes, *leg, least) for leg in zip([0, *turns], turns, strict=False)]


def _turns(changes: FloatArray, smallest: FloatArray) -> list[int]:
    """Where each rise or fall ends, given the least size of a first, second and later move."""
    turns: list[int] = []
    sign = 0.0
    for index, value in enumerate(changes):
        step = value - changes[turns[-1] if turns else 0]
        if step * sign > 0:
            turns[-1] = index
        elif abs(step) >= smallest[min(len(turns), 2)]:
            turns.append(index)
            sign = np.sign(step)
    return turns


def _move(changes: FloatArray, begin: int, end: int, least: float) -> Move:
    ahead = changes * np.sign(changes[end] - changes[begin])

    def reaching(goal: float) -> tuple[int, float]:
        at = begin + 1 + int(np.argmax(ahead[begin + 1 :] >= goal))
        return at, float(changes[at])

    # The very top of a plateau is noise, so a move is done once it comes close to that.
    if ahead[end] >= least / 2:
        return Move("away", *reaching(ahead[end] - min(least, ahead[end] / 10)))
    near = np.clip(-ahead[begin] / 4, least / 2, 2 * least)
    if ahead[end] >= -near:
        return Move("back", *reaching(-near))
    return Move("partly back", *reaching(ahead[end] - min(least, (ahead[end] - ahead[begin]) / 10)))
