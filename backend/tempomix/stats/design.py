"""Which samples are replicates of one another. A group is one condition at one time."""

from dataclasses import dataclass

import numpy as np

from tempomix.stats.arrays import FloatArray, IntArray

SHARED = -1
"""The condition of a starting point that all conditions have in common."""
UNMATCHED = -1


@dataclass(frozen=True)
class Design:
    """Groups are sorted by condition, then time; a shared starting point comes first."""

    group_of_sample: IntArray
    group_times: FloatArray
    group_conditions: IntArray

    @classmethod
    def of_samples(cls, times: FloatArray, conditions: IntArray) -> "Design":
        pairs = np.column_stack([conditions, times])
        groups, group_of_sample = np.unique(pairs, axis=0, return_inverse=True)
        return cls(group_of_sample, groups[:, 1].astype(float), groups[:, 0].astype(int))

    @property
    def n_groups(self) -> int:
        return len(self.group_times)

    @property
    def n_conditions(self) -> int:
        return int(self.group_conditions.max()) + 1

    @property
    def is_replicated(self) -> bool:
        return self.n_groups < len(self.group_of_sample)

    @property
    def n_times(self) -> int:
        """In the longest course."""
        return max(len(self.groups_of(condition)) for condition in range(self.n_conditions))

    @property
    def matched_groups(self) -> IntArray:
        """(n_groups,) the reference's group at the same time, or `UNMATCHED`."""
        at = {self.group_times[group]: group for group in self.groups_of(0)}
        return np.array([at.get(time, UNMATCHED) for time in self.group_times])

    def groups_of(self, condition: int) -> IntArray:
        """The groups on one condition's curve, in time order."""
        return np.flatnonzero(np.isin(self.group_conditions, (SHARED, condition)))
