"""Does each cluster come back when the algorithm is run on other samples?"""

from smvgen.stability.resamples import DISSOLVED, STABLE, Resamples
from smvgen.traces import Trace

__all__ = ["DISSOLVED", "STABLE", "Resamples", "resample"]


def resample(
    trace: Trace, seed: int = 0, n_jobs: int | None = None, most: int | None = None
) -> Resamples:
    """How well each final cluster comes back when the run is repeated on random subsamples.

    The answer depends on the seed, but not on the order of the rows or on `n_jobs`.
    `most` keeps to the first so many resamples, for a rough answer.
    """
    from smvgen.stability.resampling import refit_on_samples  # scikit-learn is slow to import

    return refit_on_samples(trace, seed, n_jobs, most)
