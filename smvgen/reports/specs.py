"""Sentences on the answers to specs, and on restarts."""

from collections.abc import Sequence

from smvgen.diagnosis.findings import Path, Tally
from smvgen.reports.wording import object_ids
from smvgen.traces import Trace


def path_note(path: Path, traces: Sequence[Trace]) -> str:
    run = f" of the restart with seed {path.seed}" if len(traces) > 1 else ""
    if not path.iterations:
        return "It fails from the start, and no single iteration shows why."
    if path.reaches_end:
        return f"The counterexample is the whole run{run}, to its end."
    moved = (
        f" Moved then: {object_ids(traces[path.restart], path.objects)}." if path.objects else ""
    )
    return f"It fails in iteration {path.iterations[-1]}{run}.{moved}"


def restart_note(check: str, tally: Tally) -> str:
    if tally.every_valid:
        return f"The {check} of every restart is valid (witness: seed {tally.witness})."
    if not tally.some_valid:
        return f"The {check} of no restart is valid (offender: seed {tally.offender})."
    return (
        f"The {check} of some restart is valid (witness: seed {tally.witness}), "
        f"but not of every one (offender: seed {tally.offender})."
    )
