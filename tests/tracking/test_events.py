import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.datasets import make_circles
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import smvgen
from smvgen import InputError, Trace
from smvgen.archives import read_archive, write_archive
from smvgen.tracking import Lineage, Observed, Standing, extended

A, B, C, D = (0, 0), (12, 0), (0, 12), (14, 15)


def blobs(centres, seed, names=None, size=80, ids=None):
    """A frame and its labels. `names` says what each blob is called."""
    random = np.random.default_rng(seed)
    sizes = np.broadcast_to(size, len(centres))
    points = np.repeat(centres, sizes, axis=0) + random.normal(size=(sizes.sum(), 2))
    frame = pd.DataFrame(points, columns=["x", "y"])
    if ids is not None:
        frame.index = pd.Index([f"C{number}" for number in ids], name="customer")
    return frame, np.repeat(range(len(centres)) if names is None else names, sizes)


def followed(*periods, lineage=None):
    lineage = lineage or Lineage()
    for period in periods:
        trace = period if isinstance(period, Trace) else Trace.from_labels([period[1]], period[0])
        standings = [Standing()] * len(set(trace.final_labels) - {-1})
        lineage = extended(lineage, Observed(str(len(lineage.periods) + 1), "", trace, standings))
    return lineage


def events(*periods):
    return [tuple(event[:4]) for period in followed(*periods).periods for event in period.events]


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.integers(0, 999), st.permutations([0, 1, 2]), st.sampled_from([15, 80, 900]))
def test_sampling_and_renumbering_are_no_events(seed, names, size):
    later = followed(blobs([A, B, C], seed), blobs([A, B, C], seed + 1, names, size)).periods[1]
    assert later.events == ()
    assert [names[cluster.name] for cluster in later.clusters] == [0, 1, 2]


@pytest.mark.parametrize(
    ("later", "expected"),
    [
        (blobs([A, B, C, D], 1, [3, 0, 1, 2]), [("born", [], [3])]),
        (blobs([A, C], 1), [("died", [1], [])]),
        (blobs([A, B, D], 1), [("died", [2], []), ("born", [], [3])]),
        (blobs([A, B, C], 1, [0, 0, 1]), [("merged", [0, 1], [0])]),
        (blobs([A, B, (-1.5, 12), (1.5, 12)], 1, size=40), [("split", [2], [2, 3])]),
        (blobs([A, B, (-5, 12), (5, 12)], 1, size=40), [("split", [2], [2, 3])]),
        (blobs([A, B, (0, 13.2)], 1), [("drifted", [2], [2])]),
        (blobs([A, B, (0, 18)], 1), [("drifted", [2], [2])]),
        (blobs([A, B, C], 1, size=[400, 30, 80]), []),
        (blobs([A, B, C], 1, [0, -1, 1]), [("died", [1], [])]),
        (blobs([A], 1, [-1]), [("died", [name], []) for name in range(3)]),
    ],
)
def test_exactly_the_planted_event(later, expected):
    assert events(blobs([A, B, C], 0), later) == [(2, *event) for event in expected]


def test_the_largest_piece_keeps_the_name():
    sizes = [30, 200, 60, 80]
    first, second = blobs([A, B, C, D], 0, [5, 5, 5, 2], sizes), blobs([A, B, C, D], 1, size=sizes)
    later = followed(first, second).periods[1]
    assert later.names == [6, 5, 7, 2] and later.events[0][:4] == (2, "split", [5], [5, 7, 6])


def test_rings_with_one_centre_are_told_apart():
    first, second = (make_circles(400, noise=0.03, factor=0.4, random_state=s) for s in (0, 1))
    lineage = followed(first, (second[0], 1 - second[1]))
    assert (lineage.periods[1].names, lineage.periods[1].events) == ([1, 0], ())


def test_a_moved_border_is_no_drift():
    points = np.random.default_rng(0).uniform(size=(2, 2_000, 2))
    assert events((points[0], points[0, :, 0] > 0.42), (points[1], points[1, :, 0] > 0.58)) == []


def test_a_new_cut_through_the_same_data_is_told_from_a_change_in_the_data():
    def recut(first, second):
        return [(event.kind, event.recut) for event in followed(first, second).periods[1].events]

    together, apart = blobs([A, B, C], 0, [0, 1, 1]), blobs([A, B, C], 1)
    assert recut(together, apart) == [("split", True)]
    assert recut(apart, together) == [("merged", True)]
    parted = blobs([A, B, (-3, 12), (3, 12)], 2, size=40)
    assert recut(apart, parted) == [("split", False)]
    assert recut(parted, apart) == [("merged", False)]


def test_a_slow_drift_adds_up():
    lineage = followed(*(blobs([A, (12 + 0.2 * day, 0)], day, size=600) for day in range(5)))
    (event,) = (event for period in lineage.periods for event in period.events)
    (shift,) = event.columns
    assert (event.kind, event.after, event.since, shift.column) == ("drifted", [1], 1, "x")
    assert shift.before == pytest.approx(12, abs=0.15) and shift.after > 12.4


