"""What the design lets an analysis tell, said before the run."""

from collections import Counter
from collections.abc import Sequence

from tempomix.experiment.layout import has_trajectory, is_used, shared_start, times_by_condition
from tempomix.experiment.reading.remarks import Remarks
from tempomix.experiment.settings.reading import Sample
from tempomix.io.sheets.times import time_text
from tempomix.wording import counted, listed


def design_problem(samples: Sequence[Sample], unit: str | None) -> str | None:
    """Why no analysis can run on these samples, if that is so."""
    used = list(filter(is_used, samples))
    times_of = times_by_condition(used)
    if not used:
        return "No sample is both included and given a time, so there is nothing to fit."
    if len({sample.time for sample in used}) == 1:
        return (
            f"All {counted(len(used), 'sample')} are at one time point "
            f"({time_text(used[0].time, unit)}), so there is no trajectory to fit. If the times "
            "were misread, correct them in the sample table or give a sample sheet."
        )
    if not has_trajectory(used):
        return (
            f"No condition ({listed(times_of)}) has two time points, so there is no trajectory to "
            "fit. Give the samples of one course the same condition."
        )
    for field in ("library_size", "size_factor"):
        lacking = [sample.name for sample in used if getattr(sample, field) is None]
        if 0 < len(lacking) < len(used):
            return (
                f"There is no {field.replace('_', ' ')} for {listed(lacking)}. Give one for every "
                "sample, or for none."
            )
    return None


def explain_design(samples: Sequence[Sample], unit: str | None, remarks: Remarks) -> None:
    used = list(filter(is_used, samples))
    if used and (outside := [s.name for s in samples if s.included and s.time is None]):
        remarks.warn(f"Outside the time course, as they have no time: {listed(outside)}.")
    if problem := design_problem(samples, unit):
        if used:
            remarks.warn(problem)
        return
    times_of = times_by_condition(used)
    if (start := shared_start(used)) is not None:
        [time] = times_of.pop(start)
        remarks.note(
            f"The samples at {time_text(time, unit)}{f' ({start})' * bool(start)} are the shared "
            "starting point of every condition."
        )
        times_of = {condition: {time, *times} for condition, times in times_of.items()}
    if len(times_of) > 1:
        _explain_conditions(times_of, unit, remarks)
    if max(map(len, times_of.values())) == 2:
        remarks.warn("With two time points, only up, down and flat can be told apart.")
    sizes = Counter((sample.condition, sample.time) for sample in used).values()
    if max(sizes) == 1:
        remarks.note("Each time point has one sample.")
    elif min(sizes) < max(sizes):
        remarks.note(f"Time points have from {min(sizes)} to {max(sizes)} replicates.")
    _explain_batches(used, remarks)


def _explain_conditions(
    times_of: dict[str, set[float]], unit: str | None, remarks: Remarks
) -> None:
    remarks.note(
        f"The conditions ({listed(name or 'unnamed' for name in sorted(times_of))}) are clustered "
        "jointly, with a curve for each."
    )
    if "" in times_of:
        remarks.warn("Some samples have no condition, and form a course of their own.")
    if single := sorted(name for name, times in times_of.items() if len(times) == 1):
        remarks.warn(f"Only one time point was sampled for {listed(single)}.")
    first = min(map(min, times_of.values()))
    late = sorted(name for name, times in times_of.items() if min(times) > first and len(times) > 1)
    if late:
        remarks.note(
            f"{listed(late)} has no sample at {time_text(first, unit)}. To let all conditions "
            "start from those samples, give them a condition of their own, such as start."
        )


def _explain_batches(used: list[Sample], remarks: Remarks) -> None:
    """Batches can be compared only through the time points that they have in common."""
    groups_of: dict[str | None, set[tuple[str | None, float | None]]] = {}
    for sample in used:
        groups_of.setdefault(sample.batch, set()).add((sample.condition, sample.time))
    if len(groups_of) < 2:
        return
    islands: list[set[tuple[str | None, float | None]]] = []
    for groups in groups_of.values():
        linked = [island for island in islands if island & groups]
        islands = [island for island in islands if not island & groups] + [groups.union(*linked)]
    spread = Counter(name for island in islands for name in {condition for condition, _ in island})
    if max(spread.values()) > 1:
        remarks.warn(
            "Batch is confounded with time: some time points share no batch with the others, so "
            "a batch effect between them cannot be told from a change over time and is not "
            "removed. A step where the batch changes may be technical."
        )
    elif len(islands) > 1:
        remarks.warn(
            "Batch is confounded with condition: the conditions share no batch, so a difference "
            "in level between them may be technical. Changes over time are not affected."
        )
