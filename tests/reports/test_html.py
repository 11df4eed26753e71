import json
import math
import re
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.spatial.distance import pdist, squareform
from sklearn.cluster import KMeans
from sklearn.datasets import load_iris

import smvgen
from smvgen.geometry.space import Space
from smvgen.reports import scene, wording
from smvgen.reports.html.charts import chart, padded, ticks
from smvgen.reports.html.states import state_chain
from smvgen.reports.projection import project
from smvgen.tables import Source
from smvgen.traces import History, Trace

IRIS = load_iris().data
LIMIT = 5_000_000


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = [], [], ""
        self.feed(html)
        found = re.search(r'id="view-data">(.*?)</script>', html, re.S)
        self.view = found and json.loads(found[1])
        self.ids = {value for name, value in self.attributes if name == "id"}

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes += attributes

    def handle_data(self, data):
        if self.lasttag not in ("script", "style"):
            self.text += data


def check(trace, **options):
    return smvgen.check(trace, engine="explicit", **options)


def restless(n, k, iterations, moves, **source):
    """A run in which random objects jump to random clusters."""
    rng = np.random.default_rng(0)
    codes = (np.arange(n) % k).astype(np.int32)

    def assignments():
        for _ in range(iterations):
            yield codes
            codes[rng.integers(0, n, moves)] = rng.integers(0, k, moves)

    space = Space.of(rng.random((n, 2)))
    return Trace(History.of_codes(assignments()), space, True, source=Source(**source))


def test_the_page_opens_with_the_summary_and_holds_every_part():
    report = smvgen.verify(
        KMeans(5, init="random", n_init=1, random_state=0),
        IRIS,
        restarts=2,
        specs=["AG !changed"],
        engine="explicit",
    )
    html = report.to_html()
    page = Page(html)
    assert page.text.index(wording.summary(report)) < page.text.index("Structure")
    assert {"explorer", "states", "suspects", "specs", "restarts", "indices", "model"} <= page.ids
    assert report.smv in page.text
    assert all(finding.message in page.text for finding in report.structure.findings)
    assert not {name for name, _ in page.attributes} & {"src", "href", "style"}
    assert html == report.to_html()


@pytest.mark.parametrize(
    ("checks", "absent"), [(["process"], "suspects"), (["structure"], "states"), ([], "states")]
)
def test_a_check_that_was_left_out_is_said_to_be(checks, absent):
    page = Page(check(restless(30, 3, 4, 3), checks=checks).to_html())
    assert "not checked" in page.text
    assert absent not in page.ids


@given(
    st.integers(1, 7).flatmap(
        lambda n: st.tuples(
            st.lists(st.lists(st.integers(-2, 3), min_size=n, max_size=n), min_size=1, max_size=5),
            st.lists(st.lists(st.integers(0, 2), min_size=3, max_size=3), min_size=n, max_size=n),
        )
    ),
    st.integers(1, 3),
)
def test_the_view_replays_any_small_run(run, width):
    history, points = run
    trace = Trace.from_labels(history, np.array(points)[:, :width])
    report = check(trace, checks=["process"])
    html = report.to_html()
    view = Page(html).view
    rows = [int(name.removeprefix("row ")) for name in view["ids"]]
    codes = np.full(len(rows), -2)
    assert sorted(rows) == list(range(len(points)))
    for (_, objects, changes), expected in zip(
        view["frames"], trace.history.assignments(), strict=True
    ):
        codes[objects] = changes
        assert codes.tolist() == expected[rows].tolist()
    assert [s["iteration"] for s in view["stops"] if s["violation"]] == report.process.violations
    assert sorted(rows[slot] for slot in view["named"]) == report.process.objects
    assert not re.search(r"NaN|nan%|[ML]nan", html.split("<main>")[1].split("<footer>")[0])


