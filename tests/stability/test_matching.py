"""The Jaccard indices, against sets."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.cluster.hierarchy import linkage

from smvgen.stability.design import Subsample
from smvgen.stability.matching import SMALLEST_BRANCH, best_in_partition, best_in_tree

N = 30


def drawn(rng):
    clusters = rng.integers(-1, 3, N).astype(np.int32)
    return Subsample(np.arange(N), clusters, rng.uniform(0.1, 3, N), 4, 0.5, 0)


def by_sets(sample, groups):
    def weight(rows):
        return sample.weights[list(rows)].sum()

    clusters = [set(np.flatnonzero(sample.clusters == code)) for code in range(4)]
    return [
        max(weight(own & group) / weight(own | group) for group in groups) if own else np.nan
        for own in clusters
    ]


@settings(derandomize=True, max_examples=30)
@given(st.integers(0, 10**6))
def test_the_best_match_in_a_partition(seed):
    rng = np.random.default_rng(seed)
    sample, labels = drawn(rng), rng.choice([-3, -1, 0, 4, 9], N)
    groups = [set(np.flatnonzero(labels == label)) for label in (0, 4, 9)]
    np.testing.assert_allclose(best_in_partition(sample, labels), by_sets(sample, groups))


@settings(derandomize=True, max_examples=30)
@given(st.integers(0, 10**6))
def test_the_best_match_in_a_tree(seed):
    rng = np.random.default_rng(seed)
    sample = drawn(rng)
    merges = linkage((sample.clusters + rng.normal(size=N))[:, None])[:, :2].astype(int).tolist()
    branches = [{row} for row in range(N)]
    for first, second in merges:
        branches.append(branches[first] | branches[second])
    large = [branch for branch in branches if len(branch) >= SMALLEST_BRANCH]
    np.testing.assert_allclose(best_in_tree(sample, merges), by_sets(sample, large))
