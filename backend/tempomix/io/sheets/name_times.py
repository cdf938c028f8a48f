"""Finding the time in each sample name. One name is often ambiguous, so all are read together."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace

from tempomix.io.sheets.times import UNSURE_M, Mention, mentions_in

_USUAL_FRACTIONS = {"0", "00", "5", "50", "25", "75", "125", "33", "67"}
_BARE_NUMBER = re.compile(r"(?<![^_ .-])[0-9]{1,4}(?:[.,][0-9]{1,3})?(?![^_ .-])")


@dataclass
class Doubts:
    """Why a reading needs the user's word, as sentences."""

    about_times: list[str] = field(default_factory=list)
    about_unit: list[str] = field(default_factory=list)


def find_times(names: list[str], doubts: Doubts) -> list[Mention | None]:
    found = _choose(names, [list(mentions_in(name)) for name in names], doubts)
    if not any(found):
        return _bare_numbers(names, doubts)
    found = _windows(names, found, doubts) or _dotted(names, found, doubts)
    found = _minutes_or_months(names, found, doubts)
    for name, mention in zip(names, found, strict=True):
        if mention and mention.unit is None and mention.value and mention.label != UNSURE_M:
            doubts.about_unit.append(
                f"{name} gives no unit: its {mention.digits} may be a time, the rank of a time "
                "point, or something else. Ranks are spaced equally unless you enter real times."
            )
        elif mention and mention.rank == 3 and mention.unit and not _is_customary(mention):
            doubts.about_times.append(f"{name} may mean {mention.unit} {mention.digits}.")
    _doubt_donors(names, found, doubts)
    return found


def _doubt_donors(names: list[str], found: list[Mention | None], doubts: Doubts) -> None:
    """D1, D2, D3 with no replicate after them may as well be donors."""
    days = [(name, m) for name, m in zip(names, found, strict=True) if m and m.rank == 3]
    values = {mention.value for _, mention in days}
    if len(days) == len(names) and values == set(range(1, len(values) + 1)):
        name, mention = max(days, key=lambda day: day[0])
        if mention.label == "d" and not any(re.search(r"[0-9]", n[m.span[1] :]) for n, m in days):
            doubts.about_times.append(f"The D{mention.digits} of {name} may be a day or a donor.")


def _is_customary(mention: Mention) -> bool:
    return mention.label == "d" or (mention.label == "e" and 3 < mention.value < 22)


def _choose(
    names: list[str], mentions: list[list[Mention]], doubts: Doubts
) -> list[Mention | None]:
    """The clearest mention in each name, among those that are not the same in all names."""
    tally = Counter(key for each in mentions for key in {(m.value, m.unit) for m in each})
    labels = Counter(label for each in mentions for label in {m.label for m in each})
    n_clear = sum(any(m.rank < 2 for m in each) for each in mentions)

    def is_shared(mention: Mention) -> bool:
        return len(names) > 1 and tally[mention.value, mention.unit] == len(names)

    def is_credible(mention: Mention) -> bool:
        """A lone letter marks time only if most names use it, or if it starts a timed course."""
        if mention.rank < 3:
            return True
        joins_others = n_clear and (mention.value == 0 or mention.label in "ds")
        return not is_shared(mention) and bool(
            joins_others or labels[mention.label] > len(names) / 2
        )

    chosen: list[Mention | None] = []
    for name, each in zip(names, mentions, strict=True):
        ranked = sorted(
            filter(is_credible, each),
            key=lambda m: (is_shared(m), m.rank, -labels[m.label], m.label != "d"),
        )
        best = ranked[0] if ranked else None
        if best and any(_rivals(best, other, is_shared(other), labels) for other in ranked[1:]):
            doubts.about_times.append(f"{name} has more than one part that could be its time.")
        chosen.append(best)
    return chosen


def _rivals(best: Mention, other: Mention, is_shared: bool, labels: Counter[str]) -> bool:
    if is_shared:
        return other.rank < 2 <= best.rank
    if best.rank == other.rank == 3:
        return labels[other.label] == labels[best.label]
    return other.rank < 2


