"""What every back end is asked, and what it answers."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from smvgen.errors import InputError
from smvgen.model.model import Model

DEFAULT_TIMEOUT = 600.0


def require_timeout(seconds: float) -> None:
    if not seconds > 0:
        raise InputError(f"The time limit must be above 0 seconds, not {seconds}.")


@dataclass(frozen=True)
class Question:
    smv: str
    model: Model | None = None
    """The same model as labelled states, where `smv` says no more than it does."""
    watch: frozenset[str] | None = None
    """The names to decode in counterexamples. None is all of them, which can be slow."""
    count_states: bool = False
    timeout: float = DEFAULT_TIMEOUT
    counterexamples: bool = True

    def __post_init__(self) -> None:
        require_timeout(self.timeout)


@dataclass(frozen=True)
class Counterexample:
    changes: tuple[Mapping[str, str], ...]
    """The values in the first state, then those that change in each later one."""
    loop: int | None = None
    """The position of the earlier state at which the path goes on after the last but one."""
    repeats: tuple[int, ...] = ()
    """The positions of all the earlier states that equal the last. `loop` is one of them."""

    @classmethod
    def of(cls, changes: Iterable[Mapping[str, str]], repeats: Sequence[int]) -> "Counterexample":
        return cls(tuple(changes), repeats[-1] if repeats else None, tuple(repeats))

    def values(self, name: str) -> list[str | None]:
        value = None
        return [value := state.get(name, value) for state in self.changes]


@dataclass(frozen=True)
class SpecAnswer:
    name: str
    """Empty if the spec has none, or the engine did not print it."""
    formula: str
    kind: str
    """CTL, LTL, PSL, invariant or COMPUTE."""
    holds: bool | None
    """None if the engine did not decide it."""
    counterexample: Counterexample | None = None


@dataclass(frozen=True)
class EngineInfo:
    name: str
    version: str


@dataclass(frozen=True)
class Answer:
    engine: EngineInfo
    specs: tuple[SpecAnswer, ...]
    reachable_states: int | None = None
    """Exact, if it was asked for and the engine can count that far."""
    warnings: tuple[str, ...] = ()
    variables: frozenset[str] = frozenset()
    """From an engine whose traces also hold DEFINEs that belong to no single state."""


@runtime_checkable
class Engine(Protocol):
    location: str
    """Where it is, for `smvgen engine status`."""

    def ask(self, question: Question) -> Answer:
        """Decide every spec, or raise an EngineError."""
        ...
