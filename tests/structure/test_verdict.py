import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.cluster import DBSCAN, KMeans
from sklearn.datasets import load_iris, make_circles, make_moons

from benchmarks.accuracy import balanced_accuracy, cluster_scores, judged_runs, roc_auc_score
from benchmarks.generated import generated_tasks
from smvgen.geometry import Space
from smvgen.structure import TRUSTED, Doubt, assess


def judge(points, labels, columns=(), metric="euclidean"):
    labels = np.asarray(labels, dtype=np.int32)
    return assess(Space.of(points, metric), labels, list(range(labels.max() + 1)), columns)


def faults(points, labels, **options):
    """Empty for a valid partition."""
    evidence = judge(points, labels, **options)
    broken = {name for name, true in evidence.propositions.items() if true}
    return broken | ({"weak"} if evidence.weak else set())


def kinds(points, labels):
    return [cluster.kind for cluster in judge(points, labels).clusters]


def kmeans(points, k):
    return KMeans(k, n_init=3, random_state=0).fit_predict(points)


def blobs(k=4, size=100, dimensions=2, apart=10):
    classes = np.repeat(np.arange(k), size)
    points = np.random.default_rng(0).normal(size=(len(classes), dimensions))
    points[:, :2] += apart * np.column_stack(np.divmod(classes, int(np.ceil(np.sqrt(k)))))
    return points, classes


def test_accuracy_on_generated_tasks_that_the_weights_were_not_fitted_to():
    tasks = [task for task in generated_tasks(seed=7) if len(task.points) <= 1000]
    runs = list(judged_runs("generated", tasks))
    assert balanced_accuracy(runs) > 0.88
    assert roc_auc_score(*cluster_scores(runs)) > 0.95


@pytest.mark.parametrize(("size", "dimensions"), [(5, 2), (100, 2), (100, 300), (5000, 8)])
def test_separate_blobs_are_trusted_without_a_word(size, dimensions):
    evidence = judge(*blobs(4, size, dimensions))
    assert evidence.findings == ()
    assert all(c.trust >= TRUSTED and c.kind == "natural" for c in evidence.clusters)


def test_iris_has_one_trusted_cluster_and_fails_with_six():
    iris = load_iris().data
    trusted = [c.size for c in judge(iris, kmeans(iris, 3)).clusters if c.trust >= TRUSTED]
    assert trusted == [50]
    assert faults(iris, kmeans(iris, 6)) == {"shouldMerge"}


@pytest.mark.parametrize("cloud", ["normal", "uniform", "exponential"])
@pytest.mark.parametrize(("dimensions", "k"), [(3, 3), (2, 2), (2, 5), (20, 2)])
def test_a_cut_of_one_cloud_has_no_natural_gaps(cloud, dimensions, k):
    points = getattr(np.random.default_rng(0), cloud)(size=(500, dimensions))
    (finding,) = judge(points, kmeans(points, k)).findings
    assert (finding.kind, finding.proposition) == ("no_natural_gaps", "noGaps")


@pytest.mark.parametrize("apart", [6, 10])
def test_joined_blobs_are_mixed(apart):
    points, classes = blobs(apart=apart)
    evidence = judge(points, np.minimum(classes, 2))
    (finding,) = evidence.findings
    assert (finding.proposition, finding.clusters) == ("shouldSplit", (2,))
    assert finding.evidence["second_part"] == pytest.approx(100, abs=3)
    assert [cluster.kind for cluster in evidence.clusters] == ["natural", "natural", "mixed"]


def test_halved_blobs_are_parts():
    points, classes = blobs()
    halved = 2 * classes + (points[:, 0] % 10 < 5)
    assert {f.clusters for f in judge(points, halved).findings} == {(0, 1), (2, 3), (4, 5), (6, 7)}
    assert faults(points, halved) == {"shouldMerge"}
    assert set(kinds(points, halved)) == {"part"}


@pytest.mark.parametrize(("k", "proposition"), [(4, "shouldMerge"), (16, None)])
def test_a_halved_blob_weighs_as_much_as_its_objects(k, proposition):
    points, classes = blobs(k)
    classes[(classes == 0) & (points[:, 0] > 0)] = k
    (finding,) = judge(points, classes).findings
    assert (finding.clusters, finding.proposition) == ((0, k), proposition)