def _windows(
    names: list[str], found: list[Mention | None], doubts: Doubts
) -> list[Mention | None] | None:
    """Read 0-2h, 2-4h, or R's em0.2hr, em2.4hr, as windows, each at its middle."""
    windows: dict[int, tuple[float, float, int]] = {}
    is_dashed = False
    for index, (name, mention) in enumerate(zip(names, found, strict=True)):
        if mention is None:
            continue
        start = mention.span[0]
        if opening := re.search(r"(?<![0-9.])([0-9]{1,4}(?:\.[0-9]+)?)(-|–|to|_)$", name[:start]):
            windows[index] = float(opening[1]), mention.value, opening.start()
            is_dashed = opening[2] != "_"
        elif mention.rank == 0 and "." in mention.digits:
            first, last = mention.digits.split(".")
            windows[index] = float(first), float(last), start
        else:
            return None
    pairs = {window[:2] for window in windows.values()}
    starts, ends = {start for start, _ in pairs}, {end for _, end in pairs}
    is_series = len(starts) == len(ends) == len(pairs) and all(a < b for a, b in pairs)
    if not is_series or not ((is_dashed and len(pairs) > 1) or starts & ends):
        return None
    index, (first_time, last_time, _) = next(iter(windows.items()))
    doubts.about_times.append(
        f"The names seem to give windows, as {names[index]} does from {first_time:g} to "
        f"{last_time:g}. Each is placed at its middle."
    )
    return [
        m and replace(m, value=sum(windows[i][:2]) / 2, span=(windows[i][2], m.span[1]))
        for i, m in enumerate(found)
    ]


def _dotted(names: list[str], found: list[Mention | None], doubts: Doubts) -> list[Mention | None]:
    """Tell a decimal point from a dot that stands before a replicate or after a label."""
    fractions: dict[str, set[str]] = defaultdict(set)
    for digits in (mention.digits for mention in found if mention):
        whole, _, fraction = digits.partition(".")
        fractions[whole].add(fraction)
    numbered = any({"1", "2"} <= each for each in fractions.values())
    result: list[Mention | None] = []
    for name, mention in zip(names, found, strict=True):
        if mention and "." in mention.digits:
            whole, fraction = mention.digits.split(".")
            start, end = mention.span
            is_usual = fraction in _USUAL_FRACTIONS
            if name[end - 1].isdigit() and (numbered or not is_usual):  # D7.3
                if not numbered:
                    doubts.about_times.append(
                        f"{name} may mean {mention.digits}, or replicate {fraction} at {whole}."
                    )
                mention = replace(
                    mention, value=float(whole), span=(start, end - len(fraction) - 1)
                )
            elif re.search(r"(\.|[a-su-z])$", name[:start], re.IGNORECASE) and not (
                is_usual and len(fractions) > 1
            ):  # SARS.2.24h
                doubts.about_times.append(f"{name} may mean {mention.digits} or {fraction}.")
        result.append(mention)
    return result


def _minutes_or_months(
    names: list[str], found: list[Mention | None], doubts: Doubts
) -> list[Mention | None]:
    unsure = [(name, m) for name, m in zip(names, found, strict=True) if m and m.unit == UNSURE_M]
    if not unsure:
        return found
    others = {(m.unit or "").split(" ")[0] for m in found if m and m.value} - {UNSURE_M}
    is_lower_case = all(name[m.span[1] - 1] == "m" for name, m in unsure)
    unit = None
    if others & {"second", "minute", "hour"} or (
        not others and is_lower_case and max(m.value for _, m in unsure) >= 30
    ):
        unit = "minute"
    elif others:
        unit = "month"
        doubts.about_times.append(f"The M of {unsure[0][0]} is taken for months.")
    else:
        doubts.about_unit.append(f"The M of {unsure[0][0]} could be minutes or months.")
    return [replace(m, unit=unit) if m and m.unit == UNSURE_M else m for m in found]


def _bare_numbers(names: list[str], doubts: Doubts) -> list[Mention | None]:
    """Propose a number that every name has, unless it merely counts samples or replicates."""
    numbers = [list(_BARE_NUMBER.finditer(name)) for name in names]
    for position in range(min(map(len, numbers))):
        matches = [each[position] for each in numbers]
        values = [float(match[0].replace(",", ".")) for match in matches]
        steps = sorted(set(values))
        is_count = all(step.is_integer() for step in steps) and steps[-1] - steps[0] < len(steps)
        is_whole_name = all(match[0] == name for match, name in zip(matches, names, strict=True))
        is_serial = len(steps) == len(names) and steps[0] != 0 and not is_whole_name
        if len(steps) < 2 or is_serial or (is_count and steps[0] != 0 and not is_whole_name):
            continue
        if is_count or not is_whole_name or steps[0] > 24:
            doubts.about_unit.append(
                f"The {matches[-1][0]} of {names[-1]} may be a time, but it has no unit."
            )
        return [
            Mention(value, None, match.span(), match[0], "", 3)
            for value, match in zip(values, matches, strict=True)
        ]
    return [None] * len(names)
