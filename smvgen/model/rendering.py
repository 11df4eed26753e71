"""Models and program graphs -> SMV text, through the Jinja templates."""

import hashlib
import math
import os
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

import jinja2

from smvgen import limits
from smvgen.errors import InputError
from smvgen.model.model import Model, Ranges
from smvgen.model.rewriting import ALLOCATING

Folder = str | os.PathLike[str]
_TERMS_IN_A_GROUP = 4


def render_model(model: Model, templates: Folder | None = None) -> str:
    name = "product.smv.j2" if model.encoding == "paper" else f"{model.kind}.smv.j2"
    rs = [name for name in model.propositions if name.startswith("rs[")]
    allocating = any(ALLOCATING in model.encoded(spec.formula).leaves() for spec in model.specs)
    context = {"model": model, "rs": rs, "growing": model.growing, "needs_allocating": allocating}
    return _signed(_render(name, templates, **context))


def render_graph(k: int, growing: bool = False, templates: Folder | None = None) -> str:
    if k < 1:
        raise InputError(f"A program graph needs at least one cluster, not {k}.")
    limits.require_within(k, limits.GRAPH_CLUSTERS, "clusters in a program graph")
    rs = [f"rs[{i}]" for i in range(k)]
    return _signed(_render("graph.smv.j2", templates, rs=rs, growing=growing))


def is_unedited(smv: str) -> bool:
    """Whether smvgen wrote this very text, so that overwriting it loses nobody's work."""
    return smv == _signed(smv[: -len(_signed(""))])


def _signed(smv: str) -> str:
    checksum = hashlib.sha256(smv.encode()).hexdigest()[:16]
    return smv + _own_environment().get_template("signature.smv.j2").render(checksum=checksum)


def _render(name: str, templates: Folder | None, **context: Any) -> str:
    if templates is None:
        return _own_environment().get_template(name).render(context)
    own = _own_environment().loader
    assert own is not None
    theirs = jinja2.FileSystemLoader(templates, encoding="utf-8-sig")
    if not Path(templates).is_dir() or not set(theirs.list_templates()) & {*own.list_templates()}:
        raise InputError(f"{templates} is not a folder with a template such as {name} in it.")
    # The prefix lets a user's template extend the one that it replaces.
    loader = jinja2.ChoiceLoader([theirs, own, jinja2.PrefixLoader({"smvgen": own})])
    try:
        return _environment(loader).get_template(name).render(context)
    except jinja2.TemplateSyntaxError as error:
        raise InputError(f"Template {error.name}, line {error.lineno}: {error.message}") from error
    except Exception as error:  # a template is a program, and may fail in any way
        raise InputError(f"The templates in {templates} failed: {error!r}") from error


@cache
def _own_environment() -> jinja2.Environment:
    return _environment(jinja2.PackageLoader("smvgen.templates", "."))


def _environment(loader: jinja2.BaseLoader) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=loader,
        undefined=jinja2.StrictUndefined,
        extensions=["jinja2.ext.do"],
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {
        "balanced": _balanced,
        "comment": _comment,
        "figure": _figure,
        "in_blocks": _in_blocks,
    }
    return environment


def _balanced(items: Iterable[str], operator: str, empty: str) -> str:
    """Join in nested groups, because a flat chain of thousands overflows NuSMV's stack."""
    terms, separator = list(items), f" {operator} "
    while len(terms) > _TERMS_IN_A_GROUP:
        starts = range(0, len(terms), _TERMS_IN_A_GROUP)
        terms = [f"({separator.join(terms[i : i + _TERMS_IN_A_GROUP])})" for i in starts]
        separator = f"\n      {operator} "
    return separator.join(terms) or empty


def _in_blocks(ranges: Ranges, size: int) -> tuple[dict[int, list[tuple[int, int]]], Ranges]:
    """The ranges within each block of states, counted from its start; and those that cross one."""
    blocks: dict[int, list[tuple[int, int]]] = {}
    crossing = []
    for low, high in ranges:
        if low // size == high // size:
            blocks.setdefault(low // size, []).append((low % size, high % size))
        else:
            crossing.append((low, high))
    return blocks, tuple(crossing)


def _comment(text: object) -> str:
    """Users' text as one line of ASCII, which cannot leave its comment."""
    return str(text)[:200].encode("unicode_escape").decode()


def _figure(value: float) -> str:
    return "undefined" if math.isnan(value) else f"{value:.6g}"
