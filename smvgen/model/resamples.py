"""The propositions about resamples, which branch from the end of the first run."""

import numpy as np

from smvgen.arrays import Floats
from smvgen.model.model import Model, Proposition, Resampling, as_ranges
from smvgen.model.specs import UNMEASURED, UNSTABLE_LOST
from smvgen.stability.resamples import STABLE, column_means


def resample_propositions(model: Model) -> dict[str, Proposition]:
    if (resampling := model.resampling) is None:
        return {}
    states, everywhere = np.array(model.resample_states), ((0, model.n_states - 1),)
    means = mean_jaccard(resampling)
    stable, lost = means >= STABLE, _jaccard(resampling) < STABLE
    propositions = {
        "resampled": Proposition(as_ranges(model.resample_states), "this is a resample"),
        UNSTABLE_LOST: Proposition(
            as_ranges(states[(lost & ~stable).any(axis=1)].tolist()),
            "a cluster that is not stable did not come back in this resample",
        ),
        UNMEASURED: Proposition(
            everywhere if len(means) == 0 or np.isnan(means).any() else (),
            "there is no cluster, or one that is in no resample",
        ),
    }
    for number, state in enumerate(model.resample_states):
        propositions[f"resample[{number}]"] = Proposition(((state, state),), f"resample {number}")
    clusters = list(enumerate(zip(resampling.indices, resampling.clusters, strict=True)))
    for column, (index, name) in clusters:
        meaning = f"the mean Jaccard of cluster {name}, {means[column]:.3f}, is at least {STABLE}"
        propositions[f"stable[{index}]"] = Proposition(everywhere * bool(stable[column]), meaning)
    for column, (index, name) in clusters:
        meaning = (
            f"cluster {name} did not come back in this resample: its Jaccard is under {STABLE}"
        )
        where = as_ranges(states[lost[:, column]].tolist())
        propositions[f"lost[{index}]"] = Proposition(where, meaning)
    return propositions


def mean_jaccard(resampling: Resampling) -> Floats:
    """nan for a cluster that is in no resample."""
    return column_means(_jaccard(resampling))


def _jaccard(resampling: Resampling) -> Floats:
    shape = len(resampling.jaccard), len(resampling.clusters)
    return np.array(resampling.jaccard, np.float64).reshape(shape)
