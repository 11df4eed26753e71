"""Keeps BLAS to one thread during work that consists of many small matrix products.

Its threads wait for each other in every product, so on a busy machine each one would cost a turn
of the scheduler: far more than the threads save on a quiet one.
"""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

T = TypeVar("T")


class _Limit:
    """The setting belongs to the process, so the first user sets it and the last restores it."""

    def __init__(self) -> None:
        self.undo = ExitStack()
        self.forget_users()

    def forget_users(self) -> None:
        self.lock, self.users = threading.Lock(), 0
        self.undo.close()

    @contextmanager
    def held(self) -> Iterator[None]:
        with self.lock:
            if self.users == 0:
                self.undo.enter_context(_libraries().limit(limits=1))
            self.users += 1
        try:
            yield
        finally:
            with self.lock:
                self.users -= 1
                if self.users == 0:
                    self.undo.close()


def blas_threads() -> int:
    """As many threads as the user lets numerical work have."""
    return int(min((library["num_threads"] for library in _libraries().info()), default=1))


def side_by_side(work: Callable[[Any], T], parts: Sequence[Any], threads: int) -> list[T]:
    """For work that lets go of the interpreter. Unlike BLAS's, these threads sleep as they wait."""
    if min(threads, len(parts)) < 2:
        return list(map(work, parts))
    with ThreadPoolExecutor(min(threads, len(parts))) as pool:
        return list(pool.map(work, parts))


@cache
def _libraries() -> Any:
    return ThreadpoolController().select(user_api="blas")


_limit = _Limit()
one_blas_thread = _limit.held
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_limit.forget_users)
