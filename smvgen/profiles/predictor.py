"""Raw rows -> the clusters of a run."""

import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from smvgen.arrays import NOISE, Codes, Flags
from smvgen.errors import InputError, option
from smvgen.geometry.blocks import dense
from smvgen.geometry.centres import TREE_DIMENSIONS, cluster_means, nearest
from smvgen.profiles.clusterwise import from_each_cluster
from smvgen.profiles.familiarity import Familiarity
from smvgen.profiles.fitted import Fitted
from smvgen.profiles.nearest import Landmarks, Recogniser
from smvgen.profiles.regions import Labeller, labeller_for
from smvgen.tables import Table, read_new_rows
from smvgen.traces import Trace

# A fit may stop before its last few objects have moved. With more, the method is the wrong one.
MOST_EXCEPTIONS = 0.01
MOST_MEANS = 1_000
LANDMARKS = 20_000
WITNESSES = 25


class Method(NamedTuple):
    codes_of: Callable[[Any], Codes]
    words: str
    """They follow "A new row goes to"."""
    recogniser: Recogniser | None = None
    """Of the run's objects that `codes_of` might not give their own cluster."""


@dataclass(frozen=True, eq=False)
class Predictor:
    trace: Trace
    fitted: Fitted

    def prepared(self, rows: Any, **reading: Any) -> Table:
        """The rows as the clusterer would have seen them. `reading` is for `read_new_rows`."""
        steps = self.trace.origin.steps
        if self.trace.source.columns:  # a Pipeline without any may want just such dictionaries
            taken = (getattr(step, "feature_names_in_", ()) for step in self.fitted.steps[:1])
            rows = _tabulated(rows, [*self.trace.source.columns, *next(taken, ())])
        if steps and self.fitted.steps:
            from smvgen.profiles.pipelines import through_steps

            table = through_steps(rows, self.fitted.steps, self.trace.source, **reading)
            _require_finite(table.features)
        elif steps:
            why = self.fitted.lacks or f"Its Pipeline's fitted {', '.join(steps)} was not kept."
            raise InputError(
                f"This run cannot place new rows. {why} Use `predict` on the report that "
                "smvgen.verify returns for the Pipeline."
            )
        else:
            table = read_new_rows(rows, self.trace.source, **reading)
        return replace(table, features=self._like_the_run(table.features))

    def predict(self, rows: Any) -> Codes:
        preparation = self.trace.source.preparation
        # Dropping a row would shift every later label.
        missing = "error" if preparation and preparation.missing == "drop" else None
        try:
            table = self.prepared(rows, missing=missing)
        except InputError as error:
            if option("missing", "drop") not in str(error):
                raise
            raise InputError(f"{error} That is for `assign`: `predict` drops no row.") from None
        return self.codes_of(table.features)

    def codes_of(self, features: Any) -> Codes:
        method = self.method
        codes = method.codes_of(features)
        if method.recogniser:
            known, objects = method.recogniser.find(features)
            codes[known] = self.trace.history.final[objects]
        return codes

    def unfamiliar(self, features: Any) -> Flags:
        return self._familiarity.unfamiliar(features)

    @cached_property
    def method(self) -> Method:
        """The first that gives the run's own objects their clusters, or else their neighbours'."""
        space, own = self.trace.space, self.trace.history.final
        if "cores" in self.fitted.regions:
            # Only a border object can be nearer to a core of another cluster than to its own.
            others = np.setdiff1d(np.arange(len(space)), self.fitted.regions["cores"])
            method = self._in_codes(*labeller_for(self.fitted.regions, space))
            return method._replace(recogniser=Recogniser(space, others) if len(others) else None)
        for method in self._candidates():
            with suppress(ValueError, TypeError):  # an estimator's predict may want more than rows
                exceptions = np.flatnonzero(method.codes_of(space.points) != own)
                if not len(exceptions):
                    return method
                if len(exceptions) <= MOST_EXCEPTIONS * len(own):
                    return method._replace(recogniser=Recogniser(space, exceptions))
        return self._by_nearest_object()

    def _candidates(self) -> Iterator[Method]:
        space, own = self.trace.space, self.trace.history.final
        euclidean = space.metric in ("euclidean", "sqeuclidean")
        if self.fitted.regions and euclidean:
            yield self._in_codes(*labeller_for(self.fitted.regions, space))
        if hasattr(self.fitted.clusterer, "predict"):
            yield self._in_codes(self._ask_clusterer, "where the estimator predicts")
        present = np.flatnonzero(np.bincount(own[own >= 0])).astype(np.int32)
        if euclidean and 0 < len(present) <= MOST_MEANS and own.min() >= 0:
            means = cluster_means(space.points, own, present[-1] + 1)[present]
            yield Method(lambda rows: present[nearest(rows, means)], "the nearest mean")

    def _ask_clusterer(self, features: Any) -> NDArray[Any]:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "X does not have valid feature names")
            rows = features.astype(self.trace.origin.dtype, copy=False)
            return np.asarray(self.fitted.clusterer.predict(rows))

    def _in_codes(self, labeller: Labeller, words: str) -> Method:
        """A label that no cluster of the run has is no cluster of it."""

        @cache
        def codes() -> dict[Any, int]:
            # The clusters may have been renamed, so some of their objects tell each one's label.
            own = self.trace.history.final
            rows = from_each_cluster(own, WITNESSES)
            labels = labeller(self.trace.space.points[rows]).tolist() if len(rows) else []
            votes = Counter(zip(labels, own[rows].tolist(), strict=True))
            return dict(sorted(votes, key=votes.__getitem__)) | {NOISE: NOISE}

        def codes_of(features: Any) -> Codes:
            labels = labeller(features)
            if labels.dtype.kind != "i" or labels.min(initial=0) < NOISE:
                distinct, places = np.unique(labels, return_inverse=True)
            else:  # far quicker than sorting; noise indexes from the end
                distinct, places = np.append(np.arange(labels.max(initial=0) + 1), NOISE), labels
            return np.array([codes().get(x, NOISE) for x in distinct.tolist()], np.int32)[places]

        return Method(codes_of, words)

    def _by_nearest_object(self) -> Method:
        space, own = self.trace.space, self.trace.history.final
        rows, words = np.arange(len(space)), "the cluster of the nearest object"
        has_tree = space.metric == "euclidean" and space.points.shape[1] <= TREE_DIMENSIONS
        if len(space) > LANDMARKS and not has_tree:
            groups = np.maximum(own, NOISE) + 1
            quotas = np.maximum(np.bincount(groups) * LANDMARKS / len(own), 20)
            rows = from_each_cluster(groups, quotas)
            words += f" in a sample of {len(rows):,}"
        codes_of = partial(_of_nearest, Landmarks(space, rows), own)
        return Method(codes_of, words, Recogniser(space, np.arange(len(space))))

    @cached_property
    def _familiarity(self) -> Familiarity:
        return Familiarity(self.trace.space, self.trace.history.final)

    def _like_the_run(self, features: Any) -> Any:
        points = self.trace.space.points
        if features.shape[1] != points.shape[1]:
            wanted = "features"
            if self.trace.space.metric == "precomputed":
                wanted = "objects, and a new row is its distance to each of them"
            raise InputError(
                f"The new rows have {features.shape[1]:,} columns, but the run has "
                f"{points.shape[1]:,} {wanted}."
            )
        if sparse.issparse(points):
            return sparse.csr_array(features, dtype=np.float64)
        return dense(features).astype(np.float64, copy=False)


