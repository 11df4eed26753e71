"""What a timeline keeps of one period's run. What a report has measured is not measured again."""

from copy import copy
from dataclasses import replace

from smvgen.api.report import Report
from smvgen.profiles import describe
from smvgen.reports.clusters import clusters_of
from smvgen.reports.findings import worded
from smvgen.reports.wording import source_notes
from smvgen.stability import resample
from smvgen.structure import TRUSTED, UNDERMINING, evidence_of
from smvgen.traces import Trace
from smvgen.tracking import Observed, Standing


def observed(run: Report | Trace, name: str, key: str, with_stability: bool) -> Observed:
    trace = run if isinstance(run, Trace) else run.trace
    # A copy of the space has caches of its own, which do not pile up in the caller's traces.
    trace = replace(trace, space=copy(trace.space))
    evidence, resamples = (None, None) if isinstance(run, Trace) else (run.evidence, run.resamples)
    evidence = evidence or evidence_of(trace)
    if resamples is None and with_stability:
        resamples = resample(trace, trace.origin.seed or 0)
    standings = [
        Standing(x.trust, x.stability, (x.trust or 0) >= TRUSTED, x.rule)
        for x in clusters_of(describe(trace), evidence, resamples)
    ]
    undermining = [finding for finding in evidence.findings if finding.kind in UNDERMINING]
    warnings = [f"{x.message} {x.advice}" for x in worded(undermining, trace)]
    return Observed(name, key, trace, standings, warnings, source_notes(trace.source, trace.space))
