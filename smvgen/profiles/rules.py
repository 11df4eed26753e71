"""One short rule for a cluster, such as `income > 40000 and age <= 35`."""

import math
import operator
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from smvgen.arrays import Codes, Flags, Floats, Rows
from smvgen.profiles.clusterwise import from_each_cluster
from smvgen.tables import Original

CONDITIONS = 3
SAMPLE = 4_000
LEAST_SAMPLE = 30
# A longer rule is harder to read, so a condition has to add this much to the F1 score.
LEAST_GAIN = 0.02
_TESTS = {"<=": operator.le, ">": operator.gt, "=": operator.eq, "!=": operator.ne}


@dataclass(frozen=True)
class Rule:
    text: str
    precision: float
    """The share of the objects that meet the rule which are in the cluster."""
    recall: float
    """The share of the cluster that meets the rule."""

    def __str__(self) -> str:
        return self.text


class _Condition(NamedTuple):
    column: int
    test: str
    value: float
    """A threshold, or a place among the column's categories."""


class RuleFinder:
    """Conditions are chosen on a sample. Precision and recall are counted on all objects."""

    def __init__(self, columns: Sequence[Original], codes: Codes, weights: Floats | None) -> None:
        self.columns, self.codes, self.given_weights = columns, codes, weights
        # Noise is sampled like a cluster, because a rule that takes it in is less precise.
        groups = np.maximum(codes, -1) + 1
        if weights is not None:
            groups[weights == 0] = -1
        sizes = np.bincount(groups[groups >= 0])
        self.rows = from_each_cluster(
            groups, np.maximum(sizes * SAMPLE / sizes.sum(), LEAST_SAMPLE)
        )
        sampled = groups[self.rows]
        self.weights: Floats = sizes[sampled] / np.bincount(sampled)[sampled]
        if weights is not None:
            self.weights *= weights[self.rows]
        self._sorted: dict[int, tuple[Rows, Floats]] = {}

    def rule_for(self, code: int, candidates: Sequence[int]) -> Rule | None:
        """None if no condition on the candidate columns helps to tell the cluster."""
        own = self.weights * (self.codes[self.rows] == code)
        chosen: list[_Condition] = []
        score = float(_f1(own.sum(), self.weights.sum(), own.sum()))
        while len(chosen) < CONDITIONS:
            better, added = self._best(own, chosen, candidates)
            conditions = [*chosen, added]
            # The earlier conditions were chosen without the new one, and may now be too tight.
            for place, earlier in enumerate(chosen):
                others = conditions[:place] + conditions[place + 1 :]
                rescored, refitted = self._best(own, others, [earlier.column])
                if rescored > better:
                    better, conditions[place] = rescored, refitted
            if better < score + (LEAST_GAIN if chosen else 1e-9):
                break
            score, chosen = better, conditions
        return self._measured(code, chosen) if chosen else None

    def _best(
        self, own: Floats, given: Sequence[_Condition], candidates: Sequence[int]
    ) -> tuple[float, _Condition]:
        """The condition to add, and the F1 score of the rule with it."""
        inside = self._meeting(given, self.rows)
        options = (self._best_on(column, own, inside) for column in candidates)
        return max(options, key=lambda option: option[0])

    def _best_on(self, column: int, own: Floats, inside: Flags) -> tuple[float, _Condition]:
        order, values = self._in_order(column)
        kept = inside[order]
        order, values = order[kept], values[kept]
        starts = np.append(0, np.flatnonzero(np.diff(values)) + 1)
        if len(starts) < 2:
            return 0.0, _Condition(column, "<=", math.inf)
        hits, totals = (np.add.reduceat(each[order], starts) for each in (own, self.weights))
        all_hits, everything = hits.sum(), totals.sum()
        if not (categorical := bool(self.columns[column].categories)):
            hits, totals = hits.cumsum()[:-1], totals.cumsum()[:-1]
        scores = _f1(np.array([hits, all_hits - hits]), [totals, everything - totals], own.sum())
        negated, at = np.unravel_index(scores.argmax(), scores.shape)
        if categorical:
            condition = _Condition(column, ("=", "!=")[negated], values[starts[at]])
        else:
            threshold = _roundest(*values[starts[at : at + 2]].tolist())
            condition = _Condition(column, ("<=", ">")[negated], threshold)
        return float(scores.max()), condition

    def _in_order(self, column: int) -> tuple[Rows, Floats]:
        if column not in self._sorted:
            values = self.columns[column].values[self.rows].astype(np.float64)
            # A gap sorts last, and meets no condition.
            order = values.argsort()[: np.count_nonzero(~np.isnan(values))]
            self._sorted[column] = order, values[order]
        return self._sorted[column]

    def _meeting(self, conditions: Sequence[_Condition], rows: Any) -> Flags:
        met = np.ones(len(self.codes[rows]), bool)
        for column, test, value in conditions:
            met &= _TESTS[test](self.columns[column].values[rows], value)
        return met

    def _measured(self, code: int, conditions: Sequence[_Condition]) -> Rule:
        met, members = self._meeting(conditions, slice(None)), self.codes == code
        hits = self._total(met & members)
        # Conditions on one column stand together, the lower bound first.
        first = {condition.column: at for at, condition in reversed([*enumerate(conditions)])}
        ordered = sorted(conditions, key=lambda x: (first[x.column], x.test != ">"))
        text = " and ".join(map(self._spelled, ordered))
        return Rule(text, hits / (self._total(met) or 1), hits / self._total(members))

    def _total(self, chosen: Flags) -> float:
        weights = self.given_weights
        return float(np.count_nonzero(chosen) if weights is None else weights[chosen].sum())

    def _spelled(self, condition: _Condition) -> str:
        name, values, categories = self.columns[condition.column]
        if not categories and condition.value == 0 and ((values == 0) | (values == 1)).all():
            return f"{name} = {int(condition.test == '>')}"
        if not categories:
            return f"{name} {condition.test} {repr(condition.value).removesuffix('.0')}"
        test, place = condition.test, int(condition.value)
        if test == "!=" and len(categories) == 2:
            test, place = "=", 1 - place
        return f"{name} {test} {categories[place]}"


def _f1(hits: Any, taken: Any, members: float) -> Floats:
    return np.asarray(2 * hits / np.add(taken, members))


def _roundest(low: float, high: float) -> float:
    """The number with the fewest digits that has `low` at or below it, and `high` above."""
    middle = low / 2 + high / 2
    # Undoing a scale leaves rounding errors, so only whole numbers can be met exactly.
    exact = low.is_integer() and high.is_integer()
    margin = 0 if exact else (high - low) / 100
    coarsest = -math.ceil(math.log10(max(abs(low), abs(high)))) - 1
    for digits in range(coarsest, coarsest + 18):
        for near in (round(middle, digits), round(low, digits)):
            if low + margin <= near < high - margin:
                return near + 0.0
    return low
