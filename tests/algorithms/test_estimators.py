import subprocess
import sys

import numpy as np
import pytest
from sklearn.utils.estimator_checks import check_estimator

from smvgen.algorithms import SOM, FuzzyCMeans, Louvain, PreClustering
from smvgen.errors import InputError


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize(
    "estimator",
    [
        SOM(),
        FuzzyCMeans(),
        Louvain(),
        PreClustering(),
        PreClustering("mosorov"),
        PreClustering("modified"),
    ],
    ids=repr,
)
def test_scikit_learns_own_checks_pass(estimator):
    check_estimator(estimator)


@pytest.mark.parametrize(
    ("estimator", "cause"),
    [
        (SOM(grid=3), "rows, columns"),
        (SOM(grid=(2, 0)), "side of grid"),
        (SOM(sigma=0), "sigma"),
        (FuzzyCMeans(9), "too few"),
        (FuzzyCMeans(update="other"), "bezdek, tutorial"),
        (FuzzyCMeans(init=np.ones((2, 2))), "shape"),
        (FuzzyCMeans(tol=np.nan), "tol"),
        (Louvain(0), "resolution"),
        (Louvain(n_neighbors=0), "n_neighbors"),
        (PreClustering("gap"), "valley, mosorov, modified"),
    ],
)
def test_bad_parameters_are_named(estimator, cause):
    with pytest.raises(InputError, match=cause):
        estimator.fit(np.eye(5))


def test_membership_summaries_need_no_scikit_learn():
    code = "import sys, smvgen.algorithms.memberships; assert 'sklearn' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)
