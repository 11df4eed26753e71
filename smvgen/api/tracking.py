"""`track`: follow clusters through periods, and check what happens to them."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, islice, repeat
from pathlib import Path
from typing import Any, NamedTuple

from smvgen import progress
from smvgen.api.checking import labelled
from smvgen.api.modelling import Settings
from smvgen.api.observing import observed
from smvgen.api.periods import Given, given_periods, given_tables
from smvgen.api.timeline import Timeline, is_timeline, open_timeline
from smvgen.diagnosis.answers import decide
from smvgen.diagnosis.findings import SpecResult
from smvgen.engines.choice import EngineChoice, choose_engine
from smvgen.engines.protocol import DEFAULT_TIMEOUT
from smvgen.errors import InputError
from smvgen.model.model import Role
from smvgen.model.own_specs import read_spec
from smvgen.model.rendering import render_model
from smvgen.model.subscripts import cluster_indices
from smvgen.model.timeline import timeline_model
from smvgen.reports.specs import spec_label
from smvgen.tables import Table, read_periods
from smvgen.traces import Trace
from smvgen.tracking import Lineage, extended
from smvgen.tracking.names import with_names

Named = Iterator[tuple[Any, Any]]
"""Periods after their names, or after None."""


class Earlier(NamedTuple):
    """A timeline to carry on."""

    lineage: Lineage
    specs: list[str]


def track(
    periods: Any,
    *,
    time: str | None = None,
    estimator: Any = None,
    metric: Any = None,
    names: Mapping[Any, Any] | None = None,
    specs: Sequence[str] = (),
    engine: EngineChoice = "auto",
    timeout: float = DEFAULT_TIMEOUT,
    **reading: Any,
) -> Timeline:
    """Give the clusters of several periods lasting names, find their events, and check them.

    periods: Reports, Traces or stored runs in the order of time, or a mapping from the periods'
        names to them. The first may be a Timeline or its folder, to carry on with its specs.
    time: the column of periods, if `periods` is or holds a long table. `estimator` then clusters
        each period, unless `labels` names a column. `metric` is as for `verify`, and other
        keywords go to `read_table`.
    names: your own for some lasting clusters, such as {3: "trade"}.
    specs: formulas of your own, such as "AG (alive[2] -> AX alive[2])".
    """
    for keyword, value in {"estimator": estimator, "metric": metric, **reading}.items():
        if time is None and value is not None:
            raise InputError(f"{keyword} is for one long table: give time too.")
    if time is None and hasattr(periods, "columns"):
        raise InputError("For one long table, name its column of periods: track(table, time=...).")
    earlier, named = carried_on(_named(periods, is_table=time is not None))
    if time is not None and (estimator is None) == (reading.get("labels") is None):
        raise InputError("Give either an estimator to cluster each period, or a column of labels.")

    def from_table(data: Any) -> Iterator[Given]:
        assert time is not None
        tables = read_periods(data, time, **reading)
        return given_tables(
            tables, partial(_clustered, estimator, metric), repr((estimator, metric))
        )

    given = given_periods(named, None if time is None else from_table)
    return follow(earlier, given, specs, names or {}, engine, timeout)


def _named(periods: Any, is_table: bool) -> Named:
    """Nothing is taken from a generator before its turn, so that only one period is in memory."""
    if isinstance(periods, Mapping):
        return iter(periods.items())
    several = isinstance(periods, list | tuple if is_table else Iterable)
    return zip(repeat(None), periods if several and not isinstance(periods, str) else [periods])


def carried_on(periods: Named) -> tuple[Earlier, Named]:
    """The timeline that the periods start with, and the other periods."""
    start = list(islice(periods, 1))
    first = start[0][1] if start else None
    if isinstance(first, Timeline):
        lineage, model = first.lineage, first.model
    elif isinstance(first, str | os.PathLike) and is_timeline(first):
        lineage, model = open_timeline(Path(first))
    else:
        return Earlier(Lineage(), []), chain(start, periods)
    own = [SpecResult(x.name, x.text, None) for x in model.specs if x.role is Role.USER]
    return Earlier(lineage, list(map(spec_label, own))), periods


def follow(
    earlier: Earlier,
    given: Iterable[Given],
    specs: Sequence[str],
    names: Mapping[Any, Any],
    engine: EngineChoice,
    timeout: float,
    done: Lineage | None = None,
) -> Timeline:
    """`done` may start with the very periods that are given, which are then not redone."""
    lineage, inherited = earlier
    specs = _combined(inherited, Settings(specs=specs).specs)
    checker = choose_engine(engine)
    with_stability = any("stability" in spec for spec in specs)
    if done and _starts_with(given := list(given), done, with_stability):
        lineage = done
    stored = {period.name: period.key for period in lineage.periods}
    for period in given:
        # A nightly job that is run twice adds nothing the second time.
        if period.name and stored.get(period.name) == period.key:
            continue
        if period.name in stored and period.is_dated:
            raise InputError(f"The timeline already has a period {period.name}, with other data.")
        name = period.name or str(len(lineage.periods) + 1)
        progress.tell(f"Period {name}")
        lineage = extended(lineage, observed(period.run(), name, period.key, with_stability))
    if not lineage.periods:
        raise InputError("There are no periods to follow.")
    named = with_names(lineage, names)
    before, after = (list(cluster_indices(each.names).values()) for each in (lineage, named))
    if inherited and before != after:
        raise InputError(
            "These names would change the i of alive[i], and so the meaning of the timeline's "
            "stored specs. Name the clusters before you add specs."
        )
    lineage = named
    progress.tell("Model checking")
    model = timeline_model(lineage, specs)
    return Timeline.of(lineage, decide(model, render_model(model), checker, timeout))


def _combined(inherited: Sequence[str], new: Sequence[str]) -> list[str]:
    """A new spec takes the place of one with its name."""
    texts = {}
    for text in (*inherited, *new):
        name, formula = read_spec(text)
        texts[name or str(formula)] = text
    return list(texts.values()) if inherited else list(new)


def _starts_with(given: Sequence[Given], done: Lineage, with_stability: bool) -> bool:
    theirs = [(period.name, period.key) for period in done.periods]
    standings = [cluster.standing for period in done.periods for cluster in period.clusters]
    measured = not with_stability or all(x.stability is not None for x in standings)
    return measured and theirs == [(period.name, period.key) for period in given[: len(theirs)]]


def _clustered(estimator: Any, metric: Any, table: Table) -> Trace:
    if estimator is None:
        return labelled(table.labels, table, metric=metric)
    from smvgen.recorders import record  # scikit-learn is slow to import

    return record(estimator, table, metric=metric)
