"""A comparison in the terminal."""

import math
from itertools import pairwise

from smvgen.reports import wording
from smvgen.reports.divisions import changes
from smvgen.reports.ranking import Ranking, data_notes, headline, other_findings, remarks, repeating
from smvgen.reports.terminal import paragraphs, printable, section

_RUNS_SHOWN = 15
_FAILURES_SHOWN = 10
_LEGEND = "Trust is from 0 to 1. Stability is that of a run's least stable cluster: 0.75 is stable."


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


def share(value: float) -> str:
    return "-" if math.isnan(value) else f"{value:.2f}"


def _table(ranking: Ranking) -> list[str]:
    runs = ranking.runs[:_RUNS_SHOWN]
    index = "adjusted_rand" if "adjusted_rand" in ranking.best.indices else "dunn"
    rows = [
        ["#", "run", "k", "trust", "stability", "structure", "process", wording.INDEX_NAMES[index]]
    ]
    for rank, run in enumerate(runs, 1):
        names = [str(rank), printable(run.title), f"{run.clusters:,}"]
        verdicts = ["warning" if run.is_undermined else run.structure, run.process]
        rows.append(
            [
                *names,
                share(run.trust),
                share(run.stability),
                *verdicts,
                wording.figure(run.indices[index]),
            ]
        )
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = []
    for row, remark in zip(rows, ["", *remarks(ranking)], strict=False):
        lines.append("  " + "  ".join(map(str.ljust, row, widths)).rstrip())
        lines += paragraphs([remark], 4)
    return lines


def _more(count: int) -> list[str]:
    return paragraphs([f"And {wording.counted(count, 'more run')}: see --json."] * (count > 0))
