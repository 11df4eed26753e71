"""The page of one checked run."""

import hashlib

from markupsafe import Markup

from smvgen.indices import THRESHOLDS
from smvgen.reports import steps
from smvgen.reports.clusters import KINDS
from smvgen.reports.curves import curves_of
from smvgen.reports.document import versions
from smvgen.reports.fuzzy import fuzzy_dict
from smvgen.reports.html.charts import chart
from smvgen.reports.html.page import packed, render_page
from smvgen.reports.html.profiles import cluster_entries
from smvgen.reports.html.roster import Roster
from smvgen.reports.html.states import state_chain
from smvgen.reports.html.view import view_data
from smvgen.reports.result import Result
from smvgen.reports.routes import place_name, routes_of

_SCRIPTS = ("data.js", "view.js", "lists.js", "panel.js", "explorer.js", "run.js")
_MODEL_CHARACTERS = 120_000


def report_html(result: Result) -> str:
    process = result.process
    entries, roster = cluster_entries(result), Roster(result)
    first = 0 if result.steps else 1  # a repair starts from the run that it was given
    return render_page(
        "report.html.j2",
        _SCRIPTS,
        result=result,
        entries=entries,
        roster=roster,
        packed_view=lambda: packed(view_data(result, entries.values(), roster)),
        kinds=KINDS,
        steps=steps,
        charts={x.name: chart(x.values, x.violations, first) for x in curves_of(result)},
        routes_of=routes_of,
        place_name=place_name,
        states=state_chain(result.model, process) if process and not process.reason else [],
        fuzzy=fuzzy_dict(result.trace),
        thresholds=THRESHOLDS,
        smv=_excerpt(result.smv),
        smv_digest=hashlib.sha256(result.smv.encode()).hexdigest(),
        versions=versions(),
    )


def _excerpt(smv: str) -> list[Markup]:
    """All of it, or its start and its end, where the specs are."""
    half = _MODEL_CHARACTERS // 2
    if len(smv) <= _MODEL_CHARACTERS:
        return [Markup.escape(smv)]
    start, end = smv[:half].rsplit("\n", 1)[0], smv[-half:].split("\n", 1)[-1]
    return [Markup.escape(start), Markup.escape(end)]
