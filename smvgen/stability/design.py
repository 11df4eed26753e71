"""How large the resamples are, how many there may be, and the draw itself."""

from dataclasses import dataclass, replace

import numpy as np

from smvgen.arrays import NOISE, Codes, Floats, Rows
from smvgen.geometry.population import Population

HALF = 0.5
# A resample holds half of the objects or, in large data, a tenth of them within these bounds.
SMALLEST_SAMPLE, LARGEST_SAMPLE = 2_000, 10_000
# A cluster is drawn more densely than the rest if fewer of its objects than this would be seen.
FEWEST_MEMBERS = 20
# From here on, all the refits together should cost no more than a few fits to all the objects.
LARGE_DATA = 20_000
# Below that they may see this many objects, or fewer if those have over 32 features.
CHEAP_OBJECTS = 100_000


@dataclass(frozen=True, eq=False)
class Subsample:
    rows: Rows
    """In a random order, which matters to algorithms such as BIRCH."""
    clusters: Codes
    weights: Floats
    """What each row stands for: 1 for one object that was drawn at the usual rate."""
    n_clusters: int
    share: float
    seed: int


@dataclass(frozen=True, eq=False)
class Design:
    population: Population
    share: float
    """The usual chance that an object is drawn."""
    chances: Floats
    """For each entry of the population: higher in rare clusters."""
    most_resamples: int

    @classmethod
    def of(cls, population: Population, least_share: float, features: int) -> "Design":
        sizes = population.sizes
        objects = sizes.sum()
        bounded = np.clip(objects / 10, SMALLEST_SAMPLE, LARGEST_SAMPLE)
        share = min(HALF, max(bounded / objects, least_share))
        by_cluster = np.clip(FEWEST_MEMBERS / np.maximum(sizes, 1), share, HALF)
        by_cluster[NOISE] = share
        most = _most_resamples(objects, float(by_cluster @ sizes), features)
        return cls(population, float(share), by_cluster[population.clusters], most)

    def at_most(self, resamples: int) -> "Design":
        return replace(self, most_resamples=min(self.most_resamples, resamples))

    def draw(self, seed: int, number: int) -> Subsample:
        population, rng = self.population, np.random.default_rng([seed, number])
        entries = np.empty(0, np.intp)
        while len(entries) < min(2, len(population.rows)):
            entries, counts = self._toss(rng)
        order = rng.permutation(len(entries))
        entries, counts = entries[order], counts[order]
        weights = counts * population.weights[entries] * (self.share / self.chances[entries])
        return Subsample(
            population.rows[entries],
            population.clusters[entries],
            weights,
            population.n_clusters,
            self.share,
            seed=int(rng.integers(2**31)),
        )

    def _toss(self, rng: np.random.Generator) -> tuple[Rows, Rows]:
        """A coin for each object: the entries that were drawn, and how many objects of each."""
        counts = self.population.counts
        if counts.max() == 1:  # far quicker than a binomial
            entries = np.flatnonzero(rng.random(len(counts), np.float32) < self.chances)
            return entries, counts[entries]
        drawn = rng.binomial(counts, self.chances)
        return np.flatnonzero(drawn), drawn[drawn > 0]


def _most_resamples(objects: float, sampled: float, features: int) -> int:
    if objects >= LARGE_DATA:
        # A refit's fixed costs are about those of the smallest sample's objects.
        return int(np.clip(1.6 * objects / (sampled + SMALLEST_SAMPLE), 5, 40))
    return int(np.clip(CHEAP_OBJECTS / sampled / max(features / 32, 1), 20, 100))
