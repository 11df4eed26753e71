"""Runs a function on many tasks through joblib, so that a dead worker loses one task at most."""

import os
import threading
import time
import warnings
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from typing import Any, NamedTuple, TypeVar

from joblib import Parallel, delayed, effective_n_jobs
from joblib.parallel import LokyBackend, get_active_backend

from smvgen.errors import InputError

Task = TypeVar("Task")
Common = TypeVar("Common")
Value = TypeVar("Value")


def is_configured() -> bool:
    """Whether the caller chose a back end or a number of jobs with `joblib.parallel_config`."""
    backend, n_jobs = get_active_backend()
    return n_jobs is not None or not isinstance(backend, LokyBackend)


def outcomes(
    function: Callable[[Task, Common], Value],
    tasks: Mapping[int, Task],
    common: Common,
    n_jobs: int | None,
) -> Iterator[tuple[int, Value | Exception]]:
    """Each task's number and result, as they finish. `function` must raise nothing itself."""
    backend, _ = get_active_backend()
    if type(backend).__name__ == "DaskDistributedBackend":
        return _on_dask(backend, function, tasks, common)
    return _on_joblib(function, tasks, common, n_jobs)


def _on_joblib(
    function: Callable[..., Any], tasks: Mapping[int, Any], common: Any, n_jobs: int | None
) -> Iterator[tuple[int, Any]]:
    """One dead worker breaks the whole pool. The tasks that were running are then tried alone."""
    waiting = dict(tasks)

    def attempt(numbers: list[int]) -> Iterator[tuple[int, Any]]:
        parallel = Parallel(n_jobs, return_as="generator_unordered", batch_size=1)
        calls = (delayed(_numbered)(n, os.getpid(), function, tasks[n], common) for n in numbers)
        try:
            for number, value in parallel(calls):
                del waiting[number]
                yield number, value
        except Exception as error:
            if len(numbers) == 1:
                del waiting[numbers[0]]
                yield numbers[0], _explained(error)

    while waiting:
        yield from attempt(list(waiting))
        for number in list(waiting)[: effective_n_jobs(n_jobs)]:
            yield from attempt([number])


def _on_dask(
    backend: Any, function: Callable[..., Any], tasks: Mapping[int, Any], common: Any
) -> Iterator[tuple[int, Any]]:
    """Through the back end's own client: joblib waits for ever on a task that Dask gave up."""
    from distributed import as_completed

    client, options = backend.client, backend.submit_kwargs | {"pure": False}
    # Scattered data would be lost with its worker, whereas the scheduler can run a task again.
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        held = client.submit(_itself, common, **options)

    def start(number: int) -> Any:
        return client.submit(function, tasks[number], held, **options)

    running, lost = {start(number): number for number in tasks}, []
    for future in as_completed(running, loop=client.loop):  # type: ignore[no-untyped-call]
        number, value = running.pop(future), _result(future)
        future.release()
        if isinstance(value, _Lost):
            lost.append(number)
        else:
            yield number, value
    # Dask blames every task that shared a worker with the one that kept killing it.
    for number in lost:
        value = _result(start(number))
        yield number, value.error if isinstance(value, _Lost) else value


class _Lost(NamedTuple):
    error: Exception


def _result(future: Any) -> Any:
    try:
        return future.result()
    except Exception as error:
        return _Lost(_explained(error))


def _itself(value: Value) -> Value:
    return value


def _numbered(
    number: int, caller: int, function: Callable[..., Any], *arguments: Any
) -> tuple[int, Any]:
    if os.getppid() == caller:
        _die_with(caller)
    return number, function(*arguments)


@cache
def _die_with(parent: int) -> None:
    """joblib's workers would outlive a parent that is killed, and keep their memory."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _explained(error: Exception) -> Exception:
    if type(error).__name__ in ("TerminatedWorkerError", "KilledWorker"):
        return InputError("Its worker process died: it crashed, or ran out of memory.")
    return error
