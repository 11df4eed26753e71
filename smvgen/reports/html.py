from html import escape

from smvgen.reports.result import Result
from smvgen.reports.text import report_text


def report_html(result: Result) -> str:
    return f"<!doctype html><meta charset=utf-8><pre>{escape(report_text(result))}</pre>"


def framed(page: str) -> str:
    return f'<iframe srcdoc="{escape(page)}" style="width:100%;height:40em"></iframe>'
