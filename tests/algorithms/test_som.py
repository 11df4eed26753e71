import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from smvgen.algorithms import SOM
from smvgen.algorithms.som import starting_units


@given(st.integers(0, 10**6), st.integers(1, 4), st.integers(1, 4), st.sampled_from([0, 1e6]))
def test_each_epoch_is_kohonens_batch_update(seed, rows, columns, origin):
    X = np.random.default_rng(seed).normal(size=(60, 3)) + origin
    places = np.argwhere(np.ones((rows, columns)))
    units = starting_units(X, (rows, columns), np.random.RandomState(seed))
    som = SOM(grid=(rows, columns), max_iter=3, sigma=1.2, final_sigma=0.3, random_state=seed)
    for width, labels in zip((1.2, 0.6, 0.3), som.iterate(X), strict=True):
        winners = places[cdist(X, units).argmin(axis=1)]
        pulls = np.exp(-cdist(places, winners, "sqeuclidean") / (2 * width**2))
        units = pulls @ X / pulls.sum(axis=1, keepdims=True)
        distances = cdist(X, units)
        np.testing.assert_allclose(distances[range(60), labels], distances.min(axis=1), atol=1e-6)
    np.testing.assert_allclose(som.cluster_centers_, units, atol=1e-6)
    assert som.quantization_error_ == pytest.approx(distances.min(axis=1).mean())


@pytest.mark.parametrize("seed", range(3))
def test_neighbours_on_the_map_are_neighbours_in_the_data(seed):
    X = np.random.default_rng(seed).random((2_000, 2))
    som = SOM(grid=(6, 6), random_state=seed).fit(X)
    first, second = cdist(X, som.cluster_centers_).argsort(axis=1)[:, :2].T
    steps = np.abs(np.subtract(divmod(first, 6), divmod(second, 6))).max(axis=0)
    assert (steps == 1).mean() > 0.95
    np.testing.assert_array_equal(som.predict(X), som.labels_)


@pytest.mark.parametrize(("units", "grid"), [(1, (1, 1)), (7, (1, 7)), (12, (3, 4))])
def test_the_units_make_the_squarest_grid(units, grid):
    assert SOM(units).fit(np.eye(5)).grid_ == grid
