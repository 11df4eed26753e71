"""How to read a table."""

from argparse import ArgumentParser
from collections.abc import Callable


def table(parser: ArgumentParser) -> None:
    parser.add_argument("data", metavar="DATA", help="CSV, TSV, ARFF, xlsx, Parquet, .npy, or -")
    add = parser.add_argument_group("the table").add_argument
    add("--id", metavar="COL", help="the column that names the objects")
    add("--truth", metavar="COL", help="known classes, for Purity, Entropy, Rand and Jaccard")
    add(
        "--noise",
        metavar="LABEL",
        action="append",
        help="a cluster label that means noise, as -1 does",
    )
    for name, meaning in {
        "--columns": "the features, exactly",
        "--exclude": "columns that are no features",
        "--categorical": "text columns to encode as features, or all",
    }.items():
        add(name, metavar="COL,...", nargs="+", action="extend", help=meaning)
    add(
        "--scale",
        choices=["none", "standard", "minmax", "log"],
        help="log standardises log(1 + x), for spend and counts (default: none)",
    )
    add(
        "--missing",
        choices=["error", "drop", "mean", "median"],
        default="error",
        help="what to do with a cell that holds no number (default: error)",
    )
    dialect(add)


def dialect(add: Callable[..., object]) -> None:
    """How a file is written. `add` is a parser's or a group's `add_argument`."""
    add("--header", action="store_true", default=None, help="the first row names the columns")
    add("--no-header", action="store_false", default=None, dest="header", help="it does not")
    add("--delimiter", metavar="CHAR", help="between cells, where the file does not show it")
    add("--decimal", metavar="CHAR", help="the decimal mark, where the file does not show it")
    add("--text-encoding", metavar="NAME", help="default: UTF-8")
    add("--sheet", metavar="NAME", help="of a workbook (default: the first)")
