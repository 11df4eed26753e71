"""What a comparison found, and the same as sentences, text and JSON."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from numpy.typing import NDArray

from smvgen.diagnosis.findings import Verdict
from smvgen.engines.protocol import EngineInfo
from smvgen.reports import wording
from smvgen.reports.document import number, versions
from smvgen.reports.terminal import paragraphs, printable, section
from smvgen.version import REPORT_FORMAT

_RUNS_SHOWN = 15
_FAILURES_SHOWN = 10


@dataclass(frozen=True)
class Candidate:
    title: str
    algorithm: str
    k: int | None
    seed: int | None
    options: str | None
    """What `smvgen verify` needs to repeat it. None for an estimator of the user's."""


@dataclass(frozen=True)
class RankedRun(Candidate):
    score: float
    """Higher is better, among partitions of the same data."""
    structure: Verdict
    process: Verdict
    clusters: int
    noise_share: float
    indices: Mapping[str, float]
    finding: str
    """The most important one, or nothing."""
    partition: str
    """A digest that runs with the same clusters share, whatever they call them."""
    engine: EngineInfo


@dataclass(frozen=True)
class FailedRun(Candidate):
    error: str


@dataclass(frozen=True, eq=False, repr=False)
class Ranking:
    runs: tuple[RankedRun, ...]
    """The best first. There is at least one."""
    failures: tuple[FailedRun, ...]
    labels: NDArray[Any]
    """The clusters of the best run."""
    estimator: Any
    """That of the best run, unfitted: `smvgen.verify` gives its whole report."""
    data_name: str = ""
    notes: tuple[str, ...] = ()
    command: str = "smvgen verify DATA"
    """What stands before a run's options."""

    @property
    def best(self) -> RankedRun:
        return self.runs[0]

    @property
    def recommendation(self) -> str:
        best = self.best
        name = f"{best.title} ({wording.counted(best.clusters, 'cluster')})"
        valid = [run for run in self.runs if run.structure is Verdict.VALID]
        if not valid:
            return (
                "No run is valid: none found clusters that fit the data. "
                f"The least bad is {name}, but do not rely on it."
            )
        if best.structure is not Verdict.VALID:
            return (
                f"{name} ranks first, but its clusters do not fit the data. "
                f"The best valid run is {valid[0].title}."
            )
        same = sum(run.partition == best.partition for run in self.runs) - 1
        agreeing = f" {wording.counted(same, 'other run')} found the same." if same else ""
        return f"Use {name}: it ranks first, and its clusters fit the data.{agreeing}"


def headline(ranking: Ranking) -> str:
    valid = sum(run.structure is Verdict.VALID for run in ranking.runs)
    failed = f", {len(ranking.failures):,} failed" if ranking.failures else ""
    runs = wording.counted(len(ranking.runs) + len(ranking.failures), "run")
    data = ranking.data_name or wording.counted(len(ranking.labels), "object")
    return f"{runs} on {data}: {valid:,} with a valid structure{failed}"


def repeating(ranking: Ranking) -> str:
    """How to get the best run's whole report."""
    options = ranking.best.options
    return f"{ranking.command} {options}" if options else "smvgen.verify(comparison.estimator, X)"


def twins(ranking: Ranking) -> list[int | None]:
    """For each run, the rank of a better one with the same clusters."""
    first: dict[str, int] = {}
    ranks = [first.setdefault(run.partition, rank) for rank, run in enumerate(ranking.runs, 1)]
    return [None if twin == rank else twin for rank, twin in enumerate(ranks, 1)]


def ranking_dict(ranking: Ranking) -> dict[str, Any]:
    runs = [
        {"rank": rank}
        | asdict(run)
        | {
            "score": number(run.score),
            "structure": run.structure.value,
            "process": run.process.value,
            "indices": {name: number(value) for name, value in run.indices.items()},
        }
        for rank, run in enumerate(ranking.runs, 1)
    ]
    return {
        "format": REPORT_FORMAT,
        "recommendation": ranking.recommendation,
        "best": runs[0],
        "runs": runs,
        "failures": [asdict(failure) for failure in ranking.failures],
        "notes": list(ranking.notes),
        "data": {"name": ranking.data_name, "objects": len(ranking.labels)},
        "versions": dict(versions()),
    }


def ranking_text(ranking: Ranking) -> str:
    failures = [f"{run.title}: {run.error}" for run in ranking.failures[:_FAILURES_SHOWN]]
    lines = [
        *paragraphs([ranking.recommendation, ranking.best.finding], 0),
        printable(f"Its whole report: {repeating(ranking)}"),
        *section(headline(ranking), _table(ranking) + _more(len(ranking.runs) - _RUNS_SHOWN)),
        *section(
            "Failed runs",
            paragraphs(failures, bullet="* ") + _more(len(ranking.failures) - _FAILURES_SHOWN),
        ),
        *section("Notes", paragraphs(ranking.notes)),
    ]
    return "\n".join(lines)


def _table(ranking: Ranking) -> list[str]:
    runs = ranking.runs[:_RUNS_SHOWN]
    index = "adjusted_rand" if "adjusted_rand" in ranking.best.indices else "dunn"
    rows = [["#", "run", "k", "structure", "process", "score", wording.INDEX_NAMES[index]]]
    remarks = [""]
    for rank, (run, twin) in enumerate(zip(runs, twins(ranking), strict=False), 1):
        figures = map(wording.figure, [run.score, run.indices[index]])
        title = printable(run.options or run.title)
        rows.append([str(rank), title, f"{run.clusters:,}", run.structure, run.process, *figures])
        remarks.append(f"The same clusters as {twin}." if twin else run.finding)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = []
    for row, remark in zip(rows, remarks, strict=True):
        lines.append("  " + "  ".join(map(str.ljust, row, widths)).rstrip())
        lines += paragraphs([remark], 4)
    return lines


def _more(count: int) -> list[str]:
    return paragraphs([f"And {wording.counted(count, 'more run')}: see --json."] * (count > 0))
