import numpy as np
import pytest
from sklearn.cluster import DBSCAN, KMeans
from sklearn.datasets import load_iris, make_circles, make_moons

from smvgen.geometry import Space
from smvgen.structure import assess


def judge(points, labels, columns=()):
    labels = np.asarray(labels, dtype=np.int32)
    return assess(Space.of(points), labels, list(range(labels.max() + 1)), columns)


def faults(points, labels):
    return {name for name, true in judge(points, labels).propositions.items() if true}


def kmeans(points, k):
    return KMeans(k, n_init=3, random_state=0).fit_predict(points)


def blobs(k=4, size=100, dimensions=2):
    classes = np.repeat(np.arange(k), size)
    points = np.random.default_rng(0).normal(size=(len(classes), dimensions))
    points[:, :2] += 10 * np.column_stack(np.divmod(classes, int(np.ceil(np.sqrt(k)))))
    return points, classes


@pytest.mark.parametrize(("size", "dimensions"), [(5, 2), (100, 2), (100, 300), (5000, 8)])
def test_separate_blobs_pass_without_a_word(size, dimensions):
    assert judge(*blobs(4, size, dimensions)).findings == ()


def test_iris_passes_with_three_clusters_and_fails_with_six():
    iris = load_iris()
    for labels in (kmeans(iris.data, 3), iris.target):
        (warning,) = judge(iris.data, labels).findings
        assert (warning.kind, warning.proposition) == ("touching_clusters", None)
    assert faults(iris.data, kmeans(iris.data, 6)) == {"shouldMerge"}


@pytest.mark.parametrize("cloud", ["normal", "uniform", "exponential"])
@pytest.mark.parametrize(("dimensions", "k"), [(1, 3), (2, 2), (2, 5), (20, 2)])
def test_a_cut_of_one_cloud_has_no_natural_gaps(cloud, dimensions, k):
    points = getattr(np.random.default_rng(0), cloud)(size=(500, dimensions))
    (finding,) = judge(points, kmeans(points, k)).findings
    assert (finding.kind, finding.proposition) == ("no_natural_gaps", "noGaps")


def test_joined_blobs_should_split():
    points, classes = blobs()
    (finding,) = judge(points, np.minimum(classes, 2)).findings
    assert (finding.proposition, finding.clusters) == ("shouldSplit", (2,))
    assert (finding.evidence["largest_part"], finding.advice) == (100, "Try k = 4.")


def test_halved_blobs_should_merge():
    points, classes = blobs()
    found = judge(points, 2 * classes + (points[:, 0] % 10 < 5)).findings
    assert {finding.clusters for finding in found} == {(0, 1), (2, 3), (4, 5), (6, 7)}
    assert {(finding.proposition, finding.advice) for finding in found} == {
        ("shouldMerge", "Try k = 4.")
    }


def test_a_small_fault_is_a_warning():
    points, classes = blobs(9)
    classes[(classes == 0) & (points[:, 0] > 0)] = 9
    (finding,) = judge(points, classes).findings
    assert finding.message == "Clusters 0 and 9 have no gap between them."
    assert finding.proposition is None


@pytest.mark.parametrize(
    ("points", "classes"),
    [
        make_moons(400, noise=0.06, random_state=0),
        make_circles(600, noise=0.04, factor=0.5, random_state=0),
    ],
)
def test_curved_clusters_pass_and_straight_cuts_of_them_fail(points, classes):
    assert not faults(points, classes)
    evidence = judge(points, kmeans(points, 2))
    assert evidence.propositions["shouldSplit"]
    assert "DBSCAN" in evidence.findings[0].advice


def test_sparse_spiral_arms_pass():
    classes, along = np.repeat([0, 1, 2], 100), np.tile(np.linspace(2, 9, 100), 3)
    angle = along + classes * 2 * np.pi / 3
    assert not faults(np.column_stack([np.cos(angle), np.sin(angle)]) * along[:, None], classes)


