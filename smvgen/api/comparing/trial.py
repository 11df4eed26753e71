"""One run of a sweep, wherever it is executed."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from smvgen import progress
from smvgen.api.checking import check
from smvgen.api.comparing.plans import Plan, as_failure
from smvgen.arrays import Codes
from smvgen.engines.choice import EngineChoice
from smvgen.errors import SmvgenError
from smvgen.geometry.space import Space
from smvgen.recorders import record, register_recorder
from smvgen.recorders.inspection import is_pipeline, last_step
from smvgen.recorders.job import NotReplayable
from smvgen.recorders.registry import recorder_for
from smvgen.reports.ranking import RankedRun
from smvgen.tables import Table


@dataclass(frozen=True, eq=False)
class Setting:
    """What all the runs have in common."""

    table: Table | None
    raw: Any
    """The data as it was given, if a Pipeline needs it."""
    truth: Codes | None
    engine: EngineChoice
    timeout: float
    recorders: dict[type, Callable[..., Any]]
    """The user's own, which another process would not know."""


class Success(NamedTuple):
    run: RankedRun
    labels: NDArray[Any]
    space: tuple[str, str]
    """The digest and the metric of the data as this run saw it."""


def run_trial(plan: Plan, setting: Setting) -> Success | SmvgenError:
    try:
        with progress.listening(lambda _: None):  # the sweep counts runs instead
            return _checked(plan, setting)
    except (Exception, SystemExit) as error:  # a user's estimator can raise anything
        return as_failure(error)


def registered_recorders(estimators: list[Any]) -> dict[type, Callable[..., Any]]:
    recorders = {}
    for clusterer in map(last_step, estimators):
        with suppress(NotReplayable):
            if isinstance(recorder := recorder_for(clusterer), partial):
                recorders[type(clusterer)] = recorder.args[0]
    return recorders


@lru_cache(maxsize=2)
def shared_spaces(digest: str, metric: str) -> list[Space]:
    """Every run on the same data in this process uses the first Space that was put here."""
    return []


def _checked(plan: Plan, setting: Setting) -> Success:
    for kind, recorder in setting.recorders.items():
        register_recorder(kind)(recorder)
    trace = record(plan.estimator, setting.raw if is_pipeline(plan.estimator) else setting.table)
    key = trace.data_digest, trace.space.metric
    spaces = shared_spaces(*key)
    if not spaces:
        spaces.append(trace.space)
    trace = replace(trace, space=spaces[0])
    report = check(trace, truth=setting.truth, engine=setting.engine, timeout=setting.timeout)
    assert report.evidence and report.structure and report.process
    run = RankedRun(
        **vars(plan.candidate),
        score=float(report.evidence.score),
        structure=report.structure.verdict,
        process=report.process.verdict,
        clusters=report.n_clusters,
        noise_share=report.noise_share,
        indices=dict(report.indices),
        finding="".join(finding.message for finding in report.structure.findings[:1]),
        partition=_partition_digest(trace.history.final),
        engine=report.engine,
    )
    return Success(run, report.labels, key)


def _partition_digest(codes: Codes) -> str:
    """Each cluster is renamed after its first object."""
    first = np.full(codes.max(initial=0) + 3, len(codes))
    np.minimum.at(first, codes, np.arange(len(codes)))
    renamed = np.where(codes < 0, codes, first[codes]).astype("<i8")
    return hashlib.sha256(renamed.tobytes()).hexdigest()[:16]
