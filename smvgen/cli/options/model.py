"""What goes into the model."""

from argparse import ArgumentParser
from pathlib import Path


def model(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("the model").add_argument
    add("--spec", action="append", default=[], metavar="CTL", help="a spec of your own")
    add(
        "--checks",
        default="process,structure",
        metavar="process,structure",
        help="the verdicts to decide (default: both)",
    )
    add(
        "--tolerance",
        type=float,
        default=1e-9,
        metavar="X",
        help="relative changes of an index that count as none (default: 1e-9)",
    )
    add(
        "--encoding",
        choices=["compact", "paper"],
        default="compact",
        help="paper is Definition 2 literally, and slower",
    )
    templates(parser)


def templates(parser: ArgumentParser) -> None:
    parser.add_argument("--templates", type=Path, metavar="DIR", help="Jinja templates of your own")
