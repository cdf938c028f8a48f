"""Small phrases for notes and errors."""

from collections.abc import Iterable
from typing import SupportsInt


def counted(number: SupportsInt, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def listed(items: Iterable[object], most: int = 6) -> str:
    """Such as "a, b, c and 4 more"."""
    names = [shortened(str(item)) for item in items]
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def shortened(text: str, most: int = 120) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


def joined(items: Iterable[object]) -> str:
    """Such as "1, 2 and 3"."""
    *first, last = map(str, items)
    return f"{', '.join(first)} and {last}" if first else last
