"""Engine processes that keep to a time limit and die with their parent."""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from smvgen.errors import EngineTimeoutError, EngineUnavailableError, option

_lifelines: set[int] = set()


class Child:
    def __init__(self, command: Sequence[str], **options: Any) -> None:
        watched, self._lifeline = os.pipe()
        _lifelines.add(self._lifeline)
        try:
            # A session of its own keeps Ctrl-C for the parent, which then ends the child.
            self.process = subprocess.Popen(
                command,
                start_new_session=True,
                pass_fds=[watched] if os.name == "posix" else [],
                **options,
            )
            _kill_on_hangup(watched, self.process.pid)
        except OSError as error:
            self._drop_lifeline()
            raise EngineUnavailableError(f"Cannot run {command[0]}: {error.strerror}.") from error
        finally:
            os.close(watched)

    @contextmanager
    def within(self, seconds: float) -> Iterator[None]:
        """Ends the child if the block fails, is interrupted or takes too long."""
        expired = threading.Event()

        def expire() -> None:
            expired.set()
            self._kill()

        timer = threading.Timer(min(seconds, threading.TIMEOUT_MAX), expire)
        timer.daemon = True
        try:
            timer.start()
            yield
        except BaseException as error:
            self.end()
            if not (expired.is_set() and isinstance(error, Exception)):
                raise
        finally:
            timer.cancel()
        if expired.is_set():
            self.end()
            raise EngineTimeoutError(
                f"The engine gave no answer in {seconds:g} s: give a larger {option('timeout')}."
            )

    def end(self) -> None:
        self._kill()
        self.process.wait()
        self._drop_lifeline()
        for pipe in filter(None, (self.process.stdin, self.process.stdout)):
            with suppress(OSError):
                pipe.close()

    def _kill(self) -> None:
        if sys.platform == "win32":
            self.process.kill()
        elif self.process.returncode is None:
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)

    def _drop_lifeline(self) -> None:
        lifeline, self._lifeline = self._lifeline, -1
        if lifeline in _lifelines:
            _lifelines.remove(lifeline)
            os.close(lifeline)


def describe_exit(status: int) -> str:
    return f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"


def _kill_on_hangup(watched: int, pid: int) -> None:
    """Have Linux send the child's group SIGIO, which is fatal, once the lifeline closes.

    That works while the child is deep in C code, and however the parent dies. PR_SET_PDEATHSIG
    would also fire when the thread that started the child ends.
    """
    if sys.platform == "linux":
        import fcntl

        fcntl.fcntl(watched, fcntl.F_SETOWN, -pid)
        fcntl.fcntl(watched, fcntl.F_SETFL, os.O_ASYNC)


def _close_inherited_lifelines() -> None:
    while _lifelines:
        os.close(_lifelines.pop())


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_close_inherited_lifelines)
