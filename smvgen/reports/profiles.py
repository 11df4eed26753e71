"""Profiles as sentences, and as JSON."""

import math
from collections.abc import Mapping
from typing import Any

from smvgen.profiles import Profile, Summary


def profile_text(profile: Profile) -> str:
    """What the table of clusters, which has the rule, leaves unsaid."""
    sentences = [f"Typical: {', '.join(profile.typical_ids[:3])}."]
    if differences := "; ".join(map(difference_text, profile.distinctive)):
        sentences.insert(0, f"{differences}.")
    if rule := profile.rule:
        sentences.append(f"Rule: precision {_share(rule.precision)}, recall {_share(rule.recall)}.")
    return f"{profile.name}: {' '.join(sentences)}"


def difference_text(summary: Summary) -> str:
    if summary.most_common is None:
        mean, overall = told_apart(summary.mean, summary.overall)
        return f"{summary.column} {mean} ({overall} overall)"
    shares = f"in {_share(summary.mean)} ({_share(summary.overall)} overall)"
    return f"{summary.column} = {summary.most_common} {shares}"


def told_apart(first: float, second: float) -> tuple[str, str]:
    """Two numbers in the user's units, with the digits that show their difference."""
    scale = min(10 * abs(first - second), max(abs(first), abs(second))) or abs(first) or 1
    decimals = max(0, 2 - math.floor(math.log10(scale)))
    style = ".3g" if decimals > 8 or scale > 1e15 else f"z,.{decimals}f"
    return format(first, style), format(second, style)


def profile_dict(profile: Profile) -> dict[str, Any]:
    """The keys that a profile adds to its cluster's entry."""
    rule = profile.rule
    return {
        "profile": {name: _summary_dict(summary) for name, summary in profile.columns.items()},
        "distinctive": [summary.column for summary in profile.distinctive],
        "typical": [
            {"object": row, "id": id}
            for row, id in zip(profile.typical, profile.typical_ids, strict=True)
        ],
        "rule": rule and rule.text,
        "precision": rule and rule.precision,
        "recall": rule and rule.recall,
    }


def _summary_dict(summary: Summary) -> Mapping[str, Any]:
    if summary.most_common is None:
        own: dict[str, Any] = {"mean": summary.mean}
    else:
        own = {"most_common": summary.most_common, "share": summary.mean}
    return own | {"overall": summary.overall, "difference": summary.difference}


def _share(value: float) -> str:
    """Only all is 100%."""
    return f"{min(value, 0.99) if value < 1 else 1:.0%}"
