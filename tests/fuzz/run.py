"""python -m tests.fuzz.run SECONDS: feeds damaged input to the parsers. It is no part of CI.

Each parser must answer or raise a SmvgenError, within a second.
"""

import random
import subprocess
import sys
import tempfile
import time
import warnings
import zipfile
from pathlib import Path

import smvgen
from smvgen.engines.choice import choose_engine
from smvgen.model.own_specs import specs_in_file
from smvgen.model.parsing import parse
from tests.fuzz.tables import table_targets
from tests.samples import NAMES, case_trace

SPEC = b"AG (conv -> E [!rs[0] U (AX deal <-> done)]) xor EF DunnUp | A[TRUE U maxDunn] & EG conv"
SPEC_FILE = b"-- mine\nCTLSPEC NAME a := " + SPEC + b";\nLTLSPEC G (conv ->\n  F deal)\nEF done\n"


def damaged(data: bytes, rng: random.Random) -> bytes:
    for _ in range(rng.choice([1, 1, 2, 6])):
        at, elsewhere, size = (
            rng.randint(0, len(data)),
            rng.randint(0, len(data)),
            rng.choice([1, 4, 60]),
        )
        filler = rng.choice(
            [
                b"",
                data[elsewhere : elsewhere + size],
                rng.randbytes(1),
                b"9" * size,
                b"-",
                b"0",
                b"null",
            ]
        )
        data = data[:at] + filler + data[at + rng.choice([0, size, len(filler)]) :]
    return data


def targets(folder: Path):
    smvgen.check(case_trace("paper-figure-5"), specs=["AG !rs[1]"]).save(folder)
    (folder / "script").write_text("go\ncheck_ctlspec\nshow_traces -a -p 4\nquit\n")
    printed = [
        subprocess.check_output(
            [choose_engine("nusmv").location, *options, "model.smv"], cwd=folder
        )
        for options in ([], ["-source", "script"])
    ]
    (folder / "text").write_bytes(printed[0])
    model, trace = ((folder / name).read_bytes() for name in ("model.json", "trace.npz"))
    with zipfile.ZipFile(folder / "trace.npz") as archive:
        members = {name: archive.read(name) for name in archive.namelist()}

    def explain(output, stored_model=model):
        (folder / "output").write_bytes(output)
        (folder / "model.json").write_bytes(stored_model)
        found = smvgen.explain(folder, folder / "output")
        return str(found), found.to_dict()

    def load(rng):
        path = folder / "damaged.npz"
        path.write_bytes(damaged(trace, rng))
        if rng.random() < 0.8:  # with right checksums, so that the damage gets past zipfile
            victim = rng.choice(list(members))
            with zipfile.ZipFile(path, "w") as archive:
                for name, data in members.items():
                    archive.writestr(name, damaged(data, rng) if name == victim else data)
        return str(smvgen.check(smvgen.Trace.load(path), engine="explicit", checks=["process"]))

    return {
        "CTL": lambda rng: parse(str(parse(damaged(SPEC, rng).decode(errors="replace"), NAMES))),
        "spec file": lambda rng: specs_in_file(
            damaged(SPEC_FILE, rng).decode(errors="replace"), "f"
        ),
        "text output": lambda rng: explain(damaged(printed[0], rng)),
        "XML output": lambda rng: explain(damaged(printed[1], rng)),
        "stored model": lambda rng: explain(printed[0], damaged(model, rng)),
        "stored trace": load,
    }


def main(seconds: float) -> int:
    faults = set()
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        for name, target in (targets(Path(folder)) | table_targets(Path(folder), damaged)).items():
            seed, deadline = 0, time.monotonic() + seconds
            while (start := time.monotonic()) < deadline:
                seed += 1
                try:
                    target(random.Random(seed))
                    assert time.monotonic() < start + 1, "slow"
                except smvgen.SmvgenError:
                    pass
                except Exception as error:
                    if (name, repr(error)[:40]) not in faults:
                        print(f"{name}, seed {seed}: {error!r}"[:200])
                    faults.add((name, repr(error)[:40]))
            print(f"{name}: {seed:,} inputs")
    return len(faults)


if __name__ == "__main__":
    sys.exit(min(1, main(float(sys.argv[1]))))
