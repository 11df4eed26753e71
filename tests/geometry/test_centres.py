import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.spatial.distance import cdist

from smvgen.geometry.centres import cluster_means, nearest

SEEDS, FORMS = st.integers(0, 10**6), st.sampled_from([np.asarray, sparse.csr_array])


@given(SEEDS, FORMS, st.sampled_from([1, 2, 9]), st.sampled_from([1, 7, 200, 600]), st.booleans())
def test_nearest_is_the_least_distance(seed, form, features, k, far):
    random = np.random.default_rng(seed)
    offset = 1e9 if far and form is np.asarray else 0
    points, centres = (random.normal(size=(n, features)) + offset for n in (50, k))
    if k > 1:
        centres[0] = 1e20
    wanted = cdist(points, centres)
    found = wanted[np.arange(50), nearest(form(points), centres)]
    np.testing.assert_allclose(found, wanted.min(axis=1), atol=1e-9)


@given(SEEDS, FORMS)
def test_means_leave_out_noise_and_give_an_empty_cluster_zeros(seed, form):
    random = np.random.default_rng(seed)
    values, codes = random.random((12, 3)), random.integers(-2, 4, 12).astype(np.int32)
    wanted = [values[codes == c].mean(axis=0) if c in codes else np.zeros(3) for c in range(5)]
    np.testing.assert_allclose(cluster_means(form(values), codes, 5), wanted)


def test_a_code_past_the_last_cluster_is_refused():
    with pytest.raises(ValueError, match="not below 2"):
        cluster_means(np.ones((3, 1)), np.arange(3), 2)
