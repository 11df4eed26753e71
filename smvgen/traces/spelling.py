"""Labels as people write them -> codes."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np

from smvgen.arrays import NOISE, PENDING, Codes
from smvgen.errors import InputError
from smvgen.traces.history import Name

# As PyCaret writes it, and BERTopic, which adds the commonest words.
_NOISE_WORDS = re.compile(r"noise|(cluster|topic)?[ _]?-1|-1(_[^_]*){3,}", re.IGNORECASE)
_HDBSCAN_MISSING = -3


def encode(
    labels: Any, where: str = "The labels", noise: Iterable[Any] = ()
) -> tuple[Codes, list[Name]]:
    """One assignment as codes from 0, and the name of each code, in sorted order.

    `noise` holds labels that mean noise, beside those that other tools are known to write.
    """
    distinct, positions = _distinct(labels, where)
    noisy = {_HDBSCAN_MISSING, *map(_name, noise)}
    spelled = [
        NOISE if name in noisy or (isinstance(name, str) and _NOISE_WORDS.fullmatch(name)) else name
        for name in map(_name, distinct)
    ]
    if None in spelled:
        missing = int(np.argmax(positions == spelled.index(None)))
        raise InputError(f"{where}: object {missing} has no label. Use -1 for noise.")
    names = sorted({n for n in spelled if n not in (None, NOISE, PENDING)}, key=name_order)
    code_of: dict[Any, int] = {name: code for code, name in enumerate(names)}
    code_of |= {NOISE: NOISE, PENDING: PENDING}
    codes = np.array([code_of[name] for name in spelled], np.int32)[positions]
    return codes, [name for name in names if name is not None]


def encode_classes(truth: Any) -> Codes:
    """Known classes as codes from 0. No spelling means noise here: -1 and -3 are two classes."""
    distinct, positions = _distinct(truth, "The true classes")
    names = list(map(_name, distinct))
    if None in names:
        missing = int(np.argmax(positions == names.index(None)))
        raise InputError(f"The true classes: object {missing} has none.")
    code_of = {name: code for code, name in enumerate(dict.fromkeys(names))}
    codes: Codes = np.array([code_of[name] for name in names], np.int32)[positions]
    return codes


def name_order(name: Name | None) -> tuple[bool, Any]:
    return isinstance(name, str), name


def _distinct(labels: Any, where: str) -> tuple[list[Any], Any]:
    # A plain list of 1 and "a" would be coerced to text, and a NaN in it to "nan".
    values = np.asarray(labels, None if hasattr(labels, "dtype") else object)
    if values.ndim != 1 or len(values) == 0:
        raise InputError(f"{where} must hold one label for each object, not shape {values.shape}.")
    if values.dtype.kind == "i" and int(values.max()) - int(values.min()) < len(values):
        # Counting is several times faster than sorting.
        shifted = values.astype(np.intp) - int(values.min())
        present = np.bincount(shifted) > 0
        distinct = np.flatnonzero(present) + int(values.min())
        return distinct.tolist(), (np.cumsum(present) - 1)[shifted]
    if values.dtype != object:
        distinct, positions = np.unique(values, return_inverse=True)
        return distinct.tolist(), positions
    seen: dict[Any, int] = {}
    try:
        positions = np.array([seen.setdefault(value, len(seen)) for value in values])
    except TypeError:
        raise InputError(f"{where} must be numbers or text, one for each object.") from None
    return list(seen), positions


def _name(value: Any) -> Name | None:
    """3, 3.0 and "3" are one label. None stands for a missing one."""
    if isinstance(value, bytes):
        value = value.decode(errors="replace")
    text = str(value).strip()
    if not text or (not isinstance(value, str) and text in ("None", "nan", "<NA>", "NaT")):
        return None
    whole = text.removesuffix(".0")
    digits = whole.removeprefix("-")
    # "007" and "7" may be different clusters, and a longer number would not fit an int64.
    plain = digits.isascii() and digits.isdigit() and len(digits) < 19
    return int(whole) if plain and (digits == "0" or digits[0] != "0") else text
