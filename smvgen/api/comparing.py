"""`compare`: many partitions of one dataset, ranked."""

import json
import os
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any

from smvgen import dispatch, limits
from smvgen.api.checking import check, labelled
from smvgen.api.report import Report
from smvgen.comparing.commands import verify_command
from smvgen.comparing.data import Data
from smvgen.comparing.plans import plan_runs
from smvgen.comparing.requests import checked_algorithms, checked_numbers
from smvgen.comparing.runs import Candidate, Judgement
from smvgen.comparing.sweep import sweep
from smvgen.comparing.trial import trace_of
from smvgen.engines.choice import EngineChoice, choose_engine
from smvgen.engines.protocol import DEFAULT_TIMEOUT, require_timeout
from smvgen.files import write_folder
from smvgen.reports.objects import as_frame
from smvgen.reports.ranking import Ranking, judgement, ranking_dict
from smvgen.reports.ranking_text import ranking_text
from smvgen.stability import resample
from smvgen.traces import Trace

FILES = ("comparison.json", "comparison.html", "report.html")
# Stability has no say in the ranking, so only the best run gets all its resamples.
ROUGH_RESAMPLES = 10


class Comparison(Ranking):
    report: Report

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return ranking_dict(self)

    def to_frame(self) -> Any:
        """A pandas frame with a row for each run, the best first. Failed runs have an `error`."""
        rows = [
            {"rank": rank, **vars(run), "score": run.score, "finding": run.finding, **run.indices}
            | {"error": None}
            for rank, run in enumerate(self.runs, 1)
        ]
        frame = as_frame([*rows, *map(vars, self.failures)]).drop(columns=["indices", "engine"])
        return frame.astype(dict.fromkeys(("rank", "k", "seed", "clusters"), "Int64"))

    def to_html(self, link: str = "") -> str:
        """One self-contained page. `link` is the address of the best run's report."""
        from smvgen.reports.html import comparison_html

        return comparison_html(self, link)

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write what `--out` writes."""
        document = json.dumps(self.to_dict(), allow_nan=False) + "\n"
        contents = document, self.to_html(link=FILES[-1]), self.report.to_html()
        write_folder(Path(folder), dict(zip(FILES, contents, strict=True)))

    def __repr__(self) -> str:
        return ranking_text(self)

    def _repr_html_(self) -> str:
        from smvgen.reports.html import framed

        return framed(self.to_html())


def compare(
    X: Any,
    algorithms: Any = None,
    k: int | Iterable[int] | None = range(2, 11),
    seeds: int | Iterable[int] | None = (0,),
    *,
    metric: Any = None,
    noise: Any = None,
    truth: Any = None,
    n_jobs: int | None = None,
    engine: EngineChoice = "auto",
    timeout: float = DEFAULT_TIMEOUT,
) -> Comparison:
    """Check partitions of X as `verify` does, and rank them by trust.

    algorithms: names, as for `smvgen verify -a`; estimators of your own; or a mapping from names
        to labels made elsewhere. By default, three that suit the metric.
    k, seeds: each algorithm runs with all that apply to it. None keeps an estimator's own.
    metric: any that `verify` takes. noise: a further label that means noise in given labels.
    truth: known classes. They add indices, and have no say in the ranking.
    n_jobs: as in joblib. By default a small sweep runs here, and a large one in processes.
    timeout: the seconds that the engine may take for each run.
    """
    chosen = checked_algorithms(algorithms, metric)
    ks = checked_numbers(k, "k", 1, limits.CLUSTERS)
    starts = checked_numbers(seeds, "seeds", 0, 2**32 - 1)
    dispatch.require_jobs(n_jobs)
    require_timeout(timeout)
    choose_engine(engine)  # sets it up once, before any worker needs it
    data = Data.of(X, chosen, metric, noise, labelled)
    options: dict[str, Any] = {"truth": data.classes(truth), "engine": engine, "timeout": timeout}
    found = sweep(plan_runs(chosen, data, ks, starts), data, partial(_judged, **options), n_jobs)

    report = check(trace_of(found.winner, data), n_jobs=1, **options)
    assert report.resamples
    best = judgement(found.winner.candidate, report, report.resamples).run
    return Comparison(
        (best, *found.runs[1:]),
        found.failures,
        found.divisions,
        found.notes,
        report,
        found.winner.estimator,
        verify_command(data.table, metric),
        metric,
    )


def _judged(candidate: Candidate, trace: Trace, **options: Any) -> Judgement:
    report = check(trace, checks=("process", "structure"), **options)
    resamples = resample(trace, trace.origin.seed or 0, n_jobs=1, most=ROUGH_RESAMPLES)
    return judgement(candidate, report, resamples)
