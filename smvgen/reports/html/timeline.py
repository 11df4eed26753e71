"""The page of a timeline."""

from smvgen.reports import timeline
from smvgen.reports.html.page import render_page
from smvgen.reports.html.ribbons import SIGNS, Flows


def timeline_html(found: timeline.Tracked) -> str:
    return render_page(
        "timeline.html.j2",
        ("sort.js",),
        found=found,
        flows=Flows(found.lineage),
        signs=SIGNS,
        told=timeline,
    )
