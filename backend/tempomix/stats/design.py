"""Which samples are replicates of one another. A cell is one time point of one condition."""

from dataclasses import dataclass

import numpy as np

from tempomix.stats.arrays import FloatArray, IntArray

SHARED = -1
"""The condition of a starting point that all conditions have in common."""


@dataclass(frozen=True)
class Design:
    """Cells are sorted by condition, then time; a shared starting point comes first."""

    cell_of_sample: IntArray
    cell_times: FloatArray
    cell_conditions: IntArray

    @classmethod
    def of_samples(cls, times: FloatArray, conditions: IntArray) -> "Design":
        pairs = np.column_stack([conditions, times])
        cells, cell_of_sample = np.unique(pairs, axis=0, return_inverse=True)
        return cls(cell_of_sample, cells[:, 1].astype(float), cells[:, 0].astype(int))

    @property
    def n_cells(self) -> int:
        return len(self.cell_times)

    @property
    def n_conditions(self) -> int:
        return int(self.cell_conditions.max()) + 1

    @property
    def n_times(self) -> int:
        """In the longest course."""
        return max(len(self.cells_of(condition)) for condition in range(self.n_conditions))

    def cells_of(self, condition: int) -> IntArray:
        """The cells on one condition's curve, in time order."""
        return np.flatnonzero(np.isin(self.cell_conditions, (SHARED, condition)))
