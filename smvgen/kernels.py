"""Loops that are written once: interpreted for small jobs, compiled by Numba for large ones.

Importing Numba and loading a cached kernel costs more than a whole check of a small file, and the
first compilation takes seconds, so neither happens until a job is large enough to repay it.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import Any, Generic, ParamSpec, TypeVar, cast

P = ParamSpec("P")
R = TypeVar("R")

# The interpreter runs this many inner steps in about the time that importing Numba takes.
INTERPRETED_STEPS = 300_000


class Kernel(Generic[P, R]):
    """Decorates a function in Numba's subset of Python. Kernels may call each other."""

    def __init__(self, function: Callable[P, R]) -> None:
        self.function = function

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        return self.function(*args, **kwargs)

    def sized(self, steps: float) -> Callable[P, R]:
        """The form to call for a job of about this many inner steps."""
        loaded = "compiled" in vars(self)
        return self.compiled if loaded or steps > INTERPRETED_STEPS else self.function

    @cached_property
    def compiled(self) -> Callable[P, R]:
        import numba

        # Threads over nogil kernels survive a fork; Numba's own thread pools do not.
        dispatcher: Any = numba.njit(self.function, nogil=True, error_model="numpy")
        with suppress(RuntimeError):  # no folder is writable, so compile in each process
            dispatcher.enable_caching()
        return cast("Callable[P, R]", dispatcher)

    @property
    def _numba_type_(self) -> Any:
        """Numba asks for this when one kernel calls another."""
        import numba

        return numba.typeof(self.compiled)
