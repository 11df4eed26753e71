"""What Python callers pass that needs no reader."""

from collections.abc import Iterable, Iterator, Sized
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np

from smvgen.errors import InputError
from smvgen.quoting import shown
from smvgen.tables.preparation import Preparation
from smvgen.tables.table import Source, Table


def several(given: Any) -> tuple[Any, ...]:
    """An option that takes none, one or several values."""
    if given is None:
        return ()
    return tuple(given) if isinstance(given, Iterable) and not isinstance(given, str) else (given,)


def refuse_anndata(data: Any) -> None:
    """Only its owner knows which of an AnnData's matrices was clustered."""
    if hasattr(data, "obsm") and hasattr(data, "obs"):
        keys = list(data.obsm.keys())
        matrix = f"obsm[{'X_pca' if 'X_pca' in keys else keys[0]!r}]" if keys else "X"
        raise InputError(
            "An AnnData holds several matrices. Pass the one that was clustered, as in "
            f"smvgen.verify(adata.obs['leiden'], adata.{matrix})."
        )


@contextmanager
def given_directly() -> Iterator[None]:
    """The reader's remedies are keywords that a function which was handed a frame does not take."""
    try:
        yield
    except InputError as error:
        if "=" in str(error):
            error.args = (f"{error} Give those to smvgen.read_table, and pass on its result.",)
        raise


def index_of(data: Any) -> Any:
    """The keys that a pandas Series would be matched to, or None."""
    return data.index if isinstance(data, Table) or hasattr(data, "iloc") else None


def in_order_of(data: Any, values: Any, what: str) -> Any:
    """A value for each object of `data`: a pandas Series by its index, and anything else as it is.

    A Series that only counts its rows, and so does not fit the index, is taken in its order. A
    table of one column stands for that column. Values for rows that were dropped are dropped too.
    """
    if getattr(values, "shape", ())[1:] == (1,):
        values = values.iloc[:, 0] if hasattr(values, "iloc") else np.asarray(values)[:, 0]
    if hasattr(values, "iloc") and (isinstance(data, Table) or hasattr(data, "iloc")):
        values = _by_index(data, values, what)
    if _dropped(data) and isinstance(values, Sized) and len(values) == len(data) + _dropped(data):
        everyone = np.asarray(values, None if hasattr(values, "dtype") else object)
        return everyone[data.source.kept_places()]
    return values


def _dropped(data: Any) -> int:
    return len(data.source.dropped) if isinstance(data, Table) else 0


def _by_index(data: Any, values: Any, what: str) -> Any:
    counts_rows = np.array_equal(values.index, np.arange(len(values)))
    keys, own = data.index, values.index
    if keys is None:
        # A table from a file has ids for keys, which a Series need not know.
        own = own.astype(str)
        keys = None if counts_rows or data.source.ids is None else list(data.source.ids)
        if keys is None or not own.isin(keys).any():
            return values
    if own.equals(own.__class__(keys) if isinstance(keys, list) else keys):
        return values
    if not own.is_unique:
        raise InputError(
            f"The index of the {what} repeats keys and differs from the data's, so they cannot be "
            "matched. Pass .to_numpy() to take them in their order."
        )
    places = own.get_indexer(keys) if own.nlevels == getattr(keys, "nlevels", 1) else None
    if places is not None and (places >= 0).all():
        return values.iloc[places]
    if counts_rows and len(values) in (len(data), len(data) + _dropped(data)):
        return values
    absent = keys[0 if places is None else int(places.argmin())]
    raise InputError(
        f"The {what} are matched to the data by index, and have nothing for {shown(str(absent))}. "
        "Give them the data's index, or pass .to_numpy() to take them in their order."
    )


def prepared_matrix(rows: Any, preparation: Preparation) -> Table | None:
    """The quick way for new rows that are features already, or only need scaling."""
    if isinstance(rows, Table):
        if rows.source.preparation == preparation:
            return rows
        return None if rows.source.columns else prepared_matrix(rows.features, preparation)
    if hasattr(rows, "toarray"):
        if preparation.offsets or preparation.encoded:
            return prepared_matrix(rows.toarray(), preparation)
        return Table(rows, Source())
    if isinstance(rows, list | tuple):
        with suppress(ValueError):
            rows = np.array(rows)
    if not (type(rows) is np.ndarray and rows.ndim == 2 and rows.dtype.kind in "biuf"):
        return None
    if len(preparation.inputs) not in (0, rows.shape[1]) or not rows.size:
        return None
    # The sum is finite only if every value is.
    if preparation.encoded or not np.isfinite(rows.sum()):
        return None
    return Table(preparation.scaled(rows), Source(preparation=preparation))
