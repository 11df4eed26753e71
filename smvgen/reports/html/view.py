"""The data behind the page's picture of the objects, as view.js reads it."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np

from smvgen.arrays import PENDING
from smvgen.reports.html.charts import padded, ticks
from smvgen.reports.html.page import shown
from smvgen.reports.phrases import counted, figure
from smvgen.reports.result import Result
from smvgen.reports.scene import COLOURS, GREY, Scene

_LEGEND = 12
_NAME_BYTES = 500_000


def view_data(result: Result, scene: Scene) -> dict[str, Any]:
    """Objects are numbered by their place in `scene.rows`."""
    history, process = result.trace.history, result.process
    violations = set(process.violations if process else ())
    frames, before = [], np.full(len(scene.rows), PENDING)
    for iteration, codes in scene.frames.items():
        changed = np.flatnonzero(codes != before)
        frames.append([iteration, changed.tolist(), codes[changed].tolist()])
        before = codes
    sizes = np.bincount(history.final + 2, minlength=len(history.names) + 2)[2:]
    largest = np.sort(np.argsort(-sizes, kind="stable")[:_LEGEND])
    legend = [code for code in largest.tolist() if sizes[code]]
    seen = sorted({*legend, *np.unique(list(scene.frames.values())).tolist()})
    return {
        "axes": [_axis(scene, axis) for axis in (0, 1)],
        "toScale": scene.projection.to_scale,
        "ids": _fitted([result.trace.source.id_of(row) for row in scene.rows.tolist()]),
        "codes": seen,
        "names": _fitted([history.describe(code) for code in seen]),
        "legend": legend + [code for code in seen if code < 0],
        "unlisted": result.n_clusters - len(legend),
        "colours": COLOURS,
        "grey": GREY,
        "suspects": len(scene.suspects),
        "named": np.flatnonzero(np.isin(scene.rows, process.objects if process else [])).tolist(),
        "frames": frames,
        "iterations": len(history),
        "stops": [_stop(result, iteration, iteration in violations) for iteration in scene.stops],
    }


def _axis(scene: Scene, axis: int) -> dict[str, Any]:
    values, name = scene.projection.points[:, axis], scene.projection.axes[axis]
    low, high = padded(values, 0.04)
    return {
        "name": shown(name, 50),
        "span": high - low,
        "ticks": ticks(low, high, 6) if name else [],
        "places": (100 * (values - low) / (high - low)).round(2).tolist(),
    }


def _stop(result: Result, iteration: int, violation: bool) -> dict[str, Any]:
    run, now = result.model.runs[0], iteration - 1
    moved = f"{counted(run.moved[now], 'object')} {'moved' if now else 'placed'}"
    text = f"Dunn {figure(run.dunn[now])}, diam {figure(run.diam[now])}, {moved}"
    return {"iteration": iteration, "text": text, "violation": violation}


def _fitted(names: Sequence[str]) -> list[str]:
    """As long as the page can afford. JSON in a page spends six bytes on each of these marks."""
    for most in (60, 30, 14, 6):
        short = [shown(name, most) for name in names]
        text = json.dumps(short, ensure_ascii=False)
        if len(text.encode()) + 5 * sum(map(text.count, "<>&'")) <= _NAME_BYTES:
            break
    return short
