"""The errors for models that get no verdict, worded alike for every back end."""

import re
from collections.abc import Callable

from smvgen.errors import DeadlockError, ModelError, NoInitialStateError

REFUSALS: dict[str, Callable[[], ModelError]] = {
    "no initial state": lambda: NoInitialStateError(
        "The model has no initial state, so every spec would be true."
    ),
    "deadlock": lambda: DeadlockError(
        "The model has a deadlock: a reachable state has no successor, and no spec would see it."
    ),
    "no fair path": lambda: ModelError(
        "No fair, endless path starts in an initial state, so every spec would be true."
    ),
}


def rejection(printed: str) -> ModelError:
    """NuSMV's complaint, on one line and without the name of our temporary file."""
    complaint = re.sub(r"file (/dev/fd/\d+|model\.smv): ", "", printed)
    complaint = re.sub(r"aborting 'source commands'| \x08", "", complaint)
    return ModelError(f"The engine rejected the model: {' '.join(complaint.split())[:400]}")
