"""The PyNuSMV back end: a pool of worker processes, each reused for many models."""

import atexit
import importlib.metadata
import importlib.util
import json
import os
import subprocess
import sys
import tempfile
import weakref
from contextlib import suppress
from pathlib import Path
from typing import Any

from smvgen.engines import installation
from smvgen.engines.children import Child, describe_exit
from smvgen.engines.faults import REFUSALS, rejection
from smvgen.engines.pins import PYNUSMV_VERSION
from smvgen.engines.protocol import Answer, Counterexample, EngineInfo, Question, SpecAnswer
from smvgen.engines.scrutiny import scrutinised
from smvgen.errors import EngineCrashError, EngineError, EngineUnavailableError, ModelError, option

_START = "import sys; sys.path.append(sys.argv[1]); from worker.serving import main; main()"
_START_SECONDS = 60
_idle: list["Worker"] = []
_inherited: list["Worker"] = []


class PyNuSMV:
    def __init__(self, may_install: bool = True) -> None:
        """Has a worker ready, or raises EngineUnavailableError."""
        worker = _take_worker(may_install)
        self.location = worker.python
        _idle.append(worker)

    def ask(self, question: Question) -> Answer:
        return scrutinised(self._ask, question)

    def _ask(self, question: Question) -> Answer:
        worker = _take_worker(may_install=True)
        answer = worker.ask(question)
        _idle.append(worker)
        return answer


class Worker:
    """Any failure ends it, because NuSMV's global state cannot be trusted afterwards."""

    def __init__(self, python: str, flag: str, version: str, environment: dict[str, str]) -> None:
        self.python, self.info = python, EngineInfo("pynusmv", version)
        self.log = tempfile.TemporaryFile("a+b", buffering=0)  # noqa: SIM115 (it lives with the worker)
        weakref.finalize(self, self.log.close)
        self.child = Child(
            [python, flag, "-c", _START, str(Path(__file__).parent)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self.log,
            env=os.environ | environment,
        )
        with self.child.within(_START_SECONDS):
            self._receive()

    def ask(self, question: Question) -> Answer:
        watch = None if question.watch is None else sorted(question.watch)
        request = {
            "smv": question.smv,
            "watch": watch,
            "count_states": question.count_states,
            "counterexamples": question.counterexamples,
        }
        requests = self.child.process.stdin
        assert requests is not None
        with self.child.within(question.timeout):
            self.log.truncate(0)
            with suppress(BrokenPipeError):  # the missing reply will tell
                requests.write(json.dumps(request).encode() + b"\n")
                requests.flush()
            reply = self._receive()
            if "refused" in reply:
                raise REFUSALS[reply["refused"]]()
            if "rejected" in reply:
                raise _rejection(reply["rejected"] or self._printed())
        count = reply["reachable_states"]
        specs = tuple(_spec_answer(*spec) for spec in reply["specs"])
        return Answer(self.info, specs, None if count is None else int(count, 16))

    def _receive(self) -> Any:
        replies = self.child.process.stdout
        assert replies is not None
        with suppress(ValueError):
            return json.loads(replies.readline())
        with suppress(subprocess.TimeoutExpired):
            self.child.process.wait(5)
        self.child.end()
        status, printed = self.child.process.returncode, self._printed()
        if status > 0 and "Traceback" not in printed and "line " in printed:
            raise _rejection(printed)  # NuSMV exits on some faults in a model
        last_words = " ".join(printed.strip().splitlines()[-1:])
        raise EngineCrashError(f"The PyNuSMV worker {describe_exit(status)}. {last_words}".strip())

    def _printed(self) -> str:
        self.log.seek(0)
        return self.log.read().decode(errors="replace")


def _rejection(printed: str) -> ModelError:
    return rejection(
        printed,
        "PyNuSMV is NuSMV 2.5.4. For later syntax, such as min, max, abs or block comments, "
        f"name a newer NuSMV or nuXmv with {option('engine')}.",
    )


def _spec_answer(name: str, formula: str, kind: str, holds: bool | None, path: Any) -> SpecAnswer:
    counterexample = path and Counterexample.of(path["changes"], path["repeats"])
    return SpecAnswer(name, " ".join(formula.split()), kind, holds, counterexample)


def _take_worker(may_install: bool) -> Worker:
    with suppress(IndexError):
        # pop is atomic, so two threads never get the same worker.
        while (worker := _idle.pop()).child.process.poll() is not None:
            worker.child.end()
        return worker
    try:
        return _users_worker() or _private_worker(may_install)
    except OSError as error:
        raise EngineUnavailableError(f"Cannot start the PyNuSMV worker: {error}.") from error


def _users_worker() -> Worker | None:
    if importlib.util.find_spec("pynusmv") is None:
        return None
    version = next((d.version for d in importlib.metadata.distributions(name="pynusmv")), "unknown")
    try:
        return Worker(sys.executable, "-P", version, {})
    except EngineError:
        return None  # it is there but does not import


def _private_worker(may_install: bool) -> Worker:
    prefix = installation.prefix()
    environment = {"LD_LIBRARY_PATH": str(prefix / "lib"), "LC_ALL": "C.UTF-8"}

    def start() -> Worker:
        return Worker(str(prefix / "bin/python3.6"), "-I", PYNUSMV_VERSION, environment)

    if found := installation.identity():
        with suppress(EngineError):
            return start()
    if not may_install:
        state = "damaged" if found else "not installed"
        raise EngineUnavailableError(f"PyNuSMV is {state}: run `smvgen engine install`.")
    installation.install(replacing=found)
    try:
        return start()
    except EngineError as error:
        raise EngineUnavailableError(f"PyNuSMV does not run here. {error}") from error


@atexit.register
def _end_idle_workers() -> None:
    while _idle:
        _idle.pop().child.end()


def _leave_workers_to_the_parent() -> None:
    # They are kept, because collecting them would warn of processes that are still running.
    _inherited.extend(_idle)
    _idle.clear()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_leave_workers_to_the_parent)
