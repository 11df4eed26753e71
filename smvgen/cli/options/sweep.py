"""Which runs to compare."""

from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path

from smvgen.cli.options.run import ALGORITHM_NAMES


def sweep(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("the runs").add_argument
    add(
        "-a",
        "--algorithms",
        metavar="NAME,...",
        help=f"of {ALGORITHM_NAMES} (default: kmeans,dbscan,birch; "
        "agglomerative,dbscan,louvain with another --metric; none with --labels)",
    )
    add("--labels", action="append", metavar="COL,...", help="partitions made elsewhere")
    add("--metric", metavar="NAME", help="any that verify takes (default: euclidean)")
    add("-k", type=_numbers, metavar="2..10", help="a range or a list (default: 2..10)")
    add("--seeds", type=_numbers, metavar="0..4", help="a range or a list (default: 0)")
    add("--jobs", type=int, metavar="N", help="how many runs at once (default: by their size)")
    add("--dask", metavar="ADDRESS", help="run on this Dask scheduler")
    add("--out", type=Path, metavar="DIR", help="store the comparison and the best run's report")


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
