"""A comparison in the terminal."""

from itertools import pairwise

from smvgen.reports import wording
from smvgen.reports.divisions import changes
from smvgen.reports.phrases import counted, figure, score
from smvgen.reports.ranking import Ranking, data_notes, headline, other_findings, remarks, repeating
from smvgen.reports.terminal import paragraphs, printable, section

_RUNS_SHOWN = 15
_FAILURES_SHOWN = 10
_LEGEND = (
    "Trust is from 0 to 1. Stability is that of a run's least stable cluster: 0.75 is stable. "
    "A finding that several runs share stands under the first."
)


def ranking_text(ranking: Ranking) -> str:
    failures = [f"{run.title}: {run.error}" for run in ranking.failures[:_FAILURES_SHOWN]]
    divisions = [f"{a.title} -> {b.title}: {changes(b)}" for a, b in pairwise(ranking.divisions)]
    table = [*_table(ranking), *_more(len(ranking.runs) - _RUNS_SHOWN), *paragraphs([_LEGEND])]
    lines = [
        *paragraphs([ranking.recommendation, *other_findings(ranking)], 0),
        printable(f"Its whole report: {repeating(ranking)}"),
        *section(headline(ranking), table),
        *section("How the clusters divide", paragraphs(divisions, bullet="* ")),
        *section(
            "Failed runs",
            paragraphs(failures, bullet="* ") + _more(len(ranking.failures) - _FAILURES_SHOWN),
        ),
        *section("The data and the best run", paragraphs(data_notes(ranking))),
    ]
    return "\n".join(lines)


def _table(ranking: Ranking) -> list[str]:
    runs = ranking.runs[:_RUNS_SHOWN]
    index = "adjusted_rand" if "adjusted_rand" in ranking.best.indices else "dunn"
    columns = {
        "#": [str(rank) for rank in range(1, len(runs) + 1)],
        "run": [printable(run.title) for run in runs],
        "k": [f"{run.clusters:,}" for run in runs],
        "trust": [score(run.trust) for run in runs],
        "stability": [score(run.stability) for run in runs],
        "structure": ["warning" if run.is_undermined else run.structure.value for run in runs],
        "process": [run.process.value for run in runs],
        wording.INDEX_NAMES[index]: [figure(run.indices[index]) for run in runs],
    }
    if not ranking.has_process:
        del columns["process"]
    rows = [tuple(columns), *zip(*columns.values(), strict=True)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    findings = {run.finding for run in runs if not run.warnings}
    lines, said = [], set()
    for row, remark in zip(rows, ["", *remarks(ranking)], strict=False):
        lines.append("  " + "  ".join(map(str.ljust, row, widths)).rstrip())
        lines += paragraphs([] if remark in said and remark in findings else [remark], 4)
        said.add(remark)
    return lines


def _more(count: int) -> list[str]:
    return paragraphs([f"And {counted(count, 'more run')}: see --json."] * (count > 0))
