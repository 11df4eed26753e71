"""Self-contained pages. Their markup, style and scripts are in templates/html/."""

from smvgen.reports.html.comparison import comparison_html
from smvgen.reports.html.page import framed
from smvgen.reports.html.report import report_html

__all__ = ["comparison_html", "framed", "report_html"]
