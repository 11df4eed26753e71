"""A repair's steps, and advice, in words."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from smvgen.errors import option
from smvgen.repairing import Action, Advice, Change, Obstacle, Step
from smvgen.reports.phrases import counted, joined, score
from smvgen.traces.history import Name

if TYPE_CHECKING:
    from smvgen.reports.result import Result

_CHANGES_SHOWN = 4


def step_text(step: Step) -> str:
    changes = list(map(_change_text, step.changes[:_CHANGES_SHOWN]))
    if more := len(step.changes) - len(changes):
        changes.append(f"made {counted(more, 'more such change')}")
    text = "; ".join(changes)
    return f"{text[0].upper()}{text[1:]}. Trust: {score(step.trust)}."


def step_dict(step: Step) -> dict[str, Any]:
    changes = [
        {"action": c.action.value, "before": [*c.before], "after": [*c.after], "size": c.size}
        for c in step.changes
    ]
    objects = step.objects.tolist()
    return {"text": step_text(step), "trust": step.trust, "changes": changes, "objects": objects}


def repair_notes(result: "Result") -> list[str]:
    if not result.steps:
        return [result.unrepaired] if result.unrepaired else []
    parameters, before = result.trace.origin.parameters, result.labels_before
    changed = int((before != result.labels).sum())
    return [
        f"The repair raised the trust from {score(parameters['trust'][0])} to "
        f"{score(result.steps[-1].trust)} in {counted(len(result.steps), 'step')}, and gave "
        f"{changed:,} of the {len(before):,} objects another label."
    ]


def obstacle_text(obstacle: Obstacle, most_clusters: int | None) -> str:
    reasons = {
        Obstacle.ALL_KEPT: "every cluster is trusted or pinned, and those keep their members",
        Obstacle.CAP: f"{option('max_clusters', most_clusters)} cannot be met without lowering the "
        "trust, or changing a trusted or pinned cluster",
        Obstacle.ONE_CLOUD: "the data shows no gaps that other borders could follow",
        Obstacle.NOTHING_BETTER: "no split, merge or move that was tried gains enough trust",
    }
    return f"The run is unchanged: {reasons[obstacle]}."


def advice_notes(advice: Advice, n_objects: int) -> list[str]:
    if advice.repaired is None:
        return ["Splits, merges and moves were tried, and none gave a clearly better partition."]
    notes = []
    if trial := advice.trial:
        where = f" on {trial.objects:,} of the objects" * (trial.objects < n_objects)
        notes.append(
            f"Try {trial.parameter} = {trial.value:g}: that run was made{where}, and is valid "
            f"with a trust of {score(trial.trust)}."
        )
    clusters = counted(len(advice.repaired.sizes), "cluster")
    found = f"{clusters} with a trust of about {score(advice.repaired.trust)}"
    return [*notes, f"A repair finds {found}: use `smvgen repair`, or `report.repair()`."]


def _change_text(change: Change) -> str:
    before, after = _clusters(change.before), _clusters(change.after)
    objects = counted(change.size, "object")
    match change.action:
        case Action.MERGE:
            return f"merged {before} into {after}"
        case Action.SPLIT:
            return f"split {before} into {joined(change.after)}"
        case Action.REDRAW:
            return f"redrew {before} as {joined(change.after)}"
        case Action.SETTLE:
            return f"placed {objects} that had been noise in {after}"
    return f"moved {objects} from {before} to {after}"


def _clusters(names: Sequence[Name]) -> str:
    return f"cluster{'s' * (len(names) > 1)} {joined(names)}" if names else "noise"
