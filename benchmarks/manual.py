"""A plain `NuSMV model.smv` on an invalid run, which prints every DEFINE in every state."""

import subprocess
import tempfile
from collections.abc import Iterator
from functools import partial

import smvgen
from benchmarks.engines import long_run
from benchmarks.harness import Row, seconds
from smvgen.engines.choice import choose_engine


def measure() -> Iterator[Row]:
    for k, iterations in ((10, 100), (100, 300), (300, 1_000), (1_000, 3_000)):
        with tempfile.NamedTemporaryFile("w", suffix=".smv") as model:
            model.write(smvgen.to_smv(long_run(k, iterations), checks=["process"]))
            model.flush()
            command = [choose_engine("nusmv").location, model.name]
            taken = seconds(partial(subprocess.run, command, capture_output=True, check=True), 1)
        yield Row(f"NuSMV by hand, k = {k:,}, {iterations:,} iterations", f"{taken:.2g} s")
