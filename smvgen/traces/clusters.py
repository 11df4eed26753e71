"""The final clusters of a run: those that have members, and the names that users give them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from smvgen.arrays import NOISE, Codes, Rows
from smvgen.errors import InputError
from smvgen.quoting import shown
from smvgen.traces.history import History, Name
from smvgen.traces.spelling import encode
from smvgen.traces.trace import Trace

_NAMES_SHOWN = 12


def compacted(codes: Codes | Rows) -> tuple[Rows, Rows]:
    """Clusters from 0 with none unused and NOISE for the rest, and the code of each cluster."""
    in_use = np.bincount(codes[codes >= 0]) > 0
    compact = np.append(np.cumsum(in_use) - 1, NOISE)
    return compact[np.maximum(codes, NOISE)], np.flatnonzero(in_use)


def final_clusters(history: History) -> tuple[tuple[Name, ...], Codes]:
    """Those that have members, and each object's place among them. Pending counts as noise."""
    places, used = compacted(history.final)
    return tuple(history.names[code] for code in used), places.astype(np.int32)


def with_names(trace: Trace, new: Mapping[Any, Any]) -> Trace:
    """The same run. `new` maps what some clusters are called to what they shall be called."""
    if not new:
        return trace
    return replace(trace, history=replace(trace.history, names=renamed(trace.history.names, new)))


def renamed(names: Sequence[Name], new: Mapping[Any, Any]) -> tuple[Name, ...]:
    if not isinstance(new, Mapping):
        raise InputError('names maps clusters to their new names, as in {0: "regulars"}.')
    wanted = {code_of(names, old): _spelled(name) for old, name in new.items()}
    result = tuple(wanted.get(code, name) for code, name in enumerate(names))
    if twice := [name for name, uses in Counter(result).items() if uses > 1]:
        raise InputError(f"Two clusters would be named {shown(str(twice[0]))}.")
    return result


def code_of(names: Sequence[Name], name: Any) -> int:
    if (spelled := _spelled(name)) not in names:
        known = ", ".join(map(str, names[:_NAMES_SHOWN])) + ", ..." * (len(names) > _NAMES_SHOWN)
        raise InputError(f"There is no cluster {shown(str(spelled))} among {known or 'none'}.")
    return names.index(spelled)


def _spelled(name: Any) -> Name:
    """As among labels, so that 3 and "3" are one name, and the result can be read back."""
    if str(name).strip() and name is not None and (found := encode([name], "Names")[1]):
        return found[0]
    raise InputError(f"{shown(str(name))} cannot name a cluster: it is blank, or means noise.")
