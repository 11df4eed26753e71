"""A template and its values -> one page that loads nothing and runs only its own script."""

import base64
import hashlib
import json
import re
import zlib
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from html import escape
from importlib import resources
from typing import Any

import jinja2
from markupsafe import Markup

from smvgen.quoting import printable
from smvgen.reports import specs, wording
from smvgen.reports.html import glossary
from smvgen.reports.palette import look_of
from smvgen.reports.phrases import counted, figure, score
from smvgen.reports.scene import clipped
from smvgen.structure import UNDERMINING
from smvgen.version import __version__

_LONGEST_TEXT = 1_200


def render_page(template: str, scripts: Sequence[str] = (), **context: Any) -> str:
    style = _asset("page.css")
    script = "\n".join(map(_asset, ("page.js", *scripts)))
    policy = (
        f"default-src 'none'; style-src {_allowed(style)}; script-src {_allowed(script)}; "
        "base-uri 'none'; form-action 'none'"
    )
    page = _environment().get_template(template)
    return page.render(context, policy=Markup(policy), style=Markup(style), script=Markup(script))


def render_part(template: str, **context: Any) -> str:
    return _environment().get_template(template).render(context)


def packed(data: Any) -> Markup:
    """For data.js. It is a third the size of the JSON, and no user's text can end its element."""
    text = json.dumps(data, separators=(",", ":"), ensure_ascii=False, allow_nan=False)
    return Markup(base64.b64encode(zlib.compress(text.encode())).decode())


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
    environment.globals |= {"wording": wording, "spec_wording": specs, "glossary": glossary}
    environment.globals |= {"look_of": look_of, "version": __version__}
    environment.globals |= {"undermining": UNDERMINING, "replace": replace}
    environment.filters |= {"shown": shown, "figure": figure, "counted": counted, "score": score}
    environment.filters |= {"grouped": "{:,}".format, "percent": _percent, "rule": _rule}
    return environment


def _rule(text: str) -> Markup:
    """Each name and value stands alone, or a right-to-left one would turn its comparison round."""
    pieces = re.split(r"( (?:<=|>|!=|=|and) )", shown(text, 300))
    return Markup().join(Markup("<bdi>{}</bdi>").format(piece) for piece in pieces)


def _percent(share: float) -> str:
    """Rounded down, so that only all is 100%."""
    return f"{float(score(share)):.0%}"


@cache
def _asset(name: str) -> str:
    return (resources.files("smvgen.templates") / "html" / name).read_text("utf-8")


def _allowed(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
