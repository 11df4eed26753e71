"""What a command hands back to be printed."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from smvgen.engines.protocol import Answer


class Status(IntEnum):
    PASSED = 0
    FAILED = 1
    BAD_INPUT = 2
    ENGINE_FAILURE = 3
    INTERRUPTED = 130

    @classmethod
    def of(cls, passed: bool) -> "Status":
        return cls.PASSED if passed else cls.FAILED


@dataclass(frozen=True)
class Outcome:
    """Both forms are functions, because only one of them is wanted."""

    text: Callable[[], str]
    data: Callable[[], dict[str, Any]] = dict
    status: Status = Status.PASSED
    remark: str = ""
    """For standard error, after the result."""


def stored_note(folder: Path | None) -> str:
    return f"{folder} holds the data and its ids: share it as you would those." if folder else ""


def status_of_answer(answer: "Answer") -> Status:
    """A spec that the engine did not decide is no pass."""
    verdicts = {spec.holds for spec in answer.specs}
    if False in verdicts:
        return Status.FAILED
    return Status.ENGINE_FAILURE if None in verdicts else Status.PASSED
