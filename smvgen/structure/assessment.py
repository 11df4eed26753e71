"""From a partition to all its evidence: trust, findings and suspects."""

from collections.abc import Sequence

import numpy as np

from smvgen import progress
from smvgen.arrays import Codes, Floats, Rows
from smvgen.geometry.blas import one_blas_thread
from smvgen.geometry.space import Space
from smvgen.structure import trust
from smvgen.structure.cautions import column_findings, extreme_rows
from smvgen.structure.evidence import RULES, ClusterTrust, Doubt, Evidence, Finding
from smvgen.structure.findings import cluster_findings
from smvgen.structure.judgement import Judgement, judge_from
from smvgen.structure.sampling import Sampler
from smvgen.structure.suspicion import suspicion_of
from smvgen.traces import Trace
from smvgen.traces.clusters import compacted
from smvgen.traces.history import Name


def evidence_of(trace: Trace) -> Evidence:
    """On a run's final partition."""
    history, source = trace.history, trace.source
    return assess(
        trace.space,
        history.final,
        history.names,
        source.own_names,
        weights=trace.sample_weight,
        id_like=source.id_like,
    )


@one_blas_thread()
def assess(
    space: Space,
    codes: Codes,
    names: Sequence[Name],
    columns: Sequence[str] = (),
    *,
    weights: Floats | None = None,
    id_like: Sequence[str] = (),
) -> Evidence:
    """`codes` index `names`. Negative ones, noise or pending, are in no cluster.

    `columns` has the user's column for each feature, and `id_like` those that look like ids.
    """
    progress.tell("Judging the clusters")
    clusters, used = compacted(codes)
    names = [names[code] for code in used.tolist()]
    sampler = Sampler.of(space, clusters, weights)
    judged = judge_from(sampler)
    findings = (
        *(Finding("id_column", (), {"column": column}) for column in id_like),
        *column_findings(space, judged.survey.rows, judged.labels, columns),
        *cluster_findings(judged, names),
        *extreme_rows(space, sampler.drawn, columns),
    )
    suspicion = suspicion_of(sampler, judged, used)
    if any("fixed_columns" in finding.evidence for finding in findings):
        suspicion.doubts[:] = Doubt.NONE  # those columns settle every object's cluster
    return Evidence(
        trust=judged.trust,
        clusters=_described(judged, names, np.bincount(clusters + 1)[1:]),
        propositions={rule.proposition: rule in judged.faults for rule in RULES},
        weak=judged.is_weak,
        findings=findings,
        suspicion=suspicion,
    )


def _described(judged: Judgement, names: Sequence[Name], sizes: Rows) -> tuple[ClusterTrust, ...]:
    terms = trust.terms(judged.measures, judged.shares).round(3).tolist()
    return tuple(
        ClusterTrust(name, size, value, kind, dict(zip(trust.WEIGHTS, measures, strict=True)))
        for name, size, value, kind, measures in zip(
            names, sizes.tolist(), judged.cluster_trust.tolist(), judged.kinds, terms, strict=True
        )
    )
