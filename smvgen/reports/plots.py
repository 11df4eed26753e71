"""The Matplotlib figure of a report."""

from typing import TYPE_CHECKING

import numpy as np

from smvgen.errors import SmvgenError
from smvgen.reports import wording
from smvgen.reports.axes import Axis
from smvgen.reports.curves import Curve, curves_of
from smvgen.reports.palette import COLOURS, GREY
from smvgen.reports.phrases import counted
from smvgen.reports.result import Result
from smvgen.reports.routes import place_name
from smvgen.reports.scene import clipped, scene_of
from smvgen.reports.terminal import printable

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_SHAPES = "os^DvP*"
_CLUSTERS_NAMED = 12
_SUSPECTS_RINGED = 10
_FAULT = "#c2281d"


def plot_report(result: Result) -> "Figure":
    """The run's curves with the violations marked, beside the final clusters."""
    try:
        from matplotlib import pyplot
    except ImportError as error:
        raise SmvgenError("Plots need Matplotlib: run `pip install matplotlib`.") from error

    figure = pyplot.figure(figsize=(11, 5), layout="constrained")
    curves = curves_of(result)
    grid = figure.add_gridspec(len(curves), 2, width_ratios=(4, 5))
    for place, curve in enumerate(curves):
        _curve(figure.add_subplot(grid[place, 0]), curve)
    figure.axes[-1].set_xlabel("iteration")
    _objects(figure.add_subplot(grid[:, 1]), result)
    checks = {"Structure": result.structure, "Process": result.process}
    verdicts = "    ".join(f"{name}: {check.verdict}" for name, check in checks.items() if check)
    figure.suptitle(f"{verdicts}\n{_plain(wording.headline(result), 110)}")
    return figure


def _curve(axes: "Axes", curve: Curve) -> None:
    name = f"{curve.name} ({'higher' if curve.rises else 'lower'} is better)"
    values, violations = np.array(curve.values), curve.violations
    iterations, faults = np.arange(1, len(values) + 1), np.array(violations, int)
    finite = np.where(np.isfinite(values), values, np.nan)
    axes.plot(iterations, finite, color=COLOURS[0], marker="." if len(values) <= 100 else "")
    axes.plot(faults, finite[faults - 1], "X", color=_FAULT, markersize=8, label="violation")
    if violations:
        axes.legend(loc="lower right", bbox_to_anchor=(1, 1), frameon=False, borderaxespad=0)
    gaps = {"infinite": np.isinf(values), "undefined": np.isnan(values)}
    notes = [
        f"{kind} in {counted(int(where.sum()), 'iteration')}"
        for kind, where in gaps.items()
        if where.any()
    ]
    axes.set_title("\n".join([name, *notes]), loc="left", fontsize="medium")
    axes.set_xlim(0.5, len(values) + 0.5)
    axes.locator_params(axis="x", integer=True, min_n_ticks=1)
    axes.spines[["top", "right"]].set_visible(False)


def _objects(axes: "Axes", result: Result) -> None:
    suspects = [suspect.object for suspect in result.suspects(_SUSPECTS_RINGED)]
    scene, history = scene_of(result, suspects, most_stops=1), result.trace.history
    plane, codes = scene.projection.best, history.final[scene.rows]
    x, y = plane.across.drawn, plane.up.drawn
    size = float(np.clip(12_000 / len(codes), 10, 28))
    # Clusters that look the same are drawn together, or thousands of them would take minutes.
    looks = np.where(codes < 0, codes, codes % (len(COLOURS) * len(_SHAPES)))
    few = result.n_clusters <= _CLUSTERS_NAMED
    for look in np.unique(looks).tolist():
        members = looks == look
        name = place_name(history, codes[members][0])
        axes.scatter(
            x[members],
            y[members],
            s=size,
            color=GREY if look < 0 else COLOURS[look % len(COLOURS)],
            marker="x" if look < 0 else _SHAPES[look % len(_SHAPES)],
            linewidths=0.8 if look < 0 else 0.2,
            label=_plain(name, 30) if few or look < 0 else None,
        )
    if suspects:
        ringed, ink = np.isin(scene.rows, suspects), axes.title.get_color()
        axes.scatter(
            x[ringed], y[ringed], s=110, facecolors="none", edgecolors=ink, label="suspect"
        )
    axes.set(**_settings("x", plane.across), **_settings("y", plane.up))
    if plane.to_scale:
        axes.set_aspect("equal", adjustable="datalim")
    sample = f", a sample of {len(codes):,} objects" if len(codes) < history.n_objects else ""
    axes.set_title(f"Final clusters ({plane.name.lower()}){sample}", loc="left", fontsize="medium")
    if axes.get_legend_handles_labels()[0]:
        legend = axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
        for key in filter(None, legend.legend_handles):
            key.update({"sizes": [40]})


def _settings(side: str, axis: Axis) -> dict[str, object]:
    settings: dict[str, object] = {"label": _plain(axis.name, 50)}
    if axis.logarithmic:
        settings["scale"] = "symlog"
    if axis.categories:
        settings["ticks"] = range(len(axis.categories))
        settings["ticklabels"] = [_plain(category, 16) for category in axis.categories]
    return {side + name: value for name, value in settings.items()}


def _plain(text: str, most: int) -> str:
    """Matplotlib reads what lies between dollar signs as a formula."""
    return printable(clipped(text, most)).replace("$", r"\$")
