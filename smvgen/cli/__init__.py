"""The command line. Results go to standard output; progress and errors to standard error."""

import contextlib
import gc
import io
import json
import os
import signal
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module
from typing import Any, NoReturn

from smvgen.cli.outcome import Outcome, Status
from smvgen.cli.parser import build_parser
from smvgen.errors import EngineError, OutputError, SmvgenError, SpecError, naming_flags
from smvgen.progress import show_progress
from smvgen.quoting import printable


def run_process() -> NoReturn:
    """The `smvgen` program: `main`, with the settings that belong to a whole process."""
    _secure_streams()
    # Being terminated then cleans up as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # Collecting while modules load, and again at exit, is a fifth of a small check's time.
    gc.set_threshold(100_000)
    status = main(sys.argv[1:] or ["--help"])
    if status == Status.INTERRUPTED:
        os._exit(status)  # a half-loaded extension module may crash when Python shuts down
    gc.freeze()
    sys.exit(status)


class _Remarks(io.FileIO):
    """Standard error. The result and its exit status stand even if nobody can be told more."""

    def write(self, data: Any) -> int:
        with contextlib.suppress(OSError):
            super().write(data)
        return len(data)


def _secure_streams() -> None:
    # Python gives None for a closed stream, whose number the next file to be opened would take.
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            number = os.open(os.devnull, os.O_RDWR)
            os.set_inheritable(number, True)
            setattr(sys, name, os.fdopen(number, mode, closefd=False))
    remarks = _Remarks(sys.stderr.fileno(), "w", closefd=False)
    sys.stderr = io.TextIOWrapper(
        remarks, sys.stderr.encoding, "backslashreplace", write_through=True
    )


def main(argv: Sequence[str]) -> int:
    try:
        arguments = build_parser().parse_args(argv)
        # What a verbose estimator prints is no part of the result.
        with (
            naming_flags(),
            show_progress(),
            warnings.catch_warnings(),
            contextlib.redirect_stdout(sys.stderr),
        ):
            warnings.showwarning = lambda message, *_, **__: _complain(
                printable(f"warning: {message}")
            )
            module, _, function = arguments.handler.partition(":")
            outcome: Outcome = getattr(import_module(f"smvgen.cli.{module}"), function)(arguments)
            wants_json = getattr(arguments, "json", False)
            text = json.dumps(outcome.data(), allow_nan=False) if wants_json else outcome.text()
        _print(text)
        if outcome.remark:
            _complain(printable(outcome.remark))
    except SmvgenError as error:
        # Only a spec's error has several lines: it points at the mistake.
        lines = str(error).split("\n") if isinstance(error, SpecError) else [str(error)]
        _complain("\n".join(map(printable, lines)))
        return Status.ENGINE_FAILURE if isinstance(error, EngineError) else Status.BAD_INPUT
    except MemoryError:
        _complain("Out of memory: use fewer objects or features, or a larger machine.")
        return Status.BAD_INPUT
    except KeyboardInterrupt:
        _complain("Interrupted.")
        return Status.INTERRUPTED
    return outcome.status


def _print(text: str) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        print(text.removesuffix("\n"), flush=True)
    except OSError as error:
        # Otherwise Python fails again when it flushes at exit.
        with contextlib.suppress(OSError):
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):
            raise OutputError(f"Cannot write the result: {error.strerror}.") from error


def _complain(message: str) -> None:
    print(f"smvgen: {message}", file=sys.stderr)
