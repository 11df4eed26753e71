"""How a cluster looks in every picture. Shapes differ too, so colour is never needed."""

from typing import NamedTuple

from smvgen.arrays import NOISE

# Each stands out on white and on near-black. With seven shapes, 140 clusters differ.
COLOURS = (
    *("#2f7fd8", "#e07b1a", "#1fa37a", "#cf5597", "#8c6be0"),
    *("#a8921a", "#1ba3bd", "#d9453a", "#6f9a2e", "#a1745a"),
    *("#5561c9", "#c93fd1", "#2c7d4a", "#e8736f", "#3f7f8c"),
    *("#b5531c", "#9458a3", "#2fae36", "#c22f63", "#7c93d6"),
)
GREY = "#8a919c"
# SVG paths around the origin, each of about the area of a circle of radius 10.
SHAPES = (
    "M-10 0a10 10 0 1 0 20 0a10 10 0 1 0-20 0",
    "M-9-9H9V9H-9z",
    "M0-13L12 9H-12z",
    "M0-13L13 0 0 13-13 0z",
    "M0 13L12-9H-12z",
    "M-4-12h8v8h8v8H4v8h-8V4h-8v-8h8z",
    "M0-14l4 9 10 1-8 7 3 10-9-6-9 6 3-10-8-7 10-1z",
)
_CROSS = "M-7-10l7 7 7-7 3 3-7 7 7 7-3 3-7-7-7 7-3-3 7-7-7-7z"
_SPECK = "M-5 0a5 5 0 1 0 10 0a5 5 0 1 0-10 0"


class Look(NamedTuple):
    colour: str
    shape: str


def look_of(code: int) -> Look:
    if code < 0:
        return Look(GREY, _CROSS if code == NOISE else _SPECK)
    return Look(COLOURS[code % len(COLOURS)], SHAPES[code % len(SHAPES)])
