"""Everything that one check found, as the reports receive it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from smvgen.arrays import Floats
from smvgen.diagnosis.findings import Diagnosis
from smvgen.engines.protocol import EngineInfo
from smvgen.model.model import Model
from smvgen.profiles import describe
from smvgen.repairing import Step, advise, steps_of
from smvgen.reports.clusters import Cluster, clusters_of
from smvgen.reports.findings import doubt_texts
from smvgen.reports.steps import advice_notes
from smvgen.stability import Resamples
from smvgen.structure import Doubt, Evidence
from smvgen.traces import Trace


class Suspect(NamedTuple):
    object: int
    id: str
    cluster: str
    suspicion: float
    reason: str


class StoredSuspects(NamedTuple):
    """Format 1 has no evidence, and keeps its suspects in its reports alone."""

    listed: tuple[Suspect, ...] = ()
    scores: Floats | None = None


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
    unrepaired: str = field(default="", kw_only=True)
    """Why a repair left the run as it was, as a sentence."""
    stored_advice: tuple[str, ...] | None = field(default=None, kw_only=True)
    stored_suspects: StoredSuspects = field(default_factory=StoredSuspects, kw_only=True)

    @property
    def trust(self) -> float | None:
        """From 0 to 1, for the partition. None without the structure check."""
        return self.evidence.trust if self.evidence else None

    @cached_property
    def clusters(self) -> tuple[Cluster, ...]:
        """Each one's name, size, trust, kind, stability, profile and rule."""
        return clusters_of(describe(self.trace), self.evidence, self.resamples)

    @cached_property
    def advice(self) -> list[str]:
        """What would be better, in sentences. It is tried first, which takes a few more checks."""
        if self.stored_advice is not None:
            return list(self.stored_advice)
        if self.evidence is None or self.is_repair or not self.evidence.could_be_better:
            return []
        return advice_notes(advise(self.trace), len(self.trace.space))

    @cached_property
    def steps(self) -> tuple[Step, ...]:
        """Those of a repair: each one's changes, the objects that it moved, and the trust after."""
        return steps_of(self.trace)

    @property
    def is_repair(self) -> bool:
        return bool(self.steps or self.unrepaired)

    @property
    def labels_before(self) -> NDArray[Any]:
        """The labels that a repair started from. For any other run, its final ones."""
        history = self.trace.history
        return history.named(next(history.assignments())) if self.steps else self.labels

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
        return self.evidence.suspicion.scores if self.evidence else self.stored_suspects.scores

    def suspects(self, count: int = 20) -> list[Suspect]:
        """The objects most likely to be misassigned, if there are any, each with its reason."""
        if self.evidence is None:
            return list(self.stored_suspects.listed[:count])
        scores, history = self.evidence.suspicion.scores, self.trace.history
        doubted = np.flatnonzero(self.evidence.suspicion.doubts != Doubt.NONE)
        top = doubted[np.argsort(-scores[doubted], kind="stable")][:count]
        reasons = doubt_texts(self.evidence.suspicion, history, top)
        return [
            Suspect(
                row,
                self.trace.source.id_of(row),
                history.describe(history.final[row]),
                float(scores[row]),
                reason,
            )
            for row, reason in zip(top.tolist(), reasons, strict=True)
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
