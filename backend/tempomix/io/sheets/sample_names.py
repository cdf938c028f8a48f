"""Time, condition and replicate from the names of the samples."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass

from tempomix.io.sheets.name_times import Doubts, find_times
from tempomix.io.sheets.times import in_one_unit

_FILE_PARTS = re.compile(
    r"([._-]?(Aligned|ReadsPerGene)\..*|([._-]|^)(bam|sam|cram|fastq|fq|gz|txt|tsv|csv|tab|xlsx?"
    r"|out|sf|sorted|sort|dedup|markdup|trimmed|counts?|htseq|featurecounts|genes\.results"
    r"|isoforms\.results|quant|abundance))$",
    re.IGNORECASE,
)
_SEQUENCER = re.compile(r"_(S[0-9]+)(_L00[0-9])?(_R[12](_001)?)?$")
_REPLICATE = re.compile(
    r"(?:(?:bio|biol|tech)?rep(?:licate|l)?[ _.-]?|(?<![a-z])b?r(?=[0-9]))"
    r"(?P<label>[0-9]{1,3}|(?<=[ _.-])[a-z]|(?-i:[A-Z]))(?![a-z0-9])",
    re.IGNORECASE,
)
_TOKEN = re.compile(r"([_\s.\-()]*)([^_\s.\-()]+)")
_NUMBERED_CONDITION = re.compile(
    r"(?i)mut(ant)?|s[hig](rna)?|line|cond(ition)?|treat(ment)?|drug|dose|group|geno(type)?|strain"
)
_LONGEST_NAME = 300
BASELINE = re.compile(r"pre|baseline|before|start|initial|untreated|uninduced", re.IGNORECASE)
"""Labels for which time 0 is proposed."""


@dataclass(frozen=True)
class NameReading:
    times: list[float | None]
    unit: str | None
    conditions: list[str | None]
    replicates: list[str | None]
    doubts: Doubts


@dataclass
class _Token:
    separator: str
    text: str
    follows_time: bool


def without_file_parts(name: str) -> str:
    """Drop folders, extensions and aligners' suffixes. If nothing is left, the folder names it."""
    *folders, stem = re.split(r"[/\\]", name[-_LONGEST_NAME:])
    while (shorter := _FILE_PARTS.sub("", stem)) != stem:
        stem = shorter
    return stem or (folders[-1] if folders else "")


def without_r_prefix(name: str) -> str:
    return re.sub(r"^X(?=[0-9])", "", name)


def read_names(names: list[str]) -> NameReading:
    stems = _stems(names)
    replicates: list[str | None] = []
    for index, stem in enumerate(stems):
        matches = list(_REPLICATE.finditer(stem))
        match = max(reversed(matches), key=lambda m: "rep" in m[0].lower(), default=None)
        replicates.append(match and match["label"])
        if match:
            stems[index] = f"{stem[: match.start()]}_{stem[match.end() :]}".strip("_")

    doubts = Doubts()
    mentions = find_times(stems, doubts)
    if not any(mentions):
        return NameReading([None] * len(names), None, [None] * len(names), replicates, doubts)
    times, unit = in_one_unit(
        [m.value if m else None for m in mentions], [m.unit if m else None for m in mentions]
    )
    tokens = [
        _tokens(stem[: m.span[0]], False) + _tokens(stem[m.span[1] :], True)
        if m
        else _tokens(stem, True)
        for stem, m in zip(stems, mentions, strict=True)
    ]
    for index, each in enumerate(tokens):
        if times[index] is None and any(BASELINE.fullmatch(token.text) for token in each):
            times[index] = 0.0
            tokens[index] = [token for token in each if not BASELINE.fullmatch(token.text)]
            doubts.about_times.append(f"{names[index]} is taken to be at time 0.")
    _drop_serial_numbers(names, tokens, times, doubts)
    if not all(replicates):
        replicates = _take_replicates(tokens, times, replicates)
    return NameReading(times, unit, _conditions(tokens, times), replicates, doubts)


def _stems(names: list[str]) -> list[str]:
    stems = [without_file_parts(name) for name in names]
    if len(set(stems)) < len(set(names)):  # the folders tell the samples apart
        folders = ["_".join(re.split(r"[/\\]", name[-_LONGEST_NAME:])[:-1]) for name in names]
        stems = [f"{folder}_{stem}".strip("_") for folder, stem in zip(folders, stems, strict=True)]
    numbers = [match[1] for stem in stems if (match := _SEQUENCER.search(stem))]
    if len(set(numbers)) > len(numbers) / 2:  # an S1 that recurs at each time is a subject
        stems = [_SEQUENCER.sub("", stem) for stem in stems]
    return [without_r_prefix(stem) for stem in stems]


def _tokens(text: str, follows_time: bool) -> list[_Token]:
    return [_Token(gap or "_", word, follows_time) for gap, word in _TOKEN.findall(text)]