def _tabulated(rows: Any, columns: Sequence[str]) -> Any:
    """A service gets its rows as JSON: a dictionary for each, or one of columns."""
    is_series = hasattr(rows, "iloc") and rows.ndim == 1
    if is_series and any(column in rows.index for column in columns):  # one row of a frame
        rows = rows.to_dict()
    if isinstance(rows, Mapping) and not any(map(np.ndim, rows.values())):
        rows = [rows]
    if isinstance(rows, list) and rows and all(isinstance(row, Mapping) for row in rows):
        names = dict.fromkeys(name for row in rows for name in row)
        rows = {name: [row.get(name) for row in rows] for name in names}
    if not isinstance(rows, Mapping):
        return rows
    import pyarrow as pa

    try:
        return pa.table({str(name): values for name, values in rows.items()})
    except (pa.ArrowException, TypeError) as error:
        raise InputError(f"The new rows do not make a table: {error}.") from error


def _of_nearest(landmarks: Landmarks, codes: Codes, features: Any) -> Codes:
    return codes[landmarks.nearest(features)[0]]


def _require_finite(features: Any) -> None:
    if not np.isfinite(features.sum()):
        row = np.flatnonzero(~np.isfinite(features.sum(axis=1)))[0]
        raise InputError(f"New row {row} (from 0) has a gap that the Pipeline's steps do not fill.")
