"""How clusters divide from one partition to the next, in words."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from smvgen.comparing.runs import Flow, Level
from smvgen.reports.phrases import counted, joined
from smvgen.traces.history import Name

Families = dict[Name | None, list[Name | None]]
_CHANGES_NAMED = 8
_CLUSTERS_NAMED = 6


def changes(level: Level) -> str:
    """What became of the clusters of the level before."""
    children = _by_main_end((flow.after, flow.before) for flow in level.flows)
    parents = _by_main_end((flow.before, flow.after) for flow in level.flows)
    told = list(_events(children, parents))
    explained = sum(flow.objects for flow in level.flows if _is_main(flow, children, parents))
    if others := sum(group.size for group in level.groups) - explained:
        told.append(f"{counted(others, 'object')} moved otherwise")
    if len(told) > _CHANGES_NAMED:
        told[_CHANGES_NAMED:] = [f"and {len(told) - _CHANGES_NAMED:,} more"]
    return "; ".join(told or ["the same clusters"]) + "."


def _by_main_end(pairs: Iterable[tuple[Name | None, Name | None]]) -> Families:
    """The groups at one end of the flows, listed under the other end of their largest."""
    main: dict[Name | None, Name | None] = {}
    for own, other in pairs:
        main.setdefault(own, other)
    families: Families = defaultdict(list)
    for own, other in main.items():
        families[other].append(own)
    return dict(families)


def _is_main(flow: Flow, children: Families, parents: Families) -> bool:
    """Whether a sentence covers it. None says that a cluster shed some noise, or took some in."""
    makes_heir = flow.after in children.get(flow.before, ())
    ends_source = flow.before in parents.get(flow.after, ())
    if (flow.before is None) == (flow.after is None):
        return makes_heir or ends_source
    return makes_heir if flow.before is None else ends_source


def _events(children: Families, parents: Families) -> Iterator[str]:
    """Noise neither splits nor merges."""
    for parent, family in children.items():
        heirs = [heir for heir in family if heir is not None]
        if parent is None and heirs:
            yield f"noise becomes {joined(heirs, _CLUSTERS_NAMED)}"
        elif len(heirs) > 1:
            yield f"{parent} splits into {joined(heirs, _CLUSTERS_NAMED)}"
    for heir, family in parents.items():
        sources = [source for source in family if source is not None]
        if heir is None and sources:
            yield f"{joined(sources, _CLUSTERS_NAMED)} become{'s' * (len(sources) == 1)} noise"
        elif len(sources) > 1:
            yield f"{joined(sources, _CLUSTERS_NAMED)} merge into {heir}"
