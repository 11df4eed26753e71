"""The data of a comparison, which every run shares."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from smvgen.arrays import Codes
from smvgen.geometry.reading import space_of
from smvgen.geometry.space import Space
from smvgen.indices import external_indices
from smvgen.recorders.inspection import is_pipeline, last_step
from smvgen.recorders.job import NotReplayable
from smvgen.recorders.registry import recorder_for
from smvgen.tables import Table, in_order_of
from smvgen.tables.memory import several
from smvgen.traces import Trace
from smvgen.traces.spelling import encode_classes


@dataclass(frozen=True, eq=False)
class Data:
    given: Any
    """As it came, for the user's estimators: a Pipeline may mend what smvgen would refuse."""
    table: Table | None
    space: Space | None
    """None, like the table, if there are only Pipelines."""
    metric: Any
    """None leaves each estimator its own."""
    recorders: dict[type, Callable[..., Any]]
    """The user's own, which another process would not know."""
    labelled: Callable[..., Trace]
    """How `verify` makes a run of final labels."""
    _spaces: dict[tuple[str, str], Space] = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        X: Any,
        algorithms: Sequence[Any],
        metric: Any,
        noise: Any,
        labelled: Callable[..., Trace],
    ) -> "Data":
        recorders = _registered_recorders(algorithms)
        if all(map(is_pipeline, algorithms)):
            return cls(X, None, None, metric, recorders, labelled)
        table, space = space_of(X, metric or "euclidean")
        table = replace(table, noise=(*table.noise, *several(noise)))
        return cls(X, table, space, metric, recorders, labelled)

    def classes(self, truth: Any) -> Codes | None:
        """The known classes, given or the table's own. A wrong length is refused now."""
        if truth is None and isinstance(self.given, Table):
            truth = self.given.truth
        if truth is None:
            return None
        classes = encode_classes(in_order_of(self.given, truth, "known classes"))
        if self.space:
            external_indices(classes, np.zeros(len(self.space), np.int32))
        return classes

    def trace_of(self, labels: Any) -> Trace:
        return self.labelled(labels, self.table, metric=self.metric)

    def sharing(self, trace: Trace) -> Trace:
        """Runs that saw the same data through the same metric get one Space, and so its work."""
        return replace(trace, space=self._spaces.setdefault(view_of(trace), trace.space))


def view_of(trace: Trace) -> tuple[str, str]:
    return trace.data_digest, trace.space.distance.as_json()


def _registered_recorders(estimators: Sequence[Any]) -> dict[type, Callable[..., Any]]:
    recorders = {}
    for clusterer in map(last_step, estimators):
        with suppress(NotReplayable):
            if isinstance(recorder := recorder_for(clusterer), partial):
                recorders[type(clusterer)] = recorder.args[0]
    return recorders
