"""How clusters divide from one partition to the next, in words."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from smvgen.comparing.runs import Flow, Level
from smvgen.reports.phrases import counted, joined
from smvgen.traces.history import Name

Families = dict[Name | None, list[Name | None]]
_CHANGES_NAMED = 8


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
    return flow.after in children.get(flow.before, ()) or flow.before in parents.get(flow.after, ())


def _events(children: Families, parents: Families) -> Iterator[str]:
    for parent, heirs in children.items():
        if parent is None and (born := [heir for heir in heirs if heir is not None]):
            yield f"noise becomes {_named(born)}"
        elif len(heirs) > 1:
            yield f"{parent} splits into {_named(heirs)}"
    for heir, sources in parents.items():
        if heir is None and (gone := [source for source in sources if source is not None]):
            yield f"{_named(gone)} become{'s' * (len(gone) == 1)} noise"
        elif len(sources) > 1:
            yield f"{_named(sources)} merge into {heir}"


def _named(names: Iterable[Name | None]) -> str:
    return joined(["noise" if name is None else name for name in names], 6)
