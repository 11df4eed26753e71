import numpy as np
import pytest
from scipy.spatial.distance import pdist

from smvgen import index_curves


@pytest.mark.parametrize("seed", range(3))
def test_thousands_of_small_moves(seed):
    """Only runs this long let the records lag."""
    rng = np.random.default_rng(seed)
    home = np.repeat(np.arange(40), 2)
    X = 3.0 * home[:, None] + rng.random((80, 2))
    history = np.tile(home, (3_000, 1))
    history[np.arange(3_000), rng.integers(80, size=3_000)] += 1
    distances, (a, b) = pdist(X), np.triu_indices(80, 1)
    together = history[:, a] == history[:, b]
    diam = np.where(together, distances, 0).max(axis=1)
    gap = np.where(together, np.inf, distances).min(axis=1)
    np.testing.assert_allclose(index_curves(X, history), [gap / diam, diam], rtol=1e-12)
