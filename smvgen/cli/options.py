"""Groups of options that several commands share."""

import ast
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable
from pathlib import Path
from typing import Any

ALGORITHM_NAMES = "kmeans, minibatch, bisecting, dbscan, birch, agglomerative, gmm, som, fcm"


def add(parser: ArgumentParser, *groups: Callable[[ArgumentParser], None]) -> None:
    for group in groups:
        group(parser)


def table(parser: ArgumentParser) -> None:
    parser.add_argument("data", metavar="DATA", help="CSV, TSV, ARFF, xlsx, Parquet, .npy, or -")
    add = parser.add_argument_group("the table").add_argument
    add("--id", metavar="COL", help="the column that names the objects")
    add("--truth", metavar="COL", help="known classes, for Purity, Entropy, Rand and Jaccard")
    for name, meaning in {
        "--columns": "the features, exactly",
        "--exclude": "columns that are no features",
        "--categorical": "text columns to encode as features, or all",
    }.items():
        add(name, metavar="COL,...", nargs="+", action="extend", help=meaning)
    add("--scale", choices=["none", "standard", "minmax"], help="default: none")
    add(
        "--missing",
        choices=["error", "drop", "mean", "median"],
        default="error",
        help="what to do with a cell that holds no number (default: error)",
    )
    add("--header", action="store_true", default=None, help="the first row names the columns")
    add("--no-header", action="store_false", default=None, dest="header", help="it does not")
    add("--delimiter", metavar="CHAR", help="between cells, where the file does not show it")
    add("--decimal", metavar="CHAR", help="the decimal mark, where the file does not show it")
    add("--text-encoding", metavar="NAME", help="default: UTF-8")
    add("--sheet", metavar="NAME", help="of a workbook (default: the first)")


def run(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("the run").add_argument
    add("-a", "--algorithm", metavar="NAME", help=f"{ALGORITHM_NAMES} (default: kmeans)")
    add("-k", type=int, help="the number of clusters (default: estimated from the data)")
    add(
        "--set",
        type=_setting,
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="a parameter of the algorithm",
    )
    add("--restarts", type=int, default=1, metavar="N", help="check N seeds in one model")
    add(
        "--history",
        type=Path,
        metavar="FILE",
        help="a run made elsewhere: a row an object, a column an iteration",
    )
    add("--not-converged", action="store_true", help="that run stopped before it converged")
    add("--labels", metavar="COL", help="final labels made elsewhere")
    add("--metric", choices=["euclidean", "manhattan", "cosine", "precomputed"])
    seed(parser)


def sweep(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("the runs").add_argument
    add(
        "-a",
        "--algorithms",
        default="kmeans,dbscan,birch",
        metavar="NAME,...",
        help=f"of {ALGORITHM_NAMES} (default: kmeans,dbscan,birch)",
    )
    add("-k", type=_numbers, default="2..10", metavar="2..10", help="a range or a list")
    add("--seeds", type=_numbers, default="0", metavar="0..4", help="a range or a list")
    add("--jobs", type=int, metavar="N", help="how many runs at once (default: by their size)")
    add("--dask", metavar="ADDRESS", help="run on this Dask scheduler")
    add("--out", type=Path, metavar="DIR", help="store the comparison as JSON and HTML")


def seed(parser: ArgumentParser) -> None:
    parser.add_argument("--seed", type=_seed, default=0, metavar="N", help="default: 0")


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


def engine(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("the engine").add_argument
    add(
        "--engine",
        default="auto",
        metavar="NAME",
        help="auto, pynusmv, nusmv, nuxmv, explicit, or an executable's path",
    )
    add("--timeout", type=float, default=600, metavar="SECONDS", help="default: 600")


def json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def fail_on(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--fail-on",
        choices=["structure", "process", "any", "never"],
        help="the verdict that must be valid for exit status 0 (default: structure)",
    )


def _setting(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    if not equals:
        raise ArgumentTypeError(f"{text!r} is not NAME=VALUE")
    spelled = {"true": "True", "false": "False", "none": "None"}.get(value.lower(), value)
    try:
        return name.strip(), ast.literal_eval(spelled)
    except (ValueError, SyntaxError, TypeError, RecursionError):
        return name.strip(), value


def _seed(text: str) -> int:
    if not (text.isdecimal() and len(text) < 11 and int(text) < 2**32):
        raise ArgumentTypeError(f"{text!r} is not a whole number from 0 to {2**32 - 1}")
    return int(text)


def _numbers(text: str) -> list[int]:
    numbers: list[int] = []
    for part in text.split(","):
        low, _, high = part.strip().partition("..")
        if not (
            low.isdecimal()
            and (high or low).isdecimal()
            and 0 <= int(high or low) - int(low) < 10_000
        ):
            raise ArgumentTypeError(
                f"{text!r} is not a range such as 2..10 or a list such as 2,3,5"
            )
        numbers += range(int(low), int(high or low) + 1)
    return list(dict.fromkeys(numbers))
