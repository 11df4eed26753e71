import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.spatial.distance import pdist, squareform

import smvgen
from smvgen.reports.axes import Axis
from smvgen.reports.html.charts import axis_ticks
from smvgen.reports.palette import look_of
from smvgen.reports.projection import COLUMNS, MAP, OVERVIEW, project
from smvgen.reports.routes import routes_of
from smvgen.traces.history import Moves
from tests.reports.pages import blobs


def projected(points, labels=None, **options):
    labels = np.zeros(points.shape[0], int) if labels is None else labels
    return project(smvgen.Trace.from_labels([labels], points, **options), np.arange(len(labels)))


def coordinates(plane):
    return np.column_stack([plane.across.values, plane.up.values])


def test_many_clusters_in_many_columns_are_parted_by_the_map():
    points, classes = blobs(26, 16, spread=2)
    found = projected(points, classes)
    separation = {plane.name: plane.separation(classes) for plane in found.planes}
    assert found.best.name == MAP
    assert separation[MAP] > 0.95 and separation[OVERVIEW] < 0.75
    assert len({look_of(code) for code in range(140)}) == 140


def test_the_map_is_the_same_whatever_the_labels():
    points, classes = blobs(26, 16, 6, spread=2)
    shuffled = np.random.default_rng(0).permutation(classes)
    first, second = (projected(points, labels).planes[-1] for labels in (classes, shuffled))
    assert first.name == MAP
    assert np.array_equal(coordinates(first), coordinates(second))
    assert second.separation(shuffled) < 0.2


@pytest.mark.parametrize("scale", ["none", "standard", "minmax", "log"])
def test_the_columns_that_part_the_clusters_are_drawn_in_the_users_units(scale):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.uniform(1, 9, (200, 5)), columns=list("abcde"))
    rich, owns = rng.random((2, 200)) < 0.5
    frame["income"] = np.where(rich, 80_000, 900) + rng.uniform(0, 500, 200)
    frame["car"] = np.where(owns, "YES", "NO")
    table = smvgen.read_table(frame, categorical="car", scale=scale)
    name, across, up, _ = projected(table, 2 * rich + owns).best
    assert (name, across.name, up.name) == (COLUMNS, "income", "car")
    assert np.allclose(across.values, frame["income"])
    assert [label for _, label in axis_ticks(up)] == ["NO", "YES"]
    assert ((up.places > 0.5) == owns).all()
    for at, label in axis_ticks(across):
        value = float(label.replace(",", ""))
        assert ((100 * across.places > at) == (frame["income"] > value)).mean() > 0.97


@pytest.mark.parametrize("form", ["dense", "far", "sparse", "precomputed"])
def test_flat_data_keeps_its_distances(form):
    rng = np.random.default_rng(0)
    flat = rng.normal(size=(700, 2)) * [2, 1]
    points = flat @ np.linalg.qr(rng.normal(size=(9, 2)))[0].T + 1
    data = {
        "dense": lambda: points,
        "far": lambda: points + 1e9,
        "sparse": lambda: sparse.csr_array(points),
        "precomputed": lambda: squareform(pdist(points)),
    }[form]()
    plane = projected(data, metric=form if form == "precomputed" else "euclidean").planes[-1]
    drawn, true = pdist(coordinates(plane)), pdist(flat)
    assert plane.to_scale
    assert np.allclose(drawn / drawn.mean(), true / true.mean(), atol=1e-5)


def test_cosine_data_is_spread_by_direction():
    rows = np.array([[1, 2, 0], [10, 20, 0], [2, 1, 1]])
    points = coordinates(projected(rows, metric="cosine").planes[-1])
    assert np.allclose(points[0], points[1])
    assert not np.allclose(points[0], points[2])


def test_a_wild_value_does_not_squeeze_the_others():
    axis = Axis("age", np.r_[np.linspace(20, 80, 200), 999_999, np.nan])
    assert np.ptp(axis.places[:200]) > 0.9
    assert axis.places[200:].tolist() == [1, 0]
    assert "(2) lie on the edge" in axis.remark


@given(st.lists(st.floats(-1e100, 1e100) | st.just(np.nan), min_size=1, max_size=9), st.booleans())
def test_any_values_have_places_in_their_order(values, logarithmic):
    axis = Axis("x", np.array(values), logarithmic=logarithmic)
    known = np.isfinite(axis.drawn)
    assert (np.diff(axis.places[known][np.argsort(axis.drawn[known])]) >= 0).all()
    assert all(-1 <= at <= 101 for at, _ in axis_ticks(axis))


@given(st.lists(st.tuples(st.integers(-2, 2), st.integers(-2, 2))))
def test_routes_hold_every_move_once_with_the_busiest_first(pairs):
    before, after = np.array(pairs, np.int32).reshape(-1, 2).T
    routes = routes_of(Moves(np.arange(len(pairs)), before, after))
    found = {row: (x.before, x.after) for x in routes for row in x.rows.tolist()}
    sizes = [len(route.rows) for route in routes]
    assert found == dict(enumerate(pairs))
    assert len(routes) == len(set(pairs)) and sizes == sorted(sizes, reverse=True)
