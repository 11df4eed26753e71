"""The command line, as whole processes: start-up, and each command on a small and a large table."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import smvgen
from benchmarks.harness import Row, cost, first_call, seconds

SMVGEN = str(Path(sys.executable).with_name("smvgen"))
SHOPS = str(Path(__file__).parents[1] / "examples/shops.csv")
SIZES = (1_000, 100_000)
COMMANDS = [
    "verify table.csv -k 10",
    "verify table.csv -k 10 --out run",
    "verify labelled.csv --labels group --metric gower",
    "verify table.csv -a louvain",
    "repair table.csv -k 14",
    "compare table.csv -a kmeans,birch -k 8..12",
    "assign run table.csv",
    "track months.csv --time month --labels group",
    "recheck run",
    "precluster table.csv",
    "verify noise384.npy -k 10",
]


def write_inputs(folder: Path, n: int) -> None:
    """Ten groups in 8 features; and in 384 of equal variance, where no pair can be ruled out."""
    random = np.random.default_rng(n)
    groups = random.integers(10, size=n)

    def points(features: int, spread: float) -> np.ndarray:
        return random.normal(0, spread, (10, features))[groups] + random.normal(size=(n, features))

    table = pd.DataFrame(points(8, 5), columns=list("abcdefgh"))
    labelled = table.assign(group=groups)
    months = labelled.assign(month=np.arange(n) % 4)
    for name, frame in {"table": table, "labelled": labelled, "months": months}.items():
        frame.to_csv(folder / f"{name}.csv", index=False)
    np.save(folder / "noise384.npy", points(384, 1).astype(np.float32))


def _run(*command: str, folder: Path | None = None) -> None:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode in (0, 1) and "Traceback" not in done.stderr, done.stderr


def _start_up() -> Iterator[Row]:
    baseline = "`import sklearn.cluster`"
    base = seconds(partial(_run, sys.executable, "-c", "import sklearn.cluster"), 4)
    whole = seconds(partial(_run, SMVGEN, "verify", SHOPS, "-k", "4"), 4)
    yield cost("`smvgen verify examples/shops.csv -k 4`", whole, base, baseline, 1.5)
    yield cost("`smvgen --help`", seconds(partial(_run, SMVGEN, "--help"), 4), base, baseline, 0.3)


def _commands(scratch: Path) -> Iterator[Row]:
    for n in SIZES:
        (scratch / str(n)).mkdir()
        write_inputs(scratch / str(n), n)
    for command in COMMANDS:
        run = partial(_run, SMVGEN, *command.split())
        times = {n: seconds(partial(run, folder=scratch / str(n)), 1) for n in SIZES}
        measured = ", ".join(f"{time:.1f} s for {n:,} rows" for n, time in times.items())
        yield Row(f"`smvgen {command}`", measured)


def _precluster(path: Path) -> None:
    smvgen.PreClustering().fit(smvgen.read_table(path).features)


def _wide(path: Path) -> Row:
    np.save(path, np.random.default_rng(0).standard_normal((2_000, 20_000), np.float32))
    taken, gigabytes = first_call(partial(_precluster, path))
    return Row("pre-clustering a file of 2,000 x 20,000", f"{taken:.1f} s, {gigabytes:.1f} GB")


def measure() -> Iterator[Row]:
    # Without bytecode the baseline is far slower, which would flatter the ratios.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    yield from _start_up()
    with tempfile.TemporaryDirectory() as scratch:
        yield from _commands(Path(scratch))
        yield _wide(Path(scratch, "wide.npy"))
