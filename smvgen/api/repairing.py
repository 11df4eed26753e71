"""`Report.repair` and `smvgen repair`: mend a run, and check what comes of it."""

from collections.abc import Callable
from dataclasses import replace
from numbers import Integral
from typing import TYPE_CHECKING, Any

from smvgen.errors import InputError, option
from smvgen.profiles.fitted import Fitted
from smvgen.repairing import Obstacle, mend
from smvgen.reports.steps import obstacle_text
from smvgen.tables import several
from smvgen.traces import Trace
from smvgen.traces.clusters import code_of

if TYPE_CHECKING:
    from smvgen.api.report import Report


def repaired(
    trace: Trace,
    fitted: Fitted,
    check: Callable[[Trace], "Report"],
    max_clusters: int | None,
    pin: Any,
) -> "Report":
    """The report that `check` gives on the repair, or on the run if nothing better is found."""
    require_cap(max_clusters)
    pinned = {code_of(trace.history.names, name) for name in several(pin)}
    mended = mend(trace, pinned, max_clusters)
    if isinstance(mended, Obstacle):
        return replace(check(trace), unrepaired=obstacle_text(mended, max_clusters))
    return replace(check(mended), fitted=fitted.for_other_labels())


def require_cap(max_clusters: Any) -> None:
    if max_clusters is not None and (
        not isinstance(max_clusters, Integral) or int(max_clusters) < 2
    ):
        name = option("max_clusters").rstrip("=")
        raise InputError(f"{name} must be a whole number from 2, not {max_clusters!r}.")
