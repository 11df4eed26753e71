"""Everything that one check found, as the reports receive it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from smvgen.arrays import Floats
from smvgen.diagnosis.findings import Diagnosis
from smvgen.engines.protocol import EngineInfo
from smvgen.model.model import Model
from smvgen.profiles import describe
from smvgen.reports.clusters import Cluster, clusters_of
from smvgen.reports.findings import doubt_text
from smvgen.stability import Resamples
from smvgen.structure import Doubt, Evidence
from smvgen.traces import Trace


class Suspect(NamedTuple):
    object: int
    id: str
    cluster: str
    suspicion: float
    reason: str


@dataclass(frozen=True, eq=False, repr=False)
class Result(Diagnosis):
    traces: tuple[Trace, ...]
    """One for each restart. The verdicts are about the first."""
    model: Model
    smv: str
    engine: EngineInfo
    evidence: Evidence | None
    resamples: Resamples | None
    indices: Mapping[str, float]
    """Of the final partition. The external ones are there only if the truth was given."""
    tolerance: float

    @property
    def trust(self) -> float | None:
        """From 0 to 1, for the partition. None without the structure check."""
        return self.evidence.trust if self.evidence else None

    @cached_property
    def clusters(self) -> tuple[Cluster, ...]:
        """Each one's name, size, trust, kind, stability, profile and rule."""
        return clusters_of(describe(self.trace), self.evidence, self.resamples)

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
        return self.evidence.suspicion.scores if self.evidence else None

    def suspects(self, count: int = 20) -> list[Suspect]:
        """The objects most likely to be misassigned, if there are any, each with its reason."""
        if self.evidence is None:
            return []
        found, history = self.evidence.suspicion, self.trace.history
        doubted = np.flatnonzero(found.doubts != Doubt.NONE)
        top: list[int] = doubted[np.argsort(-found.scores[doubted], kind="stable")][:count].tolist()
        return [
            Suspect(
                row,
                self.trace.source.id_of(row),
                history.describe(history.final[row]),
                float(found.scores[row]),
                doubt_text(
                    Doubt(found.doubts[row]),
                    history.describe(found.rivals[row]) if found.rivals[row] >= 0 else None,
                ),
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