def test_noise_inside_clusters_fails_and_background_noise_does_not():
    points, classes = blobs()
    trimmed = np.where(np.arange(len(classes)) % 3, classes, -1)
    assert faults(points, trimmed) == {"tooMuchNoise"}
    points = np.vstack([points, np.random.default_rng(1).uniform(-10, 20, (60, 2))])
    assert not faults(points, DBSCAN(1).fit_predict(points))


def test_trivial_partitions_fail():
    points, classes = blobs()
    assert "trivialPartition" in faults(points, np.zeros_like(classes))
    assert "trivialPartition" in faults(points, np.arange(len(classes)))
    assert "trivialPartition" in faults(points, np.arange(len(classes)) < 3)
    assert faults(points, np.full_like(classes, -2)) == {"trivialPartition", "tooMuchNoise"}


@pytest.mark.parametrize("size", [100, 1000])
@pytest.mark.parametrize("kind", ["integer", "sheets", "one-hot", "skewed", "repeated"])
def test_the_steps_of_business_columns_are_not_gaps(kind, size):
    points, classes = blobs(3, size)
    levels = np.random.default_rng(1).integers(0, 3, len(classes))
    points = {
        "integer": points.round(),
        "sheets": np.column_stack([points[:, 0].round(), points[:, 1]]),
        "one-hot": np.column_stack([points, np.eye(3)[levels]]),
        "skewed": np.exp(points / 5),
        "repeated": np.repeat(points[::5], 5, axis=0),
    }[kind]
    assert not faults(points, classes)
    assert faults(points, np.minimum(classes, 1)) == {"shouldSplit"}


def test_a_cut_of_uniform_ratings_has_no_gaps():
    points = np.random.default_rng(0).integers(1, 6, (1000, 3))
    assert faults(points, kmeans(points, 3)) == {"noGaps"}


def test_an_unscaled_column_is_reported_first():
    points = np.random.default_rng(0).normal(size=(300, 3)) * [10, 20_000, 1]
    first, second = judge(points, kmeans(points, 3), ["age", "income", "children"]).findings
    assert (first.kind, first.evidence["column"]) == ("dominant_column", "income")
    assert second.proposition == "noGaps"


def test_clusters_far_apart_along_one_column_are_not_blamed_on_its_scale():
    points, classes = blobs(2)
    points[:, 1] += 100 * classes
    assert judge(points, classes).findings == ()


def test_very_many_clusters_are_judged_in_one_region():
    points, classes = blobs(900, 30)
    assert [finding.kind for finding in judge(points, classes).findings] == ["judged_in_part"]
    assert faults(points, 2 * classes + (points[:, 0] % 10 < 5)) == {"shouldMerge"}


@pytest.mark.parametrize("size", [100, 4000])
def test_flipped_labels_are_the_top_suspects(size):
    points, classes = blobs(4, size)
    flipped = np.arange(0, size, size // 10)
    classes[flipped] = 3
    evidence = judge(points, classes)
    assert set(np.argsort(-evidence.suspicion)[:10]) == set(flipped)
    assert evidence.reason(0) == "It is in cluster 3, but no gap parts it from cluster 0."
    assert evidence.reason(size) == "It fits cluster 1."


def test_the_smaller_of_two_joined_blobs_is_suspect():
    points, classes = (values[:360] for values in blobs())
    evidence = judge(points, np.minimum(classes, 2))
    assert (np.argsort(-evidence.suspicion)[:60] >= 300).all()


def test_the_score_prefers_the_natural_partition():
    points, _ = blobs(5)
    assert max(range(2, 10), key=lambda k: judge(points, kmeans(points, k)).score) == 5
    points, classes = make_moons(400, noise=0.06, random_state=0)
    assert all(
        judge(points, classes).score > judge(points, kmeans(points, k)).score for k in (2, 8)
    )
