"""Prints the speed table in Markdown. The usual topics take about five minutes on two cores."""

import importlib
from argparse import ArgumentParser

USUAL = ("overhead", "recording", "repair", "commands")
FURTHER = ("indices", "algorithms", "engines", "manual", "stability", "comparing", "using", "pages")

if __name__ == "__main__":
    parser = ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument(
        "topics",
        nargs="*",
        metavar="TOPIC",
        help=f"{', '.join(USUAL)} (the usual); or, with the bench group, {', '.join(FURTHER)}",
    )
    parser.add_argument("--embeddings", metavar="FILE.npz", help="real ones: `X` and `classes`")
    arguments = parser.parse_args()
    print("| work | measured |\n| --- | --- |", flush=True)
    for topic in arguments.topics or USUAL:
        measure = importlib.import_module(f"benchmarks.{topic}").measure
        for row in measure(arguments.embeddings) if topic == "overhead" else measure():
            print(row, flush=True)
