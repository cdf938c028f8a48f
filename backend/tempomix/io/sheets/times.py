"""Times and their units, as people write them."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

_SECONDS = {
    "second": 1, "minute": 60, "hour": 3_600, "day": 86_400,
    "week": 604_800, "month": 2_629_800, "year": 31_557_600,
}  # fmt: skip
_EVENTS = {
    "f": "fertilisation", "i": "infection", "t": "treatment", "g": "germination",
    "p": "pollination",
}  # fmt: skip
_WORDS = {
    "second": "seconds?|secs?|s",
    "minute": "minutes?|mins?|mn",
    "hour": "hours?|hrs?|h",
    "day": "days?|d",
    "week": "weeks?|wks?|w",
    "month": "months?|mos?",
    "year": "years?|yrs?|y",
}
_AFTER_EVENT = "[hdw][pa][a-z]|mp[fi]"
_PREFIXES = {
    "zt": "hour (zeitgeber)", "ct": "hour (circadian)", "e": "embryonic day",
    "p": "postnatal day", "pnd": "postnatal day", "div": "day",
}  # fmt: skip
UNSURE_M = "m"
"""The unit of 6m, until the other times tell minutes from months."""

_NUMBER = r"(?P<number>[0-9]{1,6}(?:[.,p][0-9]{1,6})?)"
_UNIT = "|".join([_AFTER_EVENT, *_WORDS.values(), "m"])
_SUFFIXED = re.compile(
    rf"(?P<minus>(?<![^_ ])[-−]|minus)?(?<![0-9]){_NUMBER}(?P<gap>[ _.-]?)(?P<unit>{_UNIT})"
    r"(?:(?<=[hr])[ _]?(?P<minutes>[0-5]?[0-9]) ?(?:min|m)|(?<=h)(?P<bare>15|30|45)(?![0-9]))?"
    r"(?:(?![a-z])|(?=rep)|(?-i:(?<=[a-ln-z])(?=[A-Z])))",  # 2hA and 2hrep1, but not 5mM
    re.IGNORECASE,
)
_PREFIXED = re.compile(
    r"(?:(?<![a-z])|(?-i:(?<=[a-z])(?=[A-Z][a-zT])))"
    r"(?:(?P<word>days?|weeks?|wk|hours?|hr|min|months?|zt|ct|pnd|div|[hd]p[fi]|time(?:[ _]?point)?"
    rf"|tp|stage)[ _.-]?|(?P<letter>[dehptw]))(?P<minus>(?<=[dt])-)?{_NUMBER}(?![0-9])",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Mention:
    """A stretch of text that may be a time."""

    value: float
    unit: str | None
    span: tuple[int, int]
    digits: str
    label: str
    """The unit or prefix as written, in lower case."""
    rank: int
    """0 for 6h, 1 for day6 or ZT6, 2 for TP6, 3 for a lone letter as in D6 or 6s."""


def unit_named(word: str) -> str | None:
    word = word.strip().lower()
    for unit, pattern in _WORDS.items():
        if re.fullmatch(pattern, word):
            return unit
    if re.fullmatch(_AFTER_EVENT, word):
        unit = {"h": "hour", "d": "day", "w": "week", "m": "minute"}[word[0]]
        event = None if word[1:] == "pp" else _EVENTS.get(word[2])
        return f"{unit} after {event}" if event else unit
    return UNSURE_M if word == "m" else _PREFIXES.get(word)


def mentions_in(text: str) -> Iterator[Mention]:
    taken = []
    for match in _SUFFIXED.finditer(text):
        label = match["unit"].lower()
        if len(label) == 1 and match["gap"] not in ("", " ") and match["unit"] != "h":
            continue  # as in rep_1_D
        minutes = int(match["minutes"] or match["bare"] or 0)
        value = _signed(match) + minutes / 60
        rank = 3 if label in ("s", "y") or match["unit"] in ("D", "W") else 0
        taken.append(match.span())
        yield Mention(value, unit_named(label), match.span(), match["number"], label, rank)
    for match in _PREFIXED.finditer(text):
        if not any(start < match.end() and match.start() < end for start, end in taken):
            label = (match["word"] or match["letter"]).lower()
            unit = unit_named(label)
            rank = 3 if match["letter"] else 1 if unit else 2
            yield Mention(_signed(match), unit, match.span(), match["number"], label, rank)


def has_clock_time(text: str) -> bool:
    """Whether the text plainly holds a time, as `wt_6h` does and `CD4` does not."""
    return any(
        mention.rank == 0 and not text[: mention.span[0]][-1:].isalpha()
        for mention in mentions_in(text[:300])
    )


def parse_time(cell: str) -> tuple[float, str | None] | None:
    """The time and unit of a cell that leaves no doubt, such as 1.5, 0,5, 20m, day 3 or 1:30."""
    cell = unicodedata.normalize("NFKC", cell).replace("−", "-")
    cell = re.sub(r"(?<=[0-9])[ '’](?=[0-9]{3}\b)", "", cell)
    if re.fullmatch(r"[-+]?([0-9]{1,9}([.,][0-9]*)?|[.,][0-9]+)([eE][-+]?[0-9]{1,2})?", cell):
        return float(cell.replace(",", ".")), None
    if clock := re.fullmatch(r"([0-9]{1,4}):([0-5][0-9])(?::([0-5][0-9]))?", cell):
        return round(int(clock[1]) + int(clock[2]) / 60 + int(clock[3] or 0) / 3600, 9), "hour"
    text = re.sub(r"(?i)^t(ime)? ?=? ?(?=[0-9].*[a-z])|(?<=[a-z])\.$", "", cell)
    for mention in mentions_in(text[:100]):
        is_plain = mention.rank < 2 or mention.label in ("s", "d", "w", "h", "e")
        if mention.span == (0, len(text)) and is_plain and not text.endswith("M"):
            return mention.value, mention.unit
    return None


def seconds_in(unit: str | None) -> int | None:
    return next((_SECONDS[word] for word in (unit or "").split() if word in _SECONDS), None)


def in_one_unit(
    times: Sequence[float | None], units: Sequence[str | None]
) -> tuple[list[float | None], str | None]:
    """Convert to the smallest unit in use. A time with no unit is left as it is."""
    named = {unit for unit in units if unit and seconds_in(unit)}
    # Zero is zero in any unit, so 0min does not turn a course of days into minutes.
    in_use = {unit for time, unit in zip(times, units, strict=True) if time and unit in named}
    if not named:
        return list(times), None
    target = min(in_use or named, key=lambda unit: (seconds_in(unit), -len(unit), unit))
    return [converted(t, unit, target) for t, unit in zip(times, units, strict=True)], target


def converted(time: float | None, unit: str | None, target: str | None) -> float | None:
    source_seconds, target_seconds = seconds_in(unit), seconds_in(target)
    if time is None or not source_seconds or not target_seconds:
        return time
    return round(time * source_seconds / target_seconds, 9)


def time_text(time: float | None, unit: str | None) -> str:
    """Such as "2 hours after infection" or "embryonic day 9.5"."""
    first, *rest = (unit or "").split(" ")
    if first in _SECONDS:
        return " ".join([f"{time:g}", first if time == 1 else f"{first}s", *rest])
    return f"{unit or 'time'} {time:g}"


def _signed(match: re.Match[str]) -> float:
    value = float(re.sub("[,pP]", ".", match["number"]))
    return -value if match["minus"] and value else value