@pytest.mark.parametrize(("size", "dimensions"), [(1000, 2), (1000, 20), (100_000, 2)])
def test_a_rare_distant_group_counts_as_a_cluster_and_inside_one(size, dimensions):
    points, classes = blobs(2, size, dimensions, apart=40)
    points[:20, 0] += 40
    assert faults(points, classes) == {"shouldSplit"}
    classes[:20] = 2
    assert not faults(points, classes)
    assert kinds(points, classes) == ["natural"] * 3
    assert not faults(points[:size], classes[:size] // 2)


def test_a_rare_slice_of_a_large_cloud_is_no_group():
    points, classes = blobs(2, 50_000)
    classes[np.argsort(points[:, 0])[:30]] = 2
    assert judge(points, classes).clusters[2].trust < 0.5


@pytest.mark.parametrize(
    ("points", "classes"),
    [
        make_moons(400, noise=0.06, random_state=0),
        make_circles(600, noise=0.04, factor=0.5, random_state=0),
    ],
)
def test_curved_clusters_pass_and_straight_cuts_of_them_fail(points, classes):
    assert not faults(points, classes)
    assert "shouldSplit" in faults(points, kmeans(points, 2))


@pytest.mark.parametrize("size", [100, 1000])
def test_thin_curves_that_run_close_together_pass(size):
    classes, along = np.repeat([0, 1, 2], size), np.tile(np.linspace(2, 9, size), 3)
    angle = along + classes * 2 * np.pi / 3
    assert not faults(np.column_stack([np.cos(angle), np.sin(angle)]) * along[:, None], classes)
    assert not faults(np.column_stack([along + classes * 50 / size, along]), classes)


def test_noise_inside_clusters_fails_and_background_noise_does_not():
    points, classes = blobs()
    trimmed = np.where(np.arange(len(classes)) % 3, classes, -1)
    assert "tooMuchNoise" in faults(points, trimmed)
    points = np.vstack([points, np.random.default_rng(1).uniform(-10, 20, (60, 2))])
    assert not faults(points, DBSCAN(1).fit_predict(points))


def test_noise_that_is_called_cluster_0_is_pointed_out():
    points, classes = blobs(3)
    points = np.vstack([points, np.random.default_rng(1).uniform(-10, 20, (80, 2))])
    found = judge(points, np.r_[classes + 1, [0] * 80]).findings
    assert [f.clusters for f in found if f.kind == "looks_like_noise"] == [(0,)]


def test_trivial_partitions_fail():
    points, classes = blobs()
    for labels in (np.zeros_like(classes), np.arange(len(classes)), np.arange(len(classes)) < 3):
        assert "trivialPartition" in faults(points, labels)
        assert judge(points, labels).trust == 0
    assert faults(points, np.full_like(classes, -2)) == {
        "trivialPartition",
        "tooMuchNoise",
        "noGaps",
    }


@pytest.mark.parametrize("size", [100, 1000])
@pytest.mark.parametrize(
    "kind", ["integer", "sheets", "one-hot", "flag", "skewed", "repeated", "replicates"]
)
def test_the_steps_of_business_columns_are_not_gaps(kind, size):
    points, classes = blobs(3, size)
    random = np.random.default_rng(1)
    repeated = np.repeat(points[::5], 5, axis=0)
    points = {
        "integer": points.round(),
        "sheets": np.column_stack([points[:, 0].round(), points[:, 1]]),
        "one-hot": np.column_stack([points, 3 * np.eye(3)[random.integers(0, 3, len(classes))]]),
        "flag": np.column_stack([points, 10 * (random.random(len(classes)) < 0.03)]),
        "skewed": np.exp(points / 5),
        "repeated": repeated,
        "replicates": repeated + random.normal(0, 0.005, repeated.shape),
    }[kind]
    assert not faults(points, classes)
    assert "shouldSplit" in faults(points, np.minimum(classes, 1))


@pytest.mark.parametrize("coding", ["flag", "one-hot", "number"])
def test_one_coded_column_is_no_evidence(coding):
    random = np.random.default_rng(0)
    points = random.normal(size=(400, 2))
    levels = kmeans(points, 5) if coding == "number" else random.integers(2, size=400)
    coded = np.eye(2)[levels] if coding == "one-hot" else levels[:, None]
    names = ["x", "y", *["code"] * coded.shape[1]]
    evidence = judge(np.column_stack([points, 10 * coded]), levels, names)
    assert evidence.propositions["noGaps"]
    first = evidence.findings[0]
    expected = "copied_labels" if coding == "number" else "dominant_column"
    assert (first.kind, first.evidence["column"]) == (expected, "code")


@pytest.mark.parametrize("metric", ["euclidean", "hamming"])
def test_groups_that_many_categories_agree_on_pass(metric):
    random = np.random.default_rng(0)
    classes = random.integers(3, size=600)
    faithful = random.random((600, 8)) < 0.85
    answers = np.where(faithful, classes[:, None], random.integers(3, size=(600, 8)))
    points = answers if metric == "hamming" else np.eye(3)[answers].reshape(600, -1)
    assert not faults(points, classes, metric=metric)


def test_a_cut_of_uniform_ratings_has_no_gaps():
    points = np.random.default_rng(0).integers(1, 6, (1000, 3))
    assert "noGaps" in faults(points, kmeans(points, 3))


@pytest.mark.parametrize("metric", ["cityblock", "chebyshev", "canberra"])
def test_a_matrix_that_is_not_euclidean_gets_no_invented_gaps(metric):
    points, classes = blobs(3, 50, apart=25)
    assert not faults(cdist(points + 50, points + 50, metric), classes, metric="precomputed")


def test_one_huge_value_hides_nothing_and_is_named():
    points, classes = blobs(4, 100, 4)
    points[7, 2], classes[7] = 1e20, 4
    (finding,) = judge(points, classes).findings
    assert (finding.kind, finding.evidence["object"]) == ("extreme_value", 7)
    assert not faults(points, classes)


def test_an_unscaled_column_is_reported_first():
    points = np.random.default_rng(0).normal(size=(300, 3)) * [10, 20_000, 1]
    first, second = judge(points, kmeans(points, 3), ["age", "income", "children"]).findings
    assert (first.kind, first.evidence["column"]) == ("dominant_column", "income")
    assert second.proposition == "noGaps"


def test_clusters_far_apart_along_one_column_are_not_blamed_on_its_scale():
    points, classes = blobs(2)
    points[:, 1] += 100 * classes
    assert judge(points, classes).findings == ()


def test_very_many_clusters_are_judged_in_part():
    points, classes = blobs(2000, 20)
    evidence = judge(points, classes)
    assert [finding.kind for finding in evidence.findings] == ["judged_in_part"]
    assert evidence.trust > TRUSTED and not evidence.weak
    assert judge(points, classes // 2).trust < 0.5


@pytest.mark.parametrize("size", [100, 4000])
def test_flipped_labels_are_the_only_suspects(size):
    points, classes = blobs(4, size)
    flipped = np.arange(0, size, size // 10)
    classes[flipped] = 3
    found = judge(points, classes).suspicion
    assert set(np.argsort(-found.scores)[:10]) == set(flipped)
    assert set(np.flatnonzero(found.doubts != Doubt.NONE)) == set(flipped)
    assert (found.rivals[flipped] == 0).all()


def test_the_smaller_of_two_joined_blobs_is_suspect():
    points, classes = (values[:360] for values in blobs())
    scores = judge(points, np.minimum(classes, 2)).suspicion.scores
    assert (np.argsort(-scores)[:60] >= 300).all()


def test_trust_prefers_the_natural_partition():
    points, _ = blobs(5)
    assert max(range(2, 10), key=lambda k: judge(points, kmeans(points, k)).trust) == 5


def test_clusters_in_a_thin_background_that_is_called_noise_pass():
    points, classes = blobs(3, 150, apart=25)
    background = np.random.default_rng(1).uniform(-15, 40, (150, 2))
    assert not faults(np.vstack([points, background]), np.r_[classes, [-1] * 150])


@pytest.mark.parametrize("dimensions", [2, 20])
def test_two_joined_blobs_among_many_fail_the_run(dimensions):
    points, classes = blobs(30, 100, dimensions)
    assert faults(points, np.maximum(classes, 1) - 1) == {"shouldSplit"}


def test_a_wide_column_that_the_clusters_ignore_is_not_blamed():
    points = np.random.default_rng(0).random((400, 2)) * [4, 1]
    assert "dominant_column" not in {f.kind for f in judge(points, np.arange(400) % 2).findings}
