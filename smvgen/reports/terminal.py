"""Lines for a terminal. Users' text cannot move the cursor or forge a line."""

import textwrap
from collections.abc import Iterable

from smvgen.quoting import printable as printable

WIDTH = 100
MARKS = {True: "holds", False: "FAILS", None: "NOT CHECKED"}


def paragraphs(texts: Iterable[str], depth: int = 1, bullet: str = "") -> list[str]:
    indent = "  " * depth
    wrapper = textwrap.TextWrapper(
        WIDTH,
        initial_indent=indent + bullet,
        subsequent_indent=indent + " " * len(bullet),
        break_long_words=False,
        break_on_hyphens=False,
    )
    return [line for text in texts for line in wrapper.wrap(printable(text))]


def marked(holds: bool | None, text: str) -> list[str]:
    return paragraphs([text], bullet=f"{MARKS[holds]}  ")


def section(title: str, lines: list[str]) -> list[str]:
    return ["", printable(title), *lines] if lines else []
