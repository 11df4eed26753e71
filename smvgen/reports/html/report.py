"""The page of one checked run."""

import hashlib

from markupsafe import Markup

from smvgen.indices import THRESHOLDS
from smvgen.reports.document import versions
from smvgen.reports.fuzzy import fuzzy_notes
from smvgen.reports.html.charts import chart
from smvgen.reports.html.page import render_page
from smvgen.reports.html.states import state_chain
from smvgen.reports.html.view import view_data
from smvgen.reports.result import Result
from smvgen.reports.scene import scene_of, violations_by_index

_MODEL_CHARACTERS = 120_000


def report_html(result: Result) -> str:
    scene, run, process = scene_of(result), result.model.runs[0], result.process
    dunn_falls, diam_rises = violations_by_index(result)
    return render_page(
        "report.html.j2",
        ("sort.js", "marks.js", "view.js", "explorer.js"),
        result=result,
        scene=scene,
        view=view_data(result, scene),
        dunn=chart(run.dunn, dunn_falls),
        diam=chart(run.diam, diam_rises),
        states=state_chain(result.model, process) if process and not process.reason else [],
        fuzzy=fuzzy_notes(result.trace),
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
