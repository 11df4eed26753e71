"""The table readers, and a stored preparation, as targets for the fuzzer."""

import io
import json
from pathlib import Path

import numpy as np
import pandas as pd

import smvgen
from smvgen.tables import read_history, read_new_rows, read_periods

FRAME = pd.DataFrame(
    {
        "id": list("ABCDEF"),
        "year": [2020, 2021] * 3,
        "x": [1.5, None, 3.25, 4, 9, 1200.5],
        "c": ['a, "b"', "NA", "d\ne"] * 2,
    }
)
ARFF = b"""@relation r
@attribute year integer
@attribute 'x' real
@attribute c {'a, \\'b',NA}
@data
2020,1.5,'a, \\'b' % a note
2021 ? NA,{2}
2021,3,NA
"""


def written(write) -> bytes:
    file = io.BytesIO()
    write(file)
    return file.getvalue()


def table_targets(folder: Path, damaged):
    path, options = folder / "table", {"categorical": "all", "missing": "mean"}
    run = smvgen.read_table(FRAME, scale="log", **options)
    smvgen.Trace.from_labels([[0, 1] * 3], run).save(folder / "prepared.npz")
    arrays = dict(np.load(folder / "prepared.npz"))
    readers = [
        lambda: smvgen.read_table(path, **options),
        lambda: read_new_rows(path, run.source),
        lambda: read_periods(path, "year", **options),
        lambda: read_history(path, run),
    ]

    def reading(data):
        def read(rng):
            path.write_bytes(damaged(data, rng))
            return rng.choice(readers)()

        return read

    def prepare(rng):
        about = json.loads(arrays["about"].tobytes())
        intact = json.dumps(about["source"]["preparation"]).encode()
        text = arrays["about"].tobytes().replace(intact, damaged(intact, rng))
        np.savez(folder / "damaged.npz", **arrays | {"about": np.frombuffer(text, np.uint8)})
        trace = smvgen.Trace.load(folder / "damaged.npz")
        return trace.source.originals(trace.space.points), read_new_rows(FRAME, trace.source)

    return {
        "CSV": reading(FRAME.to_csv(index=False).encode()),
        "ARFF": reading(ARFF),
        "xlsx": reading(written(FRAME.to_excel)),
        "Parquet": reading(written(FRAME.astype({"c": "category"}).to_parquet)),
        "npy": reading(written(lambda file: np.save(file, np.eye(6, 3)))),
        "stored preparation": prepare,
    }
