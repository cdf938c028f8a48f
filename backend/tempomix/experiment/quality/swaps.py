"""Two samples that clearly carry each other's labels: the question, and what each answer does."""

from tempomix.experiment.experiment import Verdict
from tempomix.experiment.quality.overview import Overview
from tempomix.experiment.reading.remarks import Remarks
from tempomix.experiment.settings.reading import Sample, SwapAnswer
from tempomix.notes import Note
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
        kept = [
            s.model_copy(update={"included": False}) if s.name in suspects else s for s in samples
        ]
        return kept, kept
    labels = {name: other.model_dump(include=_LABELS) for name, other in _partners(pairs).items()}
    mended = [s.model_copy(update=labels[s.name]) if s.name in labels else s for s in samples]
    return mended if answer == "exchange" else samples, mended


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
