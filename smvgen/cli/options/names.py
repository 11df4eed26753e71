"""Names of the user's own for clusters."""

from argparse import ArgumentParser, ArgumentTypeError


def names(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--name",
        type=_pair,
        action="append",
        default=[],
        dest="names",
        metavar="CLUSTER=NAME",
        help="a name of your own for a cluster, as in 0=regulars",
    )


def _pair(text: str) -> tuple[str, str]:
    cluster, equals, name = text.partition("=")
    if not equals:
        raise ArgumentTypeError(f"{text!r} is not CLUSTER=NAME, as in 0=regulars")
    return cluster, name
