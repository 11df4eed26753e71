"""Self-contained pages. Their markup, style and scripts are in templates/html/."""

from smvgen.reports.html.page import framed
from smvgen.reports.html.report import report_html

__all__ = ["framed", "report_html"]
