"""Every error that smvgen raises on purpose. Each message names its cause."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar


class SmvgenError(Exception):
    """The root of all smvgen errors."""


class InputError(SmvgenError, ValueError):
    """The data, history, estimator, option or file cannot be used. Exit status 2."""


class LimitError(InputError):
    """The input is past a limit in `smvgen.limits`."""


class SpecError(InputError):
    """A CTL formula or a proposition's name is wrong."""


class OutputError(SmvgenError):
    """A result could not be written. Exit status 2."""


class EngineError(SmvgenError):
    """The model checker gave no answer that can be trusted. Exit status 3."""


class EngineUnavailableError(EngineError):
    """The engine is not installed and cannot be set up."""


class EngineCrashError(EngineError):
    """The engine died, or printed something unknown."""


class EngineTimeoutError(EngineError):
    """The engine passed its time limit."""


class ModelError(EngineError):
    """The engine rejected the model, or the model is one on which every spec would be true."""


class DeadlockError(ModelError):
    """A reachable state has no successor."""


class NoInitialStateError(ModelError):
    """The set of initial states is empty."""


_on_command_line: ContextVar[bool] = ContextVar("on_command_line", default=False)
_FLAGS = {"encoding": "text-encoding", "aside": "labels"}


@contextmanager
def naming_flags() -> Iterator[None]:
    """Within this, messages name the command line's flags and not Python's keywords."""
    token = _on_command_line.set(True)
    try:
        yield
    finally:
        _on_command_line.reset(token)


def option(keyword: str, value: object = None) -> str:
    """An option as its caller writes it: `missing="drop"`, or `--missing drop`."""
    if not _on_command_line.get():
        written = f'"{value}"' if isinstance(value, str) else value
        return f"{keyword}={'' if value is None else written}"
    flag = _FLAGS.get(keyword, keyword.replace("_", "-"))
    dashed = f"-{flag}" if len(flag) == 1 else f"--{flag}"
    if value is None or isinstance(value, bool):
        return f"--no-{flag}" if value is False else dashed
    return f"{dashed} {value}"
