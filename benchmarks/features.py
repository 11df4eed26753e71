"""Every command, algorithm, reader and engine, as a whole process. These have no peer."""

import subprocess
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import Row, seconds
from benchmarks.whole import SMVGEN, blobs
from smvgen.recorders import ALGORITHMS, takes_k

SIZES = (1_000, 100_000)
COMMANDS = [
    *(f"verify blobs.csv -a {name}" + " -k 10" * takes_k(name) for name in ALGORITHMS),
    *(f"verify {name} -k 10" for name in ("uniform.npy", "duplicates.npy", "skewed.npy")),
    *(f"verify blobs.{kind} -k 10" for kind in ("csv.gz", "parquet", "xlsx")),
    "verify embeddings.npy -k 10",
    *(
        f"verify blobs.csv -a dbscan --metric {metric}"
        for metric in ("manhattan", "cosine", "gower")
    ),
    *(f"verify blobs.csv -k 10 --engine {name}" for name in ("nusmv", "explicit")),
    "verify blobs.csv -k 10 --encoding paper",
    "verify blobs.csv -k 10 --restarts 10",
    "verify blobs.csv --history history.csv",
    "render blobs.csv -k 10",
    "verify blobs.csv -k 10 --out run",
    "check run/model.smv --run run",
    "recheck run",
    "precluster blobs.csv",
    "compare blobs.csv -a kmeans,birch -k 8..12",
]


def write_inputs(folder: Path, n: int) -> None:
    rng = np.random.default_rng(n)
    X = blobs(n, 8, 10)
    frame = pd.DataFrame(X, columns=list("abcdefgh"))
    for name in ("blobs.csv", "blobs.csv.gz"):
        frame.to_csv(folder / name, index=False)
    frame.to_parquet(folder / "blobs.parquet")
    frame.to_excel(folder / "blobs.xlsx", index=False)
    history = np.digitize(X[:, :1] + np.linspace(5, 0, 10), np.linspace(-40, 40, 9))
    np.savetxt(folder / "history.csv", history, fmt="%d", delimiter=",")
    groups = np.minimum(rng.geometric(0.6, n), 10)
    embeddings = rng.normal(size=(10, 384))[rng.integers(10, size=n)] + rng.normal(size=(n, 384))
    np.save(folder / "uniform.npy", rng.random((n, 8)))
    np.save(folder / "duplicates.npy", X[rng.integers(100, size=n)])
    np.save(folder / "skewed.npy", 10 * rng.normal(size=(11, 8))[groups] + rng.normal(size=(n, 8)))
    np.save(folder / "embeddings.npy", embeddings.astype(np.float32))


def _run(command: str, folder: Path) -> None:
    done = subprocess.run([SMVGEN, *command.split()], cwd=folder, capture_output=True, text=True)
    assert done.returncode in (0, 1) and "Traceback" not in done.stderr, done.stderr


def measure() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as scratch:
        folders = [Path(scratch, str(n)) for n in SIZES]
        for folder, n in zip(folders, SIZES, strict=True):
            folder.mkdir()
            write_inputs(folder, n)
        for command in COMMANDS:
            times = [seconds(partial(_run, command, folder), 1) for folder in folders]
            measured = [f"{time:.1f} s at n = {n:,}" for time, n in zip(times, SIZES, strict=True)]
            yield Row(f"`smvgen {command}`", ", ".join(measured))
