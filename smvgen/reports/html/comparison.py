"""The page of a comparison."""

from smvgen.reports import ranking as sentences
from smvgen.reports.divisions import changes
from smvgen.reports.html.flows import flow_chart
from smvgen.reports.html.page import render_page
from smvgen.reports.ranking import Ranking


def comparison_html(ranking: Ranking, link: str = "") -> str:
    return render_page(
        "comparison.html.j2",
        ranking=ranking,
        sentences=sentences,
        link=link,
        chart=flow_chart(ranking.divisions),
        changes=changes,
    )
