"""The page of a timeline."""

from smvgen.reports import timeline
from smvgen.reports.html.page import render_page
from smvgen.reports.html.ribbons import SIGNS, Flows
from smvgen.reports.moves import changes_in

# These bound the size of a page.
_PERIODS, _IDS, _IDS_IN_A_LIST = 1_000, 20_000, 1_000


def timeline_html(found: timeline.Tracked) -> str:
    periods = [period for period in found.periods[-_PERIODS:] if period.turnover]
    most = min(_IDS // max(3 * len(periods), 1), _IDS_IN_A_LIST)
    moves = {
        period: {kind: table["id"].to_pylist() for kind, table in changes_in(period, most).items()}
        for period in periods
    }
    return render_page(
        "timeline.html.j2",
        found=found,
        flows=Flows(found.lineage),
        moves=moves,
        signs=SIGNS,
        told=timeline,
    )
