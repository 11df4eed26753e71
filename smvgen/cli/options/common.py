"""Options that most commands take."""

from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable


def add(parser: ArgumentParser, *groups: Callable[[ArgumentParser], None]) -> None:
    for group in groups:
        group(parser)


def seed(parser: ArgumentParser) -> None:
    parser.add_argument("--seed", type=_seed, default=0, metavar="N", help="default: 0")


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
        choices=["structure", "stability", "process", "any", "never"],
        help="the verdict that must be valid for exit status 0 (default: structure)",
    )


def _seed(text: str) -> int:
    if not (text.isdecimal() and len(text) < 11 and int(text) < 2**32):
        raise ArgumentTypeError(f"{text!r} is not a whole number from 0 to {2**32 - 1}")
    return int(text)
