"""Runs a function on many tasks through joblib, so that a dead worker loses one task at most."""

import os
import threading
import time
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any, TypeVar

from joblib import Parallel, delayed, effective_n_jobs
from joblib.externals.loky.process_executor import TerminatedWorkerError
from joblib.parallel import LokyBackend, MultiprocessingBackend, get_active_backend
from sklearn import config_context, get_config

from smvgen import progress
from smvgen.errors import EngineError, InputError, SmvgenError

Task = TypeVar("Task")
Common = TypeVar("Common")
Value = TypeVar("Value")

_LARGEST_BATCH = 10
# A Dask worker that died is restarted, which can take this long on a busy machine.
_RESTART_SECONDS = 60
_WATCHER = "smvgen parent watcher"


def require_jobs(n_jobs: Any) -> None:
    if n_jobs is not None and not (isinstance(n_jobs, Integral) and n_jobs):
        raise InputError(f"The number of jobs must be above 0, or -1 for every core, not {n_jobs}.")


def is_configured() -> bool:
    """Whether the caller chose a back end or a number of jobs with `joblib.parallel_config`."""
    backend, n_jobs = get_active_backend()
    return n_jobs is not None or not isinstance(backend, LokyBackend)


def outcomes(
    function: Callable[[Task, Common], Value],
    tasks: Mapping[int, Task],
    common: Common,
    n_jobs: int | None,
) -> Iterator[tuple[int, Value | SmvgenError]]:
    """Each task's number, with its result or the reason why it has none, as they finish."""
    backend, _ = get_active_backend()
    call = _Call(function, get_config(), os.getpid())
    pool = (
        _Dask(backend, call, common)
        if hasattr(backend, "client") and n_jobs != 1
        else _Joblib(backend, call, common, n_jobs, len(tasks))
    )
    waiting = dict(tasks)

    def attempt(numbers: Sequence[int]) -> Iterator[tuple[int, Any]]:
        try:
            for number, value in pool.run({number: tasks[number] for number in numbers}):
                del waiting[number]
                yield number, value
        except _Lost as lost:
            if len(numbers) == 1:
                del waiting[numbers[0]]
                yield numbers[0], lost.reason

    while waiting:
        yield from attempt(list(waiting))
        # A dead worker takes innocent tasks with it. Only one that also fails alone has failed.
        for number in list(waiting)[: pool.suspects]:
            yield from attempt([number])


def as_failure(error: BaseException) -> SmvgenError:
    """One line that any process can unpickle, with no traceback to keep a task's arrays alive."""
    kind = "" if isinstance(error, SmvgenError) else f"{type(error).__name__}: "
    message = " ".join(f"{kind}{error}".split())[:500]
    return EngineError(message) if isinstance(error, EngineError) else InputError(message)


class _Lost(Exception):
    """Tasks gave no outcome: their worker died, or they could not be sent to it."""

    def __init__(self, error: Exception, died: bool) -> None:
        death = InputError("Its worker process died: it crashed, or ran out of memory.")
        self.reason = death if died else as_failure(error)


@dataclass(frozen=True)
class _Call:
    """The function, with what a worker needs to run it as the caller would."""

    function: Callable[[Any, Any], Any]
    configuration: dict[str, Any]
    caller: int

    def run_task(self, number: int, task: Any, common: Any) -> tuple[int, Any]:
        if os.getppid() == self.caller:
            _die_with(self.caller)
        try:
            # The caller counts the tasks instead of following each.
            with config_context(**self.configuration), progress.listening(lambda _: None):
                return number, self.function(task, common)
        except (Exception, SystemExit) as error:  # a user's estimator can raise anything
            return number, as_failure(error)

    def run_batch(self, batch: Sequence[tuple[int, Any]], common: Any) -> list[tuple[int, Any]]:
        return [self.run_task(*task, common) for task in batch]


class _Joblib:
    def __init__(
        self, backend: Any, call: _Call, common: Any, n_jobs: int | None, tasks: int
    ) -> None:
        self.call, self.common = call, common
        workers = 1 if n_jobs == 1 else effective_n_jobs(n_jobs)
        # Each batch gets its own copy of `common`, so its tasks share the work that is kept there.
        self.batch = 1 if workers == 1 else min(-(-tasks // (2 * workers)), _LARGEST_BATCH)
        # One death breaks the whole pool, so any task that was running may be the cause.
        self.suspects: int | None = workers * self.batch
        if workers == 1 or isinstance(backend, MultiprocessingBackend):
            # That pool waits for ever on a dead worker. Loky's is local too; one job uses none.
            backend = LokyBackend()
        streamed = "generator_unordered" if backend.supports_return_generator else "list"
        self.options = {"n_jobs": workers, "backend": backend, "return_as": streamed}

    def run(self, tasks: Mapping[int, Any]) -> Iterator[tuple[int, Any]]:
        listed = list(tasks.items())
        batches = (
            listed[first : first + self.batch] for first in range(0, len(listed), self.batch)
        )
        calls = (delayed(self.call.run_batch)(batch, self.common) for batch in batches)
        try:
            for finished in Parallel(batch_size=1, **self.options)(calls):
                yield from finished
        except Exception as error:
            raise _Lost(error, isinstance(error, TerminatedWorkerError)) from error


class _Dask:
    """Through the back end's own client: joblib waits for ever on a task that Dask gave up."""

    suspects = None  # Dask finishes every task that it can, so all that are left.

    def __init__(self, backend: Any, call: _Call, common: Any) -> None:
        self.client, self.call = backend.client, call
        self.options = backend.submit_kwargs | {"pure": False}
        self.patience = backend.wait_for_workers_timeout  # 0 waits for a cluster that scales up
        if self.patience and self.client.nthreads():
            self.patience = max(self.patience, _RESTART_SECONDS)
        # Scattered data would be lost with its worker, whereas the scheduler can run a task again.
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            self.common = self.client.submit(_itself, common, **self.options)

    def run(self, tasks: Mapping[int, Any]) -> Iterator[tuple[int, Any]]:
        from distributed import KilledWorker

        running = {
            self.client.submit(self.call.run_task, *task, self.common, **self.options)
            for task in tasks.items()
        }
        lost = None
        while running:
            for future in self._finished(running):
                running.remove(future)
                try:
                    yield future.result()
                except Exception as error:
                    lost = _Lost(error, isinstance(error, KilledWorker))
        if lost:
            raise lost

    def _finished(self, running: set[Any]) -> list[Any]:
        time.sleep(0.02)
        done = [future for future in running if future.done()]
        if not done and not self.client.nthreads():
            progress.tell("Waiting for a Dask worker")
            try:
                self.client.wait_for_workers(1, timeout=self.patience or None)
            except TimeoutError:
                address = self.client.scheduler.address
                raise InputError(
                    f"The Dask scheduler has had no workers for {self.patience:g} s. "
                    f"Start one with `dask worker {address}`."
                ) from None
        return done


def _itself(value: Value) -> Value:
    return value


def _die_with(parent: int) -> None:
    """joblib's workers would outlive a parent that is killed, and keep their memory."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    if all(thread.name != _WATCHER for thread in threading.enumerate()):
        threading.Thread(target=watch, name=_WATCHER, daemon=True).start()
