"""Samples that clearly carry wrong labels: the question, and what each answer does."""

from collections.abc import Collection

from tempomix.experiment.experiment import Verdict
from tempomix.experiment.quality.overview import Overview
from tempomix.experiment.reading.remarks import Remarks
from tempomix.experiment.settings.reading import Sample, SwapAnswer
from tempomix.notes import Note
from tempomix.stats.quality.strays import find_strays
from tempomix.stats.quality.swaps import find_swaps
from tempomix.wording import listed

_ANSWERS: dict[SwapAnswer, str] = {
    "exchange": "Exchange their labels",
    "leave-out": "Leave them out",
    "keep": "Keep the labels as they are",
}
_OUTCOMES: dict[SwapAnswer | None, str] = {
    None: "",
    "exchange": " Their labels were exchanged at your request.",
    "leave-out": " Both were left out at your request.",
    "keep": " Their labels were kept at your request.",
}
_LABELS = {"time", "condition", "replicate", "batch"}


def settle_swaps(
    samples: list[Sample], overview: Overview, answer: SwapAnswer | None, remarks: Remarks
) -> tuple[list[Sample], list[Sample]]:
    """The samples under the answer, and with the swaps undone, as the others are to be judged.

    While the question is open they stay as labelled, so that a preview shows what is wrong.
    """
    swaps = find_swaps(overview.distances) if overview.distances else []
    pairs = [[overview.samples[index] for index in swap.pair] for swap in swaps]
    rivals = [[overview.samples[index] for index in swap.rivals] for swap in swaps if swap.rivals]
    if swaps and answer is None:
        _ask(pairs, rivals, remarks)
    suspects = _partners(pairs if answer == "exchange" else pairs + rivals)
    reason = "It is closer to the replicates of {} than to its own, so the two may be swapped."
    remarks.judge(
        [
            Verdict(sample=name, kind="swapped", text=reason.format(other.name) + _OUTCOMES[answer])
            for name, other in suspects.items()
        ]
    )
    if answer == "exchange" and pairs:
        remarks.methods.append(Note.of("exchanged", pairs=_named(pairs)))
    if answer == "leave-out":
        kept = _without(samples, suspects)
        return kept, kept
    labels = {name: other.model_dump(include=_LABELS) for name, other in _partners(pairs).items()}
    mended = [s.model_copy(update=labels[s.name]) if s.name in labels else s for s in samples]
    return mended if answer == "exchange" else samples, mended


def settle_strays(
    samples: list[Sample], overview: Overview, answer: SwapAnswer | None, remarks: Remarks
) -> tuple[list[Sample], list[Sample]]:
    """As `settle_swaps`, for a sample that is far from its replicates and has no partner."""
    strays, factor = find_strays(overview.variable_logs, overview.layout.design, overview.batches)
    if not (strays and overview.distances):
        return samples, samples
    # Of two replicates, the wrong one is that which lies among another group's.
    strays = [index for index in strays if index in overview.distances.twins] or strays
    names = [overview.samples[index].name for index in strays]
    harm = f"raises the variable genes' variance between replicates about {factor:.1f}-fold"
    if answer is None:
        text = (
            f"The difference between {listed(names)} {harm}, which can hide real changes. "
            "One may be mislabelled. Check your records, or leave them out?"
            if names[1:]
            else f"Sample {names[0]} {harm}, which can hide real changes. It may be "
            "mislabelled. Leave it out?"
        )
        choices = {"Leave out": {"swaps": "leave-out"}, _ANSWERS["keep"]: {"swaps": "keep"}}
        remarks.ask("swap", text, "--swaps leave-out", choices)
    # With no label to exchange for, the request to mend labels can only leave the sample out.
    is_left_out = answer in ("exchange", "leave-out")
    outcome = " It was left out." if is_left_out else " It was kept at your request." * bool(answer)
    text = f"Its distance from the rest of its time point {harm}.{outcome}"
    remarks.judge([Verdict(sample=name, kind="odd", text=text) for name in names])
    kept = _without(samples, names)
    return kept if is_left_out else samples, kept


def _without(samples: list[Sample], names: Collection[str]) -> list[Sample]:
    return [s.model_copy(update={"included": False}) if s.name in names else s for s in samples]


def _partners(pairs: list[list[Sample]]) -> dict[str, Sample]:
    return {one.name: other for pair in pairs for one, other in (pair, pair[::-1])}


def _ask(pairs: list[list[Sample]], rivals: list[list[Sample]], remarks: Remarks) -> None:
    text = (
        f"These samples look swapped: {_named(pairs)}. Each is much closer to the other's "
        "replicates than to its own, and that can hide real changes. "
    )
    proposal: SwapAnswer = "exchange"
    if rivals:
        proposal = "leave-out"
        text += (
            f"With two replicates, the swap may as well be of {_named(rivals)}, and the time "
            "course does not show which. Check your records, or leave all of them out?"
        )
    else:
        text += "Exchange their labels?"
    choices = {_ANSWERS[answer]: {"swaps": answer} for answer in (proposal, *_ANSWERS)}
    remarks.ask("swap", text, f"--swaps {proposal}", choices)


def _named(pairs: list[list[Sample]]) -> str:
    return listed(f"{first.name} with {second.name}" for first, second in pairs)
