"""Counts, lists and figures as they stand in a sentence."""

import math
from collections.abc import Sequence


def listed(items: Sequence[str], most: int, total: int | None = None) -> str:
    more = (len(items) if total is None else total) - most
    return ", ".join(items[:most]) + (f" and {more:,} more" if more > 0 else "")


def joined(items: Sequence[object], most: int = 8) -> str:
    """As `listed`, with "and" before the last."""
    *others, last = texts = list(map(str, items))
    if len(texts) > most or not others:
        return listed(texts, most)
    return f"{', '.join(others)} and {last}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def figure(value: float) -> str:
    return "undefined" if math.isnan(value) else f"{value:.4g}"


def score(value: float | None) -> str:
    """From 0 to 1, rounded down, so that what is below a bar is never shown on it."""
    if value is None or math.isnan(value):
        return "-"
    return f"{math.floor(value * 100 + 1e-9) / 100:.2f}"
