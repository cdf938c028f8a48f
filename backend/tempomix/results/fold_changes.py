"""Each gene's log2 fold changes at every time, from the first time and against the reference."""

import numpy as np
import pandas as pd

from tempomix.experiment.layout import Layout
from tempomix.results.result import Result

_DECIMALS = 3


def fold_changes_table(result: Result) -> pd.DataFrame:
    """A row for every uploaded gene, in upload order, and a column for each comparison.

    A row for each comparison would repeat the ids, and outgrow a sheet of Excel at a usual size.
    """
    names, groups, baselines = zip(*_comparisons(result.prepared.layout), strict=True)
    by_group = np.ascontiguousarray(result.prepared.profiles.T)
    changes = np.empty((len(names), by_group.shape[1]))
    for change, group, baseline in zip(changes, groups, baselines, strict=True):
        change[:] = by_group[group] - by_group[baseline]
        change[:] = change.round(_DECIMALS) + 0.0  # Adding 0 turns -0 into 0.
    table = pd.DataFrame(changes.T, columns=list(names), copy=False)
    table.insert(0, "gene", result.experiment.genes["gene"].array)
    return table


def _comparisons(layout: Layout) -> list[tuple[str, int, int]]:
    """Each is a name, a group and the group that it is compared with."""
    design, over_time, between = layout.design, [], []
    times = [np.format_float_positional(time, 6, trim="-") for time in design.group_times]
    of_reference = {design.group_times[group]: group for group in design.groups_of(0)}
    for condition, name in enumerate(layout.conditions):
        first, *later = design.groups_of(condition)
        prefix = f"{name or 'unnamed'}: " * (len(layout.conditions) > 1)
        over_time += [(f"{prefix}{times[g]} vs {times[first]}", g, first) for g in later]
        if layout.reference is not None:
            pairs = ((g, of_reference.get(design.group_times[g], g)) for g in (first, *later))
            between += [
                (f"{name or 'unnamed'} vs {layout.reference}: {times[own]}", own, matched)
                for own, matched in pairs
                if own != matched
            ]
    return over_time + between
