"""The errors for models that get no verdict, worded alike for every back end."""

import re
from collections.abc import Callable

from smvgen.errors import DeadlockError, ModelError, NoInitialStateError

COMPASSION_WARNING = (
    "The model has COMPASSION, which NuSMV supports for LTL alone. It warns that its CTL results "
    "may be wrong, so they are not given."
)


class NoFairPathError(ModelError):
    """No path meets the FAIRNESS, JUSTICE and COMPASSION constraints."""


REFUSALS: dict[str, Callable[[], ModelError]] = {
    "no initial state": lambda: NoInitialStateError(
        "The model has no initial state, so every spec would be true."
    ),
    "deadlock": lambda: DeadlockError(
        "The model has a deadlock: a reachable state has no successor, and no spec would see it."
    ),
    "no fair path": lambda: NoFairPathError(
        "No fair, endless path starts in an initial state, so every spec would be true."
    ),
}


def rejection(printed: str, *advice: str) -> ModelError:
    """NuSMV's complaint, on one line and without the name of our temporary file."""
    complaint = re.sub(r"file (/dev/fd/\d+|model\.smv): ", "", printed)
    complaint = re.sub(r"aborting 'source commands'| \x08", "", complaint)
    reason = " ".join(complaint.split())[:400]
    return ModelError(". ".join([f"The engine rejected the model: {reason}", *advice]))
