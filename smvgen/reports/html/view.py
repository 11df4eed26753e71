"""The data behind the page's pictures and its search, as data.js reads it."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from smvgen.arrays import PENDING
from smvgen.reports.axes import Axis
from smvgen.reports.html.charts import axis_ticks
from smvgen.reports.html.page import render_part, shown
from smvgen.reports.html.profiles import Entry
from smvgen.reports.html.roster import Roster
from smvgen.reports.palette import look_of
from smvgen.reports.phrases import counted, figure, score
from smvgen.reports.projection import Projection
from smvgen.reports.result import Result
from smvgen.reports.routes import place_name
from smvgen.reports.scene import Scene, scene_of

_PLACES = 1_000
_DIGITS = 5


def view_data(result: Result, entries: Iterable[Entry], roster: Roster) -> dict[str, Any]:
    """Call it last, when the roster has heard of every object that the page names."""
    rows = np.bincount(result.trace.history.final + 2)[2:].tolist()
    details = {entry.code: _details(entry, rows[entry.code], roster) for entry in entries}
    scene = scene_of(result, roster.named)
    objects, history = roster.directory(scene.rows), result.trace.history
    seen = {*objects["codes"], *details, *np.unique(list(scene.frames.values())).tolist()}
    clusters = {
        code: {
            "name": shown(history.describe(code), 16),
            "title": shown(place_name(history, code), 80),
            **look_of(code)._asdict(),
            **details.get(code, {}),
        }
        for code in sorted(seen)
    }
    return {
        "objects": objects,
        "lists": roster.lists,
        "clusters": clusters,
        "drawn": scene.rows.tolist(),
        **_planes(scene.projection),
        "run": _run(result, scene),
    }


def _details(entry: Entry, rows: int, roster: Roster) -> Mapping[str, Any]:
    return {
        "panel": render_part("report/panel.html.j2", entry=entry, roster=roster),
        "size": rows,
        "usual": [[shown(line.column, 80), shown(line.here, 80)] for line in entry.lines],
    }


def _planes(projection: Projection) -> dict[str, Any]:
    """The first axes are the user's columns."""
    used = [axis for plane in projection.planes for axis in (plane.across, plane.up)]
    axes = list(dict.fromkeys([*projection.columns, *used]))
    own = [
        _axis(axis) | _values(axis) | {"telling": round(share, 2)}
        for axis, share in zip(projection.columns, projection.telling, strict=True)
    ]
    planes = [
        {
            "name": plane.name,
            "note": plane.note,
            "across": axes.index(plane.across),
            "up": axes.index(plane.up),
            "toScale": plane.to_scale,
        }
        for plane in projection.planes
    ]
    return {
        "columns": own,
        "computed": list(map(_axis, axes[len(own) :])),
        "planes": planes,
        "best": projection.planes.index(projection.best),
    }


def _axis(axis: Axis) -> dict[str, Any]:
    low, high = axis.limits
    return {"span": high - low, "places": (_PLACES * axis.places).round().astype(int).tolist()}


def _values(axis: Axis) -> dict[str, Any]:
    known = abs(axis.values[np.isfinite(axis.values)])
    # Enough digits for the usual values, and for differences far from zero.
    usual = min(np.median(known) or math.inf, np.ptp(known) or 1) if len(known) else 1
    decimals = int(np.clip(_DIGITS - 1 - math.floor(math.log10(usual)), 0, 100))
    return {
        "name": shown(axis.name, 80),
        "remark": shown(axis.remark, 300),
        "ticks": [(at, shown(label, 16)) for at, label in axis_ticks(axis)],
        "categories": [shown(category, 80) for category in axis.categories],
        "values": [x if math.isfinite(x) else None for x in axis.values.round(decimals).tolist()],
    }


def _run(result: Result, scene: Scene) -> dict[str, Any]:
    """A frame holds the changes since the one before, by each object's place among those drawn."""
    violations = set(result.process.violations if result.process else ())
    frames, before = [], np.full(len(scene.rows), PENDING)
    for iteration, codes in scene.frames.items():
        changed = np.flatnonzero(codes != before)
        frames.append([iteration, changed.tolist(), codes[changed].tolist()])
        before = codes
    stops = [_stop(result, iteration, iteration in violations) for iteration in scene.stops]
    return {"iterations": len(result.trace), "frames": frames, "stops": stops}


def _stop(result: Result, iteration: int, violation: bool) -> dict[str, Any]:
    run, now = result.model.runs[0], iteration - 1
    moved = f"{counted(run.moved[now], 'object')} {'moved' if now else 'placed'}"
    if result.steps:
        title = f"After step {now:,} of {len(result.steps):,}" if now else "Before the repair"
        text = f"{moved}, " * bool(now) + f"trust {score(run.trust[now])}"
    else:
        title = f"Iteration {iteration:,} of {len(run):,}"
        text = f"{moved}, Dunn {figure(run.dunn[now])}, diam {figure(run.diam[now])}"
    return {"iteration": iteration, "title": title, "text": text, "violation": violation}
