"""What the pages' terms mean, for a reader who has met none of them."""

from smvgen.stability import DISSOLVED, STABLE
from smvgen.structure.trust import LIKELY, TRUSTED

TRUST = (
    "From 0 to 1: how likely it is that a cluster is one whole group of the data. "
    f"From {LIKELY} it counts as natural, and from {TRUSTED} you can build on it."
)
STABILITY = (
    "Random parts of the data (resamples) were clustered again. This is a cluster's mean overlap "
    f"with its best match there (Jaccard index), from 0 to 1. From {STABLE} it is stable, and at "
    f"{DISSOLVED} or less it dissolves."
)
SUSPICION = (
    "From 0 to 1: how strongly other ways of clustering disagree with an object's cluster. "
    "It ranks objects, and is not a probability."
)
PARTITION_TRUST = "From 0 to 1: how well the data supports a run's clusters, taken together."
SPEC = "A spec is a rule in temporal logic. A model checker proves it, or finds where it breaks."
DUNN = "The smallest gap between two clusters, over the width of the widest. Higher is better."
CURVES = {
    "Dunn": DUNN,
    "diam": "The width of the widest cluster. Lower is better.",
    "Trust": "That of all the clusters together. Higher is better.",
}

INDICES = {
    "dunn": DUNN,
    "davies_bouldin": "The clusters' spread, over the distance to their rivals. Lower is better.",
    "rmsstd": "The standard deviation inside the clusters. Lower is better.",
    "purity": "The share of objects in their cluster's commonest known class. 1 is best.",
    "entropy": "How mixed the known classes are inside the clusters. 0 is best.",
    "rand": "Of all pairs of objects, those that clusters and classes treat alike. 1 is best.",
    "jaccard": "Of pairs that clusters or classes put together, those that both do. 1 is best.",
    "adjusted_rand": "Agreement with the known classes: 0 by chance, and 1 at best.",
}
MEASURES = {
    "recurrence": "It turns up as a community of near neighbours",
    "confirmation": "Another method finds it too",
    "company": "The other clusters match communities too",
    "cohesion": "It holds together, with no gap inside",
    "contact": "It touches its closest neighbour (0 is a clean gap)",
    "broken": "The share of it that lies beyond a clean gap (0 is best)",
}
STATE_LABELS = {
    "trustUp": "trust did not fall",
    "DunnUp": "Dunn did not fall",
    "diamDown": "diam did not rise",
    "maxDunn": "Dunn is the best of the run",
    "minDiam": "diam is the best of the run",
    "conv": "the algorithm has converged",
    "deal": "every object has been dealt with: none waits for a cluster",
}
