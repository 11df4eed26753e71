"""From an engine's name to an engine."""

import logging
import os
import shutil
from collections.abc import Callable
from functools import cache

from smvgen.engines.executable import Executable
from smvgen.engines.explicit import Explicit
from smvgen.engines.protocol import Engine
from smvgen.engines.pynusmv import PyNuSMV
from smvgen.errors import EngineUnavailableError, InputError

# In the order that "auto" prefers them.
ENGINES: dict[str, Callable[[], Engine]] = {
    "pynusmv": PyNuSMV,
    "nusmv": lambda: Executable("NuSMV", "nusmv"),
    "nuxmv": lambda: Executable("nuXmv", "nuxmv"),
    "explicit": Explicit,
}
EngineChoice = str | os.PathLike[str] | Engine


def choose_engine(choice: EngineChoice) -> Engine:
    """`choice` is "auto", an engine's name, the path of an executable, or an Engine."""
    if isinstance(choice, Engine):
        return choice
    name = str(choice)
    if name == "auto":
        return _first_available()
    if name.lower() in ENGINES:
        return ENGINES[name.lower()]()
    if shutil.which(name):
        return Executable(name)
    raise InputError(
        f"Unknown engine {name!r}: use auto, {', '.join(ENGINES)} or the path of an executable."
    )


@cache  # so that a machine with no network tries to download only once
def _first_available() -> Engine:
    reasons: list[str] = []
    for name, create in ENGINES.items():
        try:
            engine = create()
        except EngineUnavailableError as error:
            reasons.append(str(error))
            continue
        if reasons:
            logging.getLogger("smvgen").warning("%s Using the %s engine.", reasons[0], name)
        return engine
    raise EngineUnavailableError(" ".join(reasons))
