"""What would be better: one round of a repair, and a run with the k or eps that it suggests."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from smvgen import progress
from smvgen.geometry.blas import one_blas_thread
from smvgen.repairing.extension import extended
from smvgen.repairing.proposals import Proposals
from smvgen.repairing.search import better_partition
from smvgen.structure import TRUSTED
from smvgen.structure.judgement import Judgement, judge, judge_from
from smvgen.structure.sampling import Sampler
from smvgen.traces import Trace
from smvgen.traces.clusters import compacted

if TYPE_CHECKING:
    from smvgen.repairing.trials import Trial


class Advice(NamedTuple):
    repaired: Judgement | None
    trial: "Trial | None" = None


@one_blas_thread()
def advise(trace: Trace) -> Advice:
    progress.tell("Trying what would be better")
    sampler = Sampler.of(trace.space, compacted(trace.history.final)[0], trace.sample_weight)
    judged = judge_from(sampler)
    trusted = judged.cluster_trust >= TRUSTED
    proposed = better_partition(Proposals(judged, trusted, np.zeros_like(trusted)))
    if proposed is None:
        return Advice(None)
    labels = extended(sampler, judged.survey, proposed, np.empty(0, np.intp))
    repaired = judge(trace.space, compacted(labels)[0], trace.sample_weight)
    if repaired.trust <= judged.trust:
        return Advice(None)
    if judged.is_valid or not trace.origin.parameters:
        return Advice(repaired)
    from smvgen.repairing.trials import better_setting  # scikit-learn is slow to import

    return Advice(repaired, better_setting(trace, sampler, judged, len(repaired.sizes)))
