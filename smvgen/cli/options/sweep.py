"""Which runs to compare."""

from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path

from smvgen.cli.options.run import ALGORITHM_NAMES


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
