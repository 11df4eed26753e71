"""The bounds on which the exactness of the indices rests."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from smvgen.geometry import Space
from smvgen.geometry.coordinates import Coordinates
from smvgen.geometry.distances import SparseDistances, distances_in


@st.composite
def points(draw):
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    X = rng.normal(size=(200, draw(st.sampled_from([1, 3, 50]))))
    X *= 10.0 ** rng.integers(0, draw(st.sampled_from([1, 9])), (200, 1))
    return (X + draw(st.sampled_from([0, 1e9]))) * draw(st.sampled_from([1, 1e-25, 1e25]))


def all_pairs(distances, n=200):
    return distances.pairs(*np.indices((n, n)).reshape(2, -1)).reshape(n, n)


@given(X=points(), precise=st.booleans())
def test_tiles_are_within_their_stated_error(X, precise):
    distances, rows = distances_in(Space.of(X))[0], np.arange(len(X))
    scores, error = distances.tiles(rows, rows, precise=precise)(slice(None), slice(None))
    assert abs(scores - all_pairs(distances)).max() <= error


@given(X=points())
def test_sparse_tiles_are_within_their_stated_error(X):
    distances, rows = SparseDistances(sparse.csr_array(X[:30]), 2), np.arange(30)
    scores, error = distances.tiles(rows, rows)(slice(None), slice(None))
    assert abs(scores - all_pairs(distances, 30)).max() <= error


@given(X=points(), metric=st.sampled_from(["manhattan", "euclidean"]))
def test_projections_and_radii_bound_every_distance(X, metric):
    distances = distances_in(Space.of(X, metric))[0]
    space = distances.coordinates
    exact = all_pairs(distances) ** (1 / space.power)
    heights, radii = space.split(X).heights, space.radii(X, X[0])
    assert (abs(heights[:, None] - heights) <= exact + 2 * space.slack(np.arange(200))).all()
    assert (exact <= radii[:, None] + radii).all()


def test_equal_points_still_split_in_two():
    X = np.ones((10, 2))
    assert Coordinates(X, 2).split(X).lower.sum() == 5
