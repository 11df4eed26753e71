"""python -m benchmarks [TOPIC]...: the speed table, in Markdown."""

import importlib
import sys

TOPICS = (
    "indices",
    "recording",
    "algorithms",
    "structure",
    "engines",
    "manual",
    "whole",
    "overhead",
    "stability",
    "comparing",
    "features",
)

if __name__ == "__main__":
    print("| work | measured | target | met |\n| --- | --- | --- | --- |", flush=True)
    for topic in sys.argv[1:] or TOPICS:
        for row in importlib.import_module(f"benchmarks.{topic}").measure():
            print(row, flush=True)
