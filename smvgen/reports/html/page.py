"""A template and its values -> one page that loads nothing and runs only its own script."""

import base64
import hashlib
from collections.abc import Sequence
from functools import cache
from html import escape
from importlib import resources
from typing import Any

import jinja2
from markupsafe import Markup

from smvgen.reports import specs, wording
from smvgen.reports.phrases import counted, figure
from smvgen.reports.scene import clipped
from smvgen.reports.terminal import printable
from smvgen.version import __version__

_LONGEST_TEXT = 1_200


def render_page(template: str, scripts: Sequence[str], **context: Any) -> str:
    style = _asset("page.css")
    script = "\n".join(map(_asset, scripts))
    policy = (
        f"default-src 'none'; style-src {_allowed(style)}; script-src {_allowed(script)}; "
        "base-uri 'none'; form-action 'none'"
    )
    page = _environment().get_template(template)
    return page.render(context, policy=Markup(policy), style=Markup(style), script=Markup(script))


def framed(page: str) -> str:
    """For a notebook, whose own styles and scripts the page must not meet."""
    return (
        f'<iframe title="smvgen report" sandbox="allow-scripts" srcdoc="{escape(page)}" '
        'style="width:100%;height:52rem;border:1px solid #8884;border-radius:8px"></iframe>'
    )


def shown(text: str, most: int) -> str:
    """Users' text at a length that fits, with invisible and direction-changing marks spelled."""
    return clipped(printable(clipped(text, most)), most)


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("smvgen.templates", "html"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: shown(value, _LONGEST_TEXT) if type(value) is str else value,
    )
    environment.globals |= {"wording": wording, "spec_wording": specs, "version": __version__}
    environment.filters |= {"shown": shown, "figure": figure, "counted": counted}
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    return environment


@cache
def _asset(name: str) -> str:
    return (resources.files("smvgen.templates") / "html" / name).read_text("utf-8")


def _allowed(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
