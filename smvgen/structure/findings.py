"""What is wrong with which clusters, as figures. The reports put it into words."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from smvgen.arrays import Rows
from smvgen.geometry.hierarchy import members
from smvgen.geometry.survey import STRAY_SPACING
from smvgen.structure.evidence import MERGE, NO_GAPS, NOISY, SPLIT, TRIVIAL, Finding, Rule
from smvgen.structure.judgement import MUCH_NOISE, Judgement
from smvgen.structure.measures import beyond_clean_gap, weakest_seam
from smvgen.structure.trust import Kind
from smvgen.traces.history import Name

MOST_OF_A_KIND = 4


def cluster_findings(judged: Judgement, names: Sequence[Name]) -> list[Finding]:
    """Those that fail the run first, and among them those about the most objects."""
    found = [*_of_sizes(judged, names), *_like_noise(judged, names)]
    if judged.is_one_cloud and NO_GAPS in judged.faults and len(names):
        largest = np.argsort(-judged.sizes, kind="stable")[:MOST_OF_A_KIND]
        clusters = tuple(names[cluster] for cluster in largest)
        found.append(Finding("no_natural_gaps", clusters, {}, NO_GAPS.proposition))
    else:
        found += [*_mixed(judged, names), *_parts(judged, names)]
    if judged.unseen.any():
        seen = {"clusters": len(names), "judged": int((~judged.unseen).sum())}
        found.append(Finding("judged_in_part", (), seen))
    return sorted(found, key=lambda finding: finding.proposition is None)


def _shown(judged: Judgement, rule: Rule) -> str | None:
    return rule.proposition if rule in judged.faults else None


def _of_sizes(judged: Judgement, names: Sequence[Name]) -> Iterator[Finding]:
    if NOISY in judged.faults or judged.lost.mean() > MUCH_NOISE:
        evidence = {
            "noise": round(judged.noise),
            "share_of_objects": round(1 - float(judged.shares.sum()), 3),
            "share_in_crowds": round(float(judged.lost.mean()), 3),
        }
        yield Finding("too_much_noise", (), evidence, _shown(judged, NOISY))
    if not judged.is_trivial:
        return
    sizes = {"clusters": len(names), "largest": round(judged.sizes.max(initial=0))}
    if 2 * sizes["largest"] < judged.sizes.sum():
        yield Finding("too_many_clusters", (), sizes, TRIVIAL.proposition)
    else:
        largest = tuple(names[cluster] for cluster in np.argsort(-judged.sizes)[:1])
        yield Finding("too_few_clusters", largest, sizes, TRIVIAL.proposition)


def _like_noise(judged: Judgement, names: Sequence[Name]) -> Iterator[Finding]:
    """Other tools call noise 0. Such a cluster is thin, and spread over all the others."""
    graph, sets = judged.survey.graph, members(judged.labels + 1)[1:]
    if len(sets) < 3 or judged.noise:
        return
    for cluster, rows in enumerate(sets[:1]):
        if len(rows) > 2 and judged.kinds[cluster] is not Kind.NATURAL:
            sparseness = float(np.median(graph.spacing[rows]) / np.median(graph.spacing))
            spread = graph.points[rows].var(axis=0).sum() / graph.points.var(axis=0).sum()
            if sparseness > STRAY_SPACING and spread > 1 / 2:
                evidence = {"times_as_sparse": round(sparseness, 1)}
                yield Finding("looks_like_noise", (names[cluster],), evidence)


def _mixed(judged: Judgement, names: Sequence[Name]) -> Iterator[Finding]:
    mixed = np.flatnonzero([kind is Kind.MIXED for kind in judged.kinds])
    order = np.lexsort((-judged.sizes[mixed], judged.measures.broken[mixed] == 0))
    for cluster in mixed[order][:MOST_OF_A_KIND].tolist():
        rows, size = np.flatnonzero(judged.labels == cluster), judged.sizes[cluster]
        evidence: dict[str, float | int] = {"objects": round(size)}
        part = beyond_clean_gap(judged.survey, rows)
        evidence["contact"] = 0 if len(part) else round(judged.measures.cohesion[cluster], 2)
        if len(part := part if len(part) else weakest_seam(judged.survey, rows)[1]):
            evidence["second_part"] = round(size * len(part) / len(rows))
        yield Finding("should_split", (names[cluster],), evidence, _shown(judged, SPLIT))


def _parts(judged: Judgement, names: Sequence[Name]) -> Iterator[Finding]:
    """Each part with the neighbour that it has no gap to, and so on from there."""
    parts = np.flatnonzero([kind is Kind.PART for kind in judged.kinds])
    parts = parts[judged.measures.neighbour[parts] >= 0]
    links = (np.ones(len(parts)), (parts, judged.measures.neighbour[parts]))
    family: Rows = connected_components(sparse.csr_array(links, (len(names),) * 2))[1]
    doubted = np.bincount(family[parts], judged.sizes[parts])
    for chosen in np.argsort(-doubted, kind="stable")[: min(MOST_OF_A_KIND, (doubted > 0).sum())]:
        own = parts[family[parts] == chosen]
        evidence = {
            "parts": int((family == chosen).sum()),
            "contact": round(float(judged.measures.contact[own].min()), 2),
        }
        clusters = tuple(names[cluster] for cluster in np.flatnonzero(family == chosen).tolist())
        yield Finding("should_merge", clusters, evidence, _shown(judged, MERGE))
