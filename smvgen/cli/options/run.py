"""Which run to make, or to import."""

import ast
from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path
from typing import Any

from smvgen.cli.options.common import seed

ALGORITHM_NAMES = (
    "kmeans, minibatch, bisecting, dbscan, hdbscan, louvain, birch, agglomerative, gmm, som, fcm"
)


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
    add(
        "--metric",
        metavar="NAME",
        help="the distance: any that scikit-learn or SciPy names, gower, precomputed, "
        "or with options as in 'minkowski(p=3)' (default: euclidean)",
    )
    seed(parser)


def _setting(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    if not equals:
        raise ArgumentTypeError(f"{text!r} is not NAME=VALUE")
    spelled = {"true": "True", "false": "False", "none": "None"}.get(value.lower(), value)
    try:
        return name.strip(), ast.literal_eval(spelled)
    except (ValueError, SyntaxError, TypeError, RecursionError):
        return name.strip(), value