def test_users_text_stays_text():
    text = '</script><img src=x onerror=alert(1)><!--"&amp;\u202e\ud800'
    trace = restless(20, 2, 4, 4, name=text, columns=(text, text), ids=[text] * 20)
    trace = replace(trace, history=replace(trace.history, names=(text, text + "2")))
    report = check(trace, checks=["process"])
    html = report.to_html()
    page = Page(html)
    assert "img" not in page.tags
    assert page.tags.count("script") == 2
    assert '</script><img src=x onerror=alert(1)><!--"&amp;\\u202e' in page.text
    assert page.view["ids"][0].startswith("</script><img")
    assert "\u202e".encode() not in html.encode()
    assert dict(Page(report._repr_html_()).attributes)["srcdoc"] == html


def test_a_large_restless_run_is_sampled_with_its_suspects_and_movers():
    ids = [f"{'<' * 300}{row}" for row in range(6000)]
    report = check(restless(6000, 3, 2, 5))
    long = restless(6000, 3, 700, 3000, ids=ids)
    flat = (1.0,) * 700
    run = replace(report.model.runs[0], dunn=flat, diam=flat, moved=(1,) * 700)
    model = replace(report.model, runs=(run,))
    report = replace(report, traces=(long,), model=model, process=None, smv='"' * 10**7)
    html = report.to_html()
    page, shown = Page(html), scene.scene_of(report)
    assert len(html.encode()) < LIMIT
    assert f"A sample of {len(shown.rows):,} of the 6,000 objects" in page.text
    assert "of the 700 iterations" in page.text
    assert "The middle is left out" in page.text
    assert shown.rows[:20].tolist() == [suspect.object for suspect in report.suspects(20)]


def test_rare_movers_are_in_the_sample():
    report = check(restless(30_000, 4, 4, 2), checks=["process"])
    rows = scene.scene_of(report).rows
    assert len(set(rows)) == len(rows) == scene.OBJECTS
    assert all(np.isin(step.rows, rows).all() for step in report.trace.history.steps[1:])


def test_the_states_of_a_long_run_are_few_and_cover_it():
    report = check(restless(12, 4, 600, 2), checks=["process"])
    nodes = state_chain(report.model, report.process)
    assert len(nodes) <= 25
    assert [i for node in nodes for i in range(node.first, node.last + 1)] == list(range(1, 601))
    assert next(node.first for node in nodes if node.violation) == report.process.violations[0]


def test_a_curve_keeps_its_spike_and_shows_infinity_and_gaps():
    values = np.ones(30_000)
    values[12_345] = 9
    heights = [float(y) for y in re.findall(r" ([\d.]+)", chart(values, []).path)]
    assert len(heights) < 1_500
    assert min(heights) < 10
    odd = chart([1, 2, math.nan, math.inf, 3], [3])
    assert odd.path.count("M") == 2
    assert odd.up[-1].label == "∞"
    assert odd.has_gaps


@given(st.lists(st.floats(-1e140, 1e140), min_size=1, max_size=3))
def test_ticks_lie_on_the_axis_and_differ(values):
    marks = ticks(*padded(np.array(values), 0.04), 6)
    assert 1 <= len(marks) <= 7
    assert len({label for _, label in marks}) == len(marks)
    assert all(-1 <= at <= 101 for at, _ in marks)


@pytest.mark.parametrize("form", ["dense", "far", "sparse", "precomputed"])
def test_flat_data_keeps_its_distances(form):
    rng = np.random.default_rng(0)
    flat = rng.normal(size=(700, 2)) * [2, 1]
    points = flat @ np.linalg.qr(rng.normal(size=(9, 2)))[0].T + 1
    space = {
        "dense": lambda: Space.of(points),
        "far": lambda: Space.of(points + 1e9),
        "sparse": lambda: Space.of(sparse.csr_array(points)),
        "precomputed": lambda: Space.of(squareform(pdist(points)), "precomputed"),
    }[form]()
    before = space.points.copy()
    projection = project(space, np.arange(700))
    assert np.allclose(pdist(projection.points), pdist(flat), atol=1e-5)
    assert form == "precomputed" or "100%" in projection.note
    assert (space.points != before).sum() == 0


def test_cosine_data_is_drawn_by_direction():
    points = project(Space.of([[1, 2], [10, 20], [2, 1]], "cosine"), np.arange(3)).points
    assert np.allclose(points[0], points[1])
    assert not np.allclose(points[0], points[2])
