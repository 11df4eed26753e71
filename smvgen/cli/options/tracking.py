"""Which periods to follow."""

from argparse import ArgumentParser
from pathlib import Path

from smvgen.cli.options.names import names
from smvgen.cli.options.run import run
from smvgen.cli.options.table import table

USAGE = "%(prog)s DIR DIR ... [options]\n       %(prog)s [DIR ...] DATA --time COL [options]"


def long_table(parser: ArgumentParser) -> None:
    run(parser)
    table(parser)


def periods(parser: ArgumentParser) -> None:
    parser.usage = USAGE
    long_table(parser)
    add = parser.add_argument
    add(
        "more",
        nargs="*",
        metavar="DIR",
        help="stored runs in the order of time; the first may be a stored timeline to carry on",
    )
    add("--time", metavar="COL", help="cluster one long table period by period")
    add("--out", type=Path, metavar="DIR", help="store the timeline, or bring it up to date")
    names(parser)
    add(
        "--fail-on",
        choices=["any", "never"],
        help="never: only specs of your own decide the exit status (default: any spec)",
    )
