"""`engine status|install`."""

from argparse import Namespace

from smvgen.cli.outcome import Outcome
from smvgen.engines.choice import ENGINES
from smvgen.engines.pynusmv import PyNuSMV
from smvgen.errors import EngineUnavailableError
from smvgen.version import REPORT_FORMAT


def run(arguments: Namespace) -> Outcome:
    if arguments.action == "install":
        PyNuSMV()
    states = {name: _state(name) for name in ENGINES}
    lines = [
        f"{name:9} {'ready' if ready else 'missing':8} {detail}"
        for name, (ready, detail) in states.items()
    ]
    engines = [{"name": name, "ready": r, "detail": d} for name, (r, d) in states.items()]
    return Outcome(lambda: "\n".join(lines), lambda: {"format": REPORT_FORMAT, "engines": engines})


def _state(name: str) -> tuple[bool, str]:
    try:
        engine = PyNuSMV(may_install=False) if name == "pynusmv" else ENGINES[name]()
    except EngineUnavailableError as error:
        return False, str(error)
    return True, engine.location
