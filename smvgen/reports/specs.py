"""Sentences on the answers to specs, and on stability and on restarts."""

import math
import re
from collections.abc import Sequence

from smvgen.diagnosis.findings import Path, ResamplePath, SpecResult, Stability, Tally, Verdict
from smvgen.model.model import Model
from smvgen.model.resamples import mean_jaccard
from smvgen.reports.phrases import counted, listed
from smvgen.reports.terminal import marked, paragraphs
from smvgen.reports.wording import object_ids
from smvgen.stability import DISSOLVED, STABLE
from smvgen.traces import Trace


def spec_label(spec: SpecResult) -> str:
    """Its formula, after its name if the user gave it one."""
    numbered = re.fullmatch(r"(spec_\d+)?", spec.name)
    return spec.formula if numbered else f"{spec.name}: {spec.formula}"


def spec_lines(spec: SpecResult, traces: Sequence[Trace]) -> list[str]:
    notes = [path_note(spec.counterexample, traces, spec.formula)] if spec.counterexample else []
    return [*marked(spec.holds, spec_label(spec)), *paragraphs(notes, 3)]


def path_note(path: Path, traces: Sequence[Trace], formula: str = "") -> str:
    trace = traces[path.restart]
    run = f" of the restart with seed {path.seed}" if len(traces) > 1 else ""
    if isinstance(path, ResamplePath):
        return f"It fails in resample {path.resample}."
    if not path.iterations and (always := re.match(r"(A?)G ", formula)):
        return (
            "It fails in the initial state, which comes before iteration 1. "
            f"To start at iteration 1, begin with {always[1]}X {always[1]}G."
        )
    if not path.iterations:
        return "It fails from the start, and no single iteration shows why."
    is_last = path.iterations[-1] == len(trace)
    cut_off = " The run was cut off before it converged." * (is_last and not trace.converged)
    if path.reaches_end:
        return f"The counterexample is the whole run{run}, to its end.{cut_off}"
    moved = f" Moved then: {object_ids(trace, path.objects)}." if path.objects else ""
    return f"It fails in iteration {path.iterations[-1]}{run}.{moved}{cut_off}"


def stability_notes(stability: Stability, model: Model) -> list[str]:
    resampling = model.resampling
    if resampling is None or not resampling.clusters:
        return ["There are no clusters that could come back."]
    means = dict(zip(resampling.clusters, mean_jaccard(resampling).tolist(), strict=True))
    over = f"mean Jaccard index over {counted(len(resampling.jaccard), 'resample')}"
    if stability.verdict is Verdict.VALID:
        return [f"Every cluster comes back: the lowest {over} is {_index(min(means.values()))}."]
    if stability.verdict is Verdict.INCONCLUSIVE:
        unseen = [str(name) for name, mean in means.items() if math.isnan(mean)]
        missed = f"held any object of {_clusters(unseen)}" if unseen else "is reached in the model"
        return [f"No resample {missed}."]
    if stability.jaccard is None:
        return []
    unstable = [f"{name} ({_index(means[name])})" for name in stability.unstable]
    fate = "dissolved" if stability.jaccard <= DISSOLVED else "did not come back"
    return [
        f"The {over} is below {STABLE} for {_clusters(unstable)}.",
        f"In resample {stability.resample}, for one, cluster {stability.cluster} {fate}: "
        f"its best match has a Jaccard index of {_index(stability.jaccard)}.",
    ]


def _clusters(names: Sequence[str]) -> str:
    return f"cluster{'s' * (len(names) != 1)} {listed(names, 8)}"


def _index(value: float) -> str:
    """Rounded down, so that what is below the bar is never shown on it."""
    return f"{math.floor(value * 100 + 1e-9) / 100:.2f}"


def missing_note(missing: Sequence[str]) -> str:
    return (
        f"There is no answer to {listed(missing, 8)}, which the stored model has: "
        "edited, deleted or not checked."
    )


def restart_note(check: str, tally: Tally) -> str:
    if tally.every_valid:
        return f"The {check} of every restart is valid (witness: seed {tally.witness})."
    if not tally.some_valid:
        return f"The {check} of no restart is valid (offender: seed {tally.offender})."
    return (
        f"The {check} of some restart is valid (witness: seed {tally.witness}), "
        f"but not of every one (offender: seed {tally.offender})."
    )
