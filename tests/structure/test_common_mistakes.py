import numpy as np
import pytest
from sklearn.cluster import KMeans

import smvgen


@pytest.mark.parametrize(
    ("groups", "k", "verdict"), [(4, 5, "invalid"), (5, 7, "invalid"), (12, 13, "valid")]
)
def test_a_cluster_too_many_fails_only_among_a_few(groups, k, verdict):
    X = np.random.default_rng(0).normal(size=(200 * groups, 2))
    X[:, 0] += 15 * np.repeat(np.arange(groups), 200)
    estimator = KMeans(k, n_init=5, random_state=0)
    structure = smvgen.verify(estimator, X, engine="explicit").structure
    assert structure.verdict == verdict
    assert structure.findings[0].advice == f"Try k = {groups}."


def test_clusters_that_repeat_a_category_lead_the_report():
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.random((300, 3)), np.eye(2)[rng.integers(2, size=300)]])
    report = smvgen.verify(KMeans(2, n_init=5), X, engine="explicit")
    assert report.structure.findings[0].evidence["column"] in (3, 4)
    assert "is the same throughout each cluster" in report.to_dict()["summary"]
