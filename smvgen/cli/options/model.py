"""What goes into the model."""

from argparse import ArgumentParser
from pathlib import Path


def model(parser: ArgumentParser) -> None:
    specs(parser)
    add = parser.add_argument_group("the model").add_argument
    add(
        "--checks",
        default="process,structure,stability",
        metavar="LIST",
        help="the verdicts to decide (default: process,structure,stability)",
    )
    add("--jobs", type=int, metavar="N", help="how many resamples are refitted at once")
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


def specs(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("specs of your own").add_argument
    add(
        "--spec",
        action="append",
        default=[],
        metavar="FORMULA",
        help="CTL or LTL, such as 'AG size(0) >= 10'",
    )
    add(
        "--specs",
        action="append",
        default=[],
        type=Path,
        metavar="FILE",
        help="a file of them, each as `name: formula`",
    )


def templates(parser: ArgumentParser) -> None:
    parser.add_argument("--templates", type=Path, metavar="DIR", help="Jinja templates of your own")
