"""The page of a comparison."""

from smvgen.reports.html.page import render_page
from smvgen.reports.ranking import Ranking, headline, repeating, twins


def comparison_html(ranking: Ranking) -> str:
    return render_page(
        "comparison.html.j2",
        ("sort.js",),
        ranking=ranking,
        headline=headline(ranking),
        repeating=repeating(ranking),
        twins=twins(ranking),
    )
