"""A repair: better partitions, reached in steps after none of which the trust is lower."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import count
from typing import NamedTuple

import numpy as np

from smvgen import progress
from smvgen.arrays import NOISE, Codes, Flags, Rows
from smvgen.geometry.blas import one_blas_thread
from smvgen.repairing.changes import Action, Flows
from smvgen.repairing.extension import extended
from smvgen.repairing.proposals import Proposals
from smvgen.repairing.search import better_partition, is_over_cap
from smvgen.structure import TRUSTED
from smvgen.structure.judgement import Judgement, judge_from
from smvgen.structure.sampling import Sampler
from smvgen.traces import History, Origin, Trace
from smvgen.traces.clusters import compacted
from smvgen.traces.content import REPAIR
from smvgen.traces.history import Name

MOST_ROUNDS = 3


class Obstacle(StrEnum):
    """Why a run was left as it is."""

    ALL_KEPT = "all_kept"
    CAP = "cap"
    ONE_CLOUD = "one_cloud"
    NOTHING_BETTER = "nothing_better"


class _State(NamedTuple):
    codes: Codes
    used: Rows
    """The code of each of the judged clusters."""
    sampler: Sampler
    judged: Judgement


@dataclass(frozen=True, eq=False)
class _Mender:
    trace: Trace
    pinned: Collection[int]
    most_clusters: int | None

    def state(self, codes: Codes) -> _State:
        clusters, used = compacted(codes)
        sampler = Sampler.of(self.trace.space, clusters, self.trace.sample_weight)
        return _State(codes, used, sampler, judge_from(sampler))

    def round(self, start: _State, kept: Collection[int], first_free: int) -> list[_State]:
        """The states on the way to a better partition, or none."""
        pinned = np.isin(start.used, list(self.pinned))
        proposals = Proposals(start.judged, np.isin(start.used, list(kept)), pinned)
        proposed = better_partition(proposals, self.most_clusters)
        if proposed is None:
            return []
        groups = extended(start.sampler, start.judged.survey, proposed, np.flatnonzero(pinned))
        flows = Flows.of(start.codes, groups)
        final = _inherited_codes(flows, kept, first_free)
        states = [self.state(codes[flows.of_objects]) for codes in _stages(flows, final)]
        return self._rising(start, states)

    def _rising(self, start: _State, states: list[_State]) -> list[_State]:
        """Up to the most trusted. A stage that would lower the trust is taken with the next."""
        allowed = [s for s in states if not is_over_cap(s.judged, self.most_clusters)]
        last = max(reversed(allowed), key=lambda state: state.judged.trust, default=start)
        if last.judged.trust <= start.judged.trust:
            return []
        path = [start]
        for state in states[: [state is last for state in states].index(True)]:
            if path[-1].judged.trust <= state.judged.trust <= last.judged.trust:
                path.append(state)
        return [*path[1:], last]


@one_blas_thread()
def mend(trace: Trace, pinned: Collection[int], most_clusters: int | None) -> Trace | Obstacle:
    """A trace whose first iteration is the run's end. `pinned` holds codes of its clusters."""
    mender, names = _Mender(trace, pinned, most_clusters), trace.history.names
    state = mender.state(np.maximum(trace.history.final, NOISE))
    assignments, trusts, kept = [state.codes], [state.judged.trust], set(pinned)
    for _ in range(MOST_ROUNDS):
        progress.tell("Looking for a better partition")
        kept |= set(state.used[state.judged.cluster_trust >= TRUSTED].tolist())
        all_kept = kept >= set(state.used.tolist()) and not state.judged.lost.any()
        first_free = max(len(names), *(int(codes.max()) + 1 for codes in assignments))
        path = [] if all_kept else mender.round(state, kept, first_free)
        if not path:
            break
        assignments += [step.codes for step in path]
        trusts += [step.judged.trust for step in path]
        state = path[-1]
    if len(assignments) > 1:
        return _as_trace(trace, assignments, trusts)
    if is_over_cap(state.judged, most_clusters):
        return Obstacle.CAP
    if all_kept:
        return Obstacle.ALL_KEPT
    return Obstacle.ONE_CLOUD if state.judged.is_one_cloud else Obstacle.NOTHING_BETTER


def _inherited_codes(flows: Flows, kept: Collection[int], first_free: int) -> Codes:
    """For each flow, its new cluster's code: that of a cluster it comes from, if one is left."""
    family_flows = [own for action, own in flows.families() if action not in _LOOSE]
    entries = np.concatenate([*family_flows, np.empty(0, np.intp)])
    is_kept = np.isin(flows.sources[entries], list(kept))
    heirs, bequeathed = {NOISE: NOISE}, set()
    for entry in entries[np.lexsort((-flows.sizes[entries], ~is_kept))]:
        source, target = int(flows.sources[entry]), int(flows.targets[entry])
        if target not in heirs and source not in bequeathed:
            heirs[target] = source
            bequeathed.add(source)
    orphans = [target for target in np.unique(flows.targets).tolist() if target not in heirs]
    heirs |= dict(zip(orphans, count(first_free)))
    return np.array([heirs[target] for target in flows.targets.tolist()], np.int32)


_LOOSE = (Action.SETTLE, Action.MOVE)


def _stages(flows: Flows, final: Codes) -> Iterator[Codes]:
    """For each flow, its code after the merges, after the splits too, and so on."""
    families, main = list(flows.families()), flows.main_flows(flows.sources)
    codes, done = flows.sources.astype(np.int32), np.zeros(len(final), bool)
    for action in Action:
        for taken, entries in families:
            done[entries] |= taken is action
        # Until they are moved, a cluster's stragglers go with the bulk of it.
        stragglers: Flags = done[main] & (flows.sources != NOISE)
        staged = np.select([done, stragglers], [final, final[main]], codes)
        if (staged != codes).any():
            yield (codes := staged)


def _as_trace(trace: Trace, assignments: list[Codes], trusts: list[float]) -> Trace:
    history = History.of_codes(assignments)
    names = _with_new(trace.history.names, len(history.names))
    parameters = {"of": trace.origin.algorithm, "trust": trusts}
    origin = Origin(REPAIR, parameters, dtype=trace.origin.dtype, steps=trace.origin.steps)
    unfitted = replace(trace, estimator=None, memberships=None, growing=False, converged=True)
    return replace(unfitted, history=replace(history, names=names), origin=origin)


def _with_new(names: Sequence[Name], total: int) -> tuple[Name, ...]:
    """No name is used again, so that an old one never means another cluster."""
    numbers = [name for name in names if isinstance(name, int)]
    if len(numbers) == len(names):
        fresh: Iterator[Name] = count(max([*numbers, NOISE]) + 1)
    else:
        fresh = (name for name in map("new {}".format, count(1)) if name not in names)
    return (*names, *(next(fresh) for _ in range(total - len(names))))
