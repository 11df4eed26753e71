"""Who is in which cluster in one period, and who moved. Packed, since a year holds millions."""

import hashlib
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from smvgen.arrays import NOISE, Codes, Flags, Rows
from smvgen.tables import Source

CHANGES = ("moved", "joined", "left")
ABSENT = -3
"""In place of a cluster, for an object that is not in the period."""


@dataclass(frozen=True)
class Packed:
    """Columns, as a compressed Arrow stream."""

    content: bytes

    @classmethod
    def of(cls, **columns: Any) -> "Packed":
        table, sink = pa.table(columns), pa.BufferOutputStream()
        options = pa.ipc.IpcWriteOptions(compression="zstd", use_threads=False)
        with pa.ipc.new_stream(sink, table.schema, options=options) as writer:
            writer.write_table(table)
        return cls(sink.getvalue().to_pybytes())

    def unpacked(self) -> Any:
        return pa.ipc.open_stream(self.content).read_all()


def real_ids(source: Source) -> Any:
    """The ids as Arrow text, with null for an object that has none of its own. None if none has."""
    if source.ids is None:
        return None
    cells = getattr(source.ids, "cells", source.ids)
    ids = pa.table({"id": cells})["id"].cast(pa.large_string()).combine_chunks()
    # pandas and R number the rows of every table, and the numbers survive filtering and sorting.
    kind = dict(source.left_out).get(source.id_column)
    unnamed = source.id_column in ("", "index", "column 1", "Unnamed: 0", "__index_level_0__")
    if kind == "row numbers" or (unnamed and pc.all(pc.utf8_is_decimal(ids)).as_py()):
        return None
    places = pc.dictionary_encode(ids).indices.to_numpy()
    repeated = np.bincount(places)[places] > 1
    # Reading gives the row's number to an object whose id is blank.
    blank = np.asarray(pc.match_substring_regex(ids, r"^row \d+$"), bool)
    unusable = repeated | blank
    return None if unusable.all() else pc.if_else(unusable, None, ids)


def places_among(ids: Any, earlier: Any) -> Rows:
    """For each id, its place among the earlier ones, or -1."""
    if not ids.null_count and ids.equals(earlier):
        return np.arange(len(ids))
    return np.asarray(pc.index_in(ids, earlier, skip_nulls=True).fill_null(-1), np.intp)


def valid(ids: Any) -> Flags:
    return np.array(ids.is_valid(), bool)


def concatenated(ids: Any, column: Any) -> Any:
    return pa.chunked_array([ids, *column.chunks])


def codes_in(members: Any) -> Codes:
    return np.asarray(members["cluster"].to_numpy(), np.int32)


def by_change(moves: Any) -> dict[str, Any]:
    """A period's moves, parted into CHANGES."""
    joined, left = (moves[side].to_numpy() == ABSENT for side in ("before", "after"))
    return dict(zip(CHANGES, map(moves.filter, (~joined & ~left, joined, left)), strict=True))


def rows_with(members: Any, ids: Any) -> Rows:
    wanted = pa.table({"id": ids})["id"].cast(pa.large_string())
    return np.flatnonzero(pc.is_in(members["id"], wanted).to_numpy())


def cluster_of(members: Any, id: str) -> int:
    return int(next(iter(codes_in(members)[rows_with(members, [id])]), ABSENT))


def partition_digest(members: Any) -> bytes:
    """The same for the same objects in the same groups, whatever their order and their names."""
    ordered = members.sort_by("id")
    codes = codes_in(ordered)
    renamed = pc.dictionary_encode(pa.array(codes)).indices.to_numpy()
    digest = hashlib.sha256(np.where(codes < 0, NOISE, renamed).tobytes())
    digest.update(repr(ordered["id"].to_pylist()).encode())
    return digest.digest()
