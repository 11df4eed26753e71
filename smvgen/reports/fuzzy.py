from typing import Any

from smvgen.traces import Trace


def fuzzy_notes(trace: Trace) -> list[str]:
    return []


def fuzzy_dict(trace: Trace) -> dict[str, Any] | None:
    return None
