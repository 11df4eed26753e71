"""What predicting needs of a fitted estimator, and its file, which holds no pickle."""

import zipfile
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import IO, Any, NamedTuple

from smvgen.archives import read_archive, write_archive
from smvgen.errors import InputError
from smvgen.profiles.regions import Arrays, regions_of

# Beside what skops itself trusts: a type of array, a list of column types, and one of columns.
_HARMLESS = [
    "numpy.dtype",
    "sklearn.compose._column_transformer.make_column_selector",
    "sklearn.compose._column_transformer._RemainderColsList",
]


class _Stored(NamedTuple):
    regions: Arrays
    steps: bytes
    lacks: str


@dataclass(frozen=True, eq=False)
class Fitted:
    regions: Arrays = field(default_factory=dict)
    clusterer: Any = None
    """Only while the run is in memory."""
    live_steps: tuple[Any, ...] = ()
    """The fitted steps of a Pipeline before the clusterer, while the run is in memory."""
    stored_steps: bytes = b""
    """The same, in the format of skops."""
    lacks: str = ""
    """Why the steps were not stored, as a sentence."""

    @classmethod
    def of(cls, estimator: Any) -> "Fitted":
        if estimator is None:
            return cls()
        # scikit-learn is slow to import, and labels made elsewhere do without it.
        from smvgen.recorders.inspection import last_step
        from smvgen.recorders.pipelines import transformers

        clusterer = last_step(estimator)
        return cls(regions_of(clusterer), clusterer, tuple(transformers(estimator)))

    @classmethod
    def read(cls, path: Path) -> "Fitted":
        regions, steps, lacks = read_archive(_Stored, path)
        return cls(regions, stored_steps=steps, lacks=lacks)

    def for_other_labels(self) -> "Fitted":
        """The steps still hold after the clusters were changed, but the clusterer does not."""
        return replace(self, regions={}, clusterer=None)

    def write(self, file: IO[bytes]) -> None:
        steps, lacks = self._packed() if self.live_steps else (self.stored_steps, self.lacks)
        write_archive(_Stored(self.regions, steps, lacks), file)

    @cached_property
    def steps(self) -> tuple[Any, ...]:
        if not self.stored_steps:
            return self.live_steps
        import skops.io

        try:
            return tuple(skops.io.loads(self.stored_steps, trusted=_HARMLESS))
        except Exception as error:  # skops has many ways to refuse bytes
            raise InputError(f"The Pipeline's stored steps cannot be read: {error}") from error

    def _packed(self) -> tuple[bytes, str]:
        import skops.io

        try:
            packed = skops.io.dumps(list(self.live_steps), compression=zipfile.ZIP_DEFLATED)
            foreign = [x for x in skops.io.get_untrusted_types(data=packed) if x not in _HARMLESS]
        except Exception:  # a step is any object, and no step may keep the run from being stored
            foreign = [type(step).__name__ for step in self.live_steps]
        if not foreign:
            return packed, ""
        return b"", f"Its Pipeline uses {', '.join(foreign)}, and code is not stored with a run."
