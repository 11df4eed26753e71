"""What a comparison found, and the same as sentences and JSON."""

import math
from dataclasses import asdict, dataclass
from typing import Any

from numpy.typing import NDArray

from smvgen.comparing.runs import (
    Candidate,
    FailedRun,
    Group,
    Judgement,
    Level,
    RankedRun,
    partition_digest,
)
from smvgen.diagnosis.findings import Verdict
from smvgen.reports import wording
from smvgen.reports.document import number, versions
from smvgen.reports.phrases import counted
from smvgen.reports.result import Result
from smvgen.stability import STABLE, Resamples
from smvgen.structure import UNDERMINING
from smvgen.version import REPORT_FORMAT


@dataclass(frozen=True, eq=False, repr=False)
class Ranking:
    runs: tuple[RankedRun, ...]
    """The best first. There is at least one."""
    failures: tuple[FailedRun, ...]
    divisions: tuple[Level, ...]
    """The given partitions or else the runs of the best algorithm, if there are several."""
    notes: tuple[str, ...]
    report: Result
    """All that `verify` says of the best run."""
    estimator: Any
    """That of the best run, unfitted. None if it is a partition made elsewhere."""
    command: str
    """What stands before a run's options. Empty if the data came from no file."""
    metric: Any

    @property
    def best(self) -> RankedRun:
        return self.runs[0]

    @property
    def labels(self) -> NDArray[Any]:
        """The clusters of the best run."""
        return self.report.labels

    @property
    def has_process(self) -> bool:
        """Final labels alone have none to judge."""
        return any(run.process is not Verdict.INCONCLUSIVE for run in self.runs)

    @property
    def recommendation(self) -> str:
        best = self.best
        name = f"{best.title} ({counted(best.clusters, 'cluster')})"
        usable = next((run for run in self.runs if run.is_usable), None)
        if best.warnings:
            other = f" The best run with no such warning is {usable.title}." if usable else ""
            return f"{name} ranks first, but do not rely on it. {' '.join(best.warnings)}{other}"
        if best is usable:
            same = sum(run.partition == best.partition for run in self.runs) - 1
            agreeing = f" {counted(same, 'other run')} found the same." if same else ""
            shaky = " Not all of them come back on other samples." * (best.stability < STABLE)
            return f"Use {name}: it ranks first, and its clusters fit the data.{shaky}{agreeing}"
        if usable:
            verdict = f"its structure is {best.structure}"
            return f"{name} ranks first, but {verdict}. The best valid run is {usable.title}."
        caveat = " without a warning" * any(run.is_undermined for run in self.runs)
        verdict = f"No run is valid{caveat}. {name} ranks first. {wording.summary(self.report)}"
        return verdict + self._segments

    @property
    def _segments(self) -> str:
        """Where there are no natural groups, slices that come back are the next best thing."""
        steady = [run for run in self.runs if run.makes_segments]
        if not steady or steady[0] is self.best:
            return ""
        return f" For segments that come back on other samples, take {steady[0].title}."


def judgement(candidate: Candidate, result: Result, resamples: Resamples) -> Judgement:
    """What a comparison keeps of a checked run."""
    assert result.evidence and result.structure and result.process
    findings = result.structure.findings
    stabilities = [value for value in resamples.stability.tolist() if not math.isnan(value)]
    run = RankedRun(
        **vars(candidate),
        trust=result.evidence.trust,
        stability=min(stabilities, default=math.nan),
        structure=result.structure.verdict,
        process=result.process.verdict,
        clusters=result.n_clusters,
        noise_share=result.noise_share,
        largest_share=max(result.cluster_sizes().values()) / len(result.trace.space),
        indices=dict(result.indices),
        findings=tuple(finding.message for finding in findings),
        warnings=tuple(f"{f.message} {f.advice}" for f in findings if f.kind in UNDERMINING),
        partition=partition_digest(result.trace.history.final),
        engine=result.engine,
    )
    return Judgement(run, [Group(c.name, c.size, c.trust) for c in result.evidence.clusters])


def headline(ranking: Ranking) -> str:
    valid = sum(run.structure is Verdict.VALID for run in ranking.runs)
    failed = f", {len(ranking.failures):,} failed" if ranking.failures else ""
    runs = counted(len(ranking.runs) + len(ranking.failures), "run")
    trace = ranking.report.trace
    data = trace.source.name or counted(len(trace.space), "object")
    return f"{runs} on {data}: {valid:,} with a valid structure{failed}"


def repeating(ranking: Ranking) -> str:
    """How to get the best run's whole report."""
    if ranking.command and ranking.best.options:
        return f"{ranking.command} {ranking.best.options}"
    subject = "labels" if ranking.estimator is None else "estimator"
    metric = "" if ranking.metric is None else ", metric=comparison.metric"
    return f"smvgen.verify(comparison.{subject}, X{metric})"


def other_findings(ranking: Ranking) -> list[str]:
    """Those on the best run that the recommendation has not given."""
    structure = ranking.report.structure
    said = (f"{f.message} {f.advice}" for f in (structure.findings if structure else ()))
    return [sentence.strip() for sentence in said if sentence not in ranking.best.warnings]


def data_notes(ranking: Ranking) -> list[str]:
    report = ranking.report
    return [*wording.data_notes(report), *wording.resample_notes(report), *ranking.notes]


def remarks(ranking: Ranking) -> list[str]:
    """For each run: a better one with the same clusters, or else its leading finding."""
    first: dict[str, int] = {}
    ranks = [first.setdefault(run.partition, rank) for rank, run in enumerate(ranking.runs, 1)]
    return [
        "".join(run.warnings[:1]) or run.finding
        if twin == rank
        else f"The same clusters as rank {twin}."
        for rank, (run, twin) in enumerate(zip(ranking.runs, ranks, strict=True), 1)
    ]


def ranking_dict(ranking: Ranking) -> dict[str, Any]:
    runs = [
        {"rank": rank}
        | asdict(run)
        | {name: number(getattr(run, name)) for name in ("trust", "score", "stability")}
        | {
            "structure": run.structure.value,
            "process": run.process.value,
            "indices": {name: number(value) for name, value in run.indices.items()},
            "finding": run.finding,
            "findings": list(run.findings),
            "warnings": list(run.warnings),
        }
        for rank, run in enumerate(ranking.runs, 1)
    ]
    divisions = [
        {
            "title": level.title,
            "clusters": [g._asdict() | {"trust": number(g.trust)} for g in level.groups],
            "flows": [flow._asdict() for flow in level.flows],
        }
        for level in ranking.divisions
    ]
    trace = ranking.report.trace
    return {
        "format": REPORT_FORMAT,
        "recommendation": ranking.recommendation,
        "command": repeating(ranking),
        "best": runs[0],
        "runs": runs,
        "failures": [asdict(failure) for failure in ranking.failures],
        "divisions": divisions,
        "notes": data_notes(ranking),
        "data": {"name": trace.source.name, "objects": len(trace.space)},
        "versions": dict(versions()),
    }
