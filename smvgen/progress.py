"""Lets long work say how far it is, without knowing who listens."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Listener = Callable[[str], None]
_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def tell(activity: str) -> None:
    """Say what is being done now. Cheap enough to call once an iteration."""
    if listener := _listener.get():
        listener(activity)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


@contextmanager
def show_progress() -> Iterator[None]:
    """Show on standard error what smvgen is doing, once it has taken more than two seconds."""
    latest = ["Starting"]
    finished = threading.Event()
    terminal = sys.stderr.isatty()

    def show() -> None:
        start, shown = time.monotonic(), ""
        while not finished.wait(0.2 if terminal and shown else 2):
            line = f"{latest[0]} ({time.monotonic() - start:.0f} s)"
            if terminal:
                print(f"\r{line}\x1b[K\r", end="", file=sys.stderr, flush=True)
            elif latest[0] != shown:
                print(line, file=sys.stderr, flush=True)
            shown = latest[0]
        if terminal and shown:
            print("\x1b[K", end="", file=sys.stderr, flush=True)

    ticker = threading.Thread(target=show, daemon=True)
    ticker.start()
    try:
        with listening(lambda activity: latest.__setitem__(0, activity)):
            yield
    finally:
        finished.set()
        ticker.join()