def _times_of(labels: list[list[str]], times: list[float | None]) -> dict[str, set[float | None]]:
    times_of: dict[str, set[float | None]] = defaultdict(set)
    for each, time in zip(labels, times, strict=True):
        for label in each:
            times_of[label].add(time)
    return times_of


def _drop_serial_numbers(
    names: list[str], tokens: list[list[_Token]], times: list[float | None], doubts: Doubts
) -> None:
    """An accession, a barcode or a date is seen at one time only, and is no condition."""
    times_of = _times_of([[token.text for token in each] for each in tokens], times)
    if len(set(times)) < 2:
        return
    n_numbered = sum(any(t.text.isdigit() and not t.follows_time for t in each) for each in tokens)
    for name, each in zip(names, tokens, strict=True):
        for token in list(each):
            is_small = token.text.isdigit() and len(token.text) <= 2
            is_serial = re.search(r"[0-9]|^[ACGT]{6,}$|^[tT]$", token.text)
            may_be_replicate = is_small and token.follows_time
            if len(times_of[token.text]) == 1 and is_serial and not may_be_replicate:
                each.remove(token)
                if is_small and n_numbered < len(names):  # 0_5h
                    doubts.about_times.append(
                        f"The {token.text} of {name} may be part of its time."
                    )


def _take_replicates(
    tokens: list[list[_Token]], times: list[float | None], known: list[str | None]
) -> list[str | None]:
    """Remove the tokens that number the replicates, and return them."""
    open_names = [each for each, label in zip(tokens, known, strict=True) if label is None]
    last = [each[-1] for each in open_names if each and each[-1].follows_time]
    numbers = {int(token.text) for token in last if re.fullmatch("[0-9]{1,4}", token.text)}
    letters = {token.text.lower() for token in last if re.fullmatch("[A-Za-z]", token.text)}
    times_of = _times_of([[token.text for token in each] for each in tokens], times)
    # 37 and 42 at every time are temperatures, and M and F are sexes.
    are_doses = len(numbers) > 1 and max(numbers) > len(numbers) + 12 and all(
        len(times_of[token.text]) > 1 for token in last
    )  # fmt: skip
    pattern = "|".join(
        ["[0-9]{1,4}"] * (not are_doses)
        + ["[A-Za-z]"] * (letters <= set("abcdefgh") and ("a" in letters or len(letters) == 1))
    )
    found = [
        each.pop().text
        if label is None and each and each[-1].follows_time and re.fullmatch(pattern, each[-1].text)
        else label
        for each, label in zip(tokens, known, strict=True)
    ]
    return found if any(found) else _take_counters(tokens)


def _take_counters(tokens: list[list[_Token]]) -> list[str | None]:
    """Replicates as in wt1, wt2, ko1, ko2 or D1, D2: every stem counts up from 1."""
    for position in (-1, 0, -2):
        if min(map(len, tokens)) < max(1, -position):
            continue
        matches = [re.fullmatch(r"(\D*)([0-9]{1,2})", each[position].text) for each in tokens]
        parts = [(match[1], match[2]) for match in matches if match]
        counters: dict[str, set[int]] = defaultdict(set)
        for stem, number in parts:
            counters[stem].add(int(number))
        if all(map(_NUMBERED_CONDITION.fullmatch, counters)):
            continue
        if len(parts) == len(tokens) and all({1, 2} <= each for each in counters.values()):
            labels = [
                each[position].text if len(counters) == 1 else number
                for each, (_, number) in zip(tokens, parts, strict=True)
            ]
            for each, (stem, _) in zip(tokens, parts, strict=True):
                each[position].text = stem
            return list(labels)
    return [None] * len(tokens)


def _conditions(tokens: list[list[_Token]], times: list[float | None]) -> list[str | None]:
    def label(each: list[_Token], hidden: set[str]) -> str:
        kept = [token for token in each if token.text.casefold() not in hidden and token.text]
        return "".join(t.separator * (index > 0) + t.text for index, t in enumerate(kept))

    timed = [each for each, time in zip(tokens, times, strict=True) if time is not None]
    tally = Counter(text for each in timed for text in {token.text.casefold() for token in each})
    labels = [label(each, {text for text in tally if tally[text] == len(timed)}) for each in tokens]
    if not any(text for text, time in zip(labels, times, strict=True) if time is not None):
        return [None] * len(tokens)
    if len(_times_of([[text] for text in labels], times)[""]) > 1:  # wt beside wt_dex
        labels = [label(each, set()) or "unnamed" for each in tokens]
    return [text or None for text in one_spelling(labels)]


def one_spelling(labels: list[str]) -> list[str]:
    """WT and wt are one condition. Short labels such as A and a may be alleles, and stay."""
    tally = Counter(labels)
    usual = {text.casefold(): text for text in sorted(tally, key=lambda text: (tally[text], text))}
    return [usual[text.casefold()] if len(text) > 1 else text for text in labels]