def test_a_cluster_that_comes_back_has_its_old_name():
    layouts = [A, B, C], [A, B], [A, B, D], [C, A, B, D]
    assert events(*(blobs(layout, seed) for seed, layout in enumerate(layouts))) == [
        (2, "died", [2], []),
        (3, "born", [], [3]),
        (4, "born", [], [2]),
    ]


def test_words_last_as_names():
    lineage = followed(
        blobs([A, B], 0, ["gold", "basic"]), blobs([A, B, C, D], 1, ["basic", "x", "gold", "new"])
    )
    assert lineage.periods[1].names == ["gold", 2, "new", "basic"]


@pytest.mark.parametrize("how", ["standard", "minmax", "log", "pipeline"])
def test_periods_scaled_apart_are_compared_in_one_space(how):
    def run(centres, seed, columns):
        frame, labels = blobs(centres, seed)
        frame = ((frame + 20) * [1000, 1])[columns]
        if how == "pipeline":
            kmeans = KMeans(len(centres), n_init=5, random_state=0)
            return smvgen.record(make_pipeline(StandardScaler(), PCA(2), kmeans), frame)
        return Trace.from_labels([labels], smvgen.read_table(frame, scale=how))

    found = events(run([A, B, C], 0, ["x", "y"]), run([A, B, C, (60, 40)], 1, ["y", "x"]))
    assert found == [(2, "born", [], [3])]


def test_columns_and_categories_may_come_and_go():
    def run(seed, plans, **more):
        frame, labels = blobs([A, B, C][: len(plans)], seed)
        frame = frame.assign(plan=np.array(plans)[labels], year=2020 + seed, **more)
        return Trace.from_labels([labels], smvgen.read_table(frame, categorical=["plan"]))

    later = followed(run(0, ["b", "c"]), run(1, ["b", "c", "a"], extra=0.5)).periods[1]
    assert [event.kind for event in later.events] == ["born"]
    assert later.notes == ("Not compared, since only one of two periods has it: extra.",)
    other = blobs([A, B], 0)
    with pytest.raises(InputError, match="Period 2: It has no column in common"):
        followed(other, (other[0].add_prefix("new_"), other[1]))


def test_ids_say_who_moved_joined_and_left():
    sizes = [79, 81, 80]
    ids = [*range(1, 80), 0, *range(80, 239), 999]
    later = followed(
        blobs([A, B, C], 0, ids=range(240)), blobs([A, B, C], 1, [2, 0, 1], sizes, ids)
    ).periods[1]
    assert later.events == () and later.turnover == (238, 1, 1, 1)
    assert later.moves.unpacked()["id"].to_pylist() == ["C0", "C999", "C239"]
    assert (0, 1, 1) in later.flows


def test_ids_follow_a_cluster_that_no_place_could():
    first = blobs([A, B, C], 0, ids=range(240))
    assert events(first, blobs([A, B, (90, 90)], 1, ids=range(240))) == [(2, "drifted", [2], [2])]
    absorbed = blobs([A, B, B], 1, [0, 1, 1], ids=range(240))
    assert events(first, absorbed) == [(2, "merged", [1, 2], [1])]


def test_a_few_shared_ids_and_meaningless_ones_make_no_event():
    first = blobs([A, B, C], 0, ids=range(240))
    assert events(first, blobs([A, B, C], 1, ids=[*range(100), *range(500, 640)])) == []
    assert events(first, blobs([A, B, C], 1, ids=np.random.default_rng(0).permutation(240))) == []


def test_row_numbers_are_never_ids(tmp_path):
    frames = [blobs([A, B], 0), blobs([B, A], 1)]
    for frame, _ in frames:
        frame.index = frame.index + 5
    frames[1][0].to_csv(tmp_path / "later.csv")
    lineage = followed(*frames, (smvgen.read_table(tmp_path / "later.csv"), frames[1][1]))
    assert [period.names for period in lineage.periods] == [[0, 1], [1, 0], [1, 0]]
    assert not any(period.has_ids for period in lineage.periods)


def test_distance_matrices_need_ids():
    def run(seed, named):
        frame, labels = blobs([A, B], seed, [seed, 1 - seed], 20, range(40))
        matrix = pd.DataFrame(cdist(frame, frame), frame.index, frame.index)
        return Trace.from_labels([labels], matrix if named else matrix.values, metric="precomputed")

    assert followed(run(0, True), run(1, True)).periods[1].names == [1, 0]
    with pytest.raises(InputError, match="distance matrix"):
        followed(run(0, False), run(1, False))


@pytest.mark.parametrize("form", ["sparse", "cosine", "gower", "chebyshev"])
def test_a_stored_lineage_goes_on_as_it_would_have(form, tmp_path):
    def run(centres, seed):
        frame, labels = blobs(np.add(centres, 8), seed)
        if form == "sparse":
            return Trace.from_labels([labels], sparse.csr_array(frame.values))
        return Trace.from_labels([labels], frame, metric=form)

    with (tmp_path / "lineage.npz").open("wb") as file:
        write_archive(followed(run([A, B, C], 0), run([A, B], 1)), file)
    lineage = followed(run([C, B, A], 2), lineage=read_archive(Lineage, tmp_path / "lineage.npz"))
    assert [x[:4] for period in lineage.periods for x in period.events] == [
        (2, "died", [2], []),
        (3, "born", [], [2]),
    ]
