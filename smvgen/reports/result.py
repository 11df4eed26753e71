"""Everything that one check found, as the reports receive it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from smvgen.arrays import Floats
from smvgen.diagnosis.findings import Process, SpecResult, Stability, Structure, Tally
from smvgen.engines.protocol import EngineInfo
from smvgen.model.model import Model
from smvgen.stability import Resamples
from smvgen.structure import Evidence
from smvgen.traces import Trace


class Suspect(NamedTuple):
    object: int
    id: str
    cluster: str
    suspicion: float
    reason: str


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    traces: tuple[Trace, ...]
    """One for each restart. The verdicts are about the first."""
    model: Model
    smv: str
    engine: EngineInfo
    process: Process | None
    structure: Structure | None
    stability: Stability | None
    restarts: Mapping[str, Tally]
    specs: list[SpecResult]
    """The user's own."""
    edited: list[str]
    """The propositions that the user's templates changed."""
    evidence: Evidence | None
    resamples: Resamples | None
    indices: Mapping[str, float]
    """Of the final partition. The external ones are there only if the truth was given."""
    tolerance: float

    @property
    def trace(self) -> Trace:
        return self.traces[0]

    @property
    def labels(self) -> NDArray[Any]:
        """The final cluster of each object."""
        return self.trace.final_labels

    @property
    def estimator(self) -> Any:
        """The fitted clone, or None for a run that smvgen did not record."""
        return self.trace.estimator

    @property
    def suspicion(self) -> Floats | None:
        """From 0 to 1 for each object. None without the structure check."""
        return self.evidence.suspicion if self.evidence else None

    def suspects(self, count: int = 20) -> list[Suspect]:
        """The objects most likely to be misassigned, with the reason for each."""
        if self.evidence is None:
            return []
        scores, history = self.evidence.suspicion, self.trace.history
        rank = max(0, len(scores) - max(1, count))
        near_top = np.flatnonzero((scores >= np.partition(scores, rank)[rank]) & (scores > 0))
        top: list[int] = near_top[np.argsort(-scores[near_top], kind="stable")][:count].tolist()
        return [
            Suspect(
                row,
                self.trace.source.id_of(row),
                history.describe(history.final[row]),
                float(scores[row]),
                self.evidence.reason(row),
            )
            for row in top
        ]

    def cluster_sizes(self) -> dict[str, int]:
        """In the final partition, with "noise" and "pending" if there are any."""
        history = self.trace.history
        sizes = np.bincount(history.final + 2, minlength=len(history.names) + 2)
        codes = [*range(len(history.names)), -1, -2]
        return {history.describe(code): int(sizes[code + 2]) for code in codes if sizes[code + 2]}

    @property
    def n_clusters(self) -> int:
        final = self.trace.history.final
        return int(np.count_nonzero(np.bincount(final[final >= 0])))

    @property
    def noise_share(self) -> float:
        return 1 - float(self.trace.history.counted.mean())
