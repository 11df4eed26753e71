import math
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.cluster import KMeans
from sklearn.datasets import load_iris

import smvgen
from smvgen.algorithms import FuzzyCMeans
from smvgen.reports import scene, wording
from smvgen.reports.axes import padded
from smvgen.reports.html import profiles, roster
from smvgen.reports.html.charts import chart, ticks
from smvgen.reports.html.states import state_chain
from smvgen.traces import Trace
from tests.reports.pages import Page, blobs, check, restless

IRIS = load_iris().data
LIMIT = 5_000_000


def test_the_page_answers_the_questions_in_order():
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
    order = [
        "clusters",
        "repair",
        "explorer",
        "suspects",
        "process",
        "restarts",
        "specs",
        "model",
        "states",
    ]
    assert [name for name in page.ids if name in order] == order
    assert len(set(page.ids)) == len(page.ids)
    assert {link.removeprefix("#") for link in page.values("href")} <= set(page.ids)
    assert all(cluster.rule in page.text for cluster in report.clusters)
    assert report.advice and all(note.replace("`", "") in page.text for note in report.advice)
    prose = page.text[: page.text.index("The SMV text")]
    assert not re.search("Definition 3|Algorithm 3|contact|share.of.pairs", prose)
    assert report.smv in page.text
    assert all(finding.message in page.text for finding in report.structure.findings)
    assert not {name for name, _ in page.attributes} & {"src", "style"}
    assert html == report.to_html()


@pytest.mark.parametrize(
    ("checks", "absent"), [(["process"], "suspects"), (["structure"], "states"), ([], "states")]
)
def test_a_check_that_was_left_out_is_said_to_be(checks, absent):
    page = Page(check(restless(30, 3, 4, 3), checks=checks).to_html())
    assert "not checked" in page.text
    assert absent not in page.ids


@settings(max_examples=25)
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
    rows, run = view["drawn"], view["run"]
    codes = np.full(len(rows), -2)
    assert sorted(rows) == list(range(len(points)))
    for (_, objects, changes), expected in zip(
        run["frames"], trace.history.assignments(), strict=True
    ):
        codes[objects] = changes
        assert codes.tolist() == expected[rows].tolist()
        assert set(map(str, changes)) <= set(view["clusters"])
    assert [s["iteration"] for s in run["stops"] if s["violation"]] == report.process.violations
    for place, column in enumerate(view["columns"]):
        assert column["values"] == [points[row][place] for row in rows]
    assert not re.search(r"NaN|nan%|[ML]nan", html.split("<main>")[1].split("<script")[0])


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
    assert page.view["objects"]["ids"][0].startswith("</script><img")
    assert "img" not in Page(page.view["clusters"]["0"]["panel"]).tags
    assert "\u202e".encode() not in html.encode()
    assert dict(Page(report._repr_html_()).attributes)["srcdoc"] == html


@pytest.mark.parametrize("text", ["Café\xa0Müller", "山田\u3000太郎", "می\u200cشود", "👩\u200d🔬"])
def test_spaces_and_joiners_are_shown_as_typed(text):
    ids = [f"{text}{row}" for row in range(20)]
    frame = pd.DataFrame(blobs(2, 2, 10)[0], pd.Index(ids, name="id"), [text, "y"])
    page = Page(check(Trace.from_labels([[0, 1] * 10], frame), checks=[]).to_html())
    assert text in page.text
    assert page.view["objects"]["ids"] == ids
    assert page.view["columns"][0]["name"] == text


def test_a_large_restless_run_gives_a_small_page():
    ids = [f"{'<' * 300}{row}" for row in range(6000)]
    report = check(restless(6000, 3, 2, 5), checks=[])
    long = restless(6000, 3, 700, 3000, ids=ids)
    flat = (1.0,) * 700
    run = replace(report.model.runs[0], dunn=flat, diam=flat, moved=(1,) * 700)
    model = replace(report.model, runs=(run,))
    html = replace(report, traces=(long,), model=model, smv='"' * 10**7).to_html()
    page = Page(html)
    assert len(html.encode()) < LIMIT
    assert len(page.view["drawn"]) == scene.OBJECTS
    assert 10 < len(page.view["run"]["stops"]) < 700
    assert "The middle is left out" in page.text


@pytest.mark.parametrize("searchable", [100_000, 1_000])
def test_every_object_that_is_named_is_drawn(monkeypatch, searchable):
    monkeypatch.setattr(roster, "SEARCHABLE", searchable)
    trace = restless(40_000, 4, 4, 3_000, ids=[f"N{row}x" for row in range(40_000)])
    report = check(trace, checks=["process", "structure"], specs=["AX AX !changed"])
    page = Page(report.to_html())
    in_terminal = set(map(int, re.findall(r"N(\d+)x", repr(report))))
    on_page = set(map(int, page.values("data-row")))
    assert len(in_terminal) > 10 and len(on_page) > 10
    assert in_terminal | on_page <= set(page.view["drawn"])
    objects = page.view["objects"]
    known = objects["rows"] or range(40_000)
    assert (len(known) < 40_000) == (searchable < 40_000)
    assert objects["ids"] == [f"N{row}x" for row in known]
    assert objects["codes"] == report.labels[known].tolist()
    assert {row for rows in page.view["lists"] for row in rows} <= set(known)


def test_rare_movers_are_in_the_sample():
    report = check(restless(30_000, 4, 4, 2), checks=["process"])
    rows = scene.scene_of(report, []).rows
    assert len(set(rows)) == len(rows) == scene.OBJECTS
    assert all(np.isin(step.rows, rows).all() for step in report.trace.history.steps[1:])


def test_clusters_beyond_the_table_are_counted_and_drawn(monkeypatch):
    monkeypatch.setattr(profiles, "CLUSTERS", 5)
    page = Page(check(restless(200, 8, 1, 0), checks=[]).to_html())
    assert len(set(page.values("data-cluster"))) == 5
    assert "the other 3 smaller clusters" in page.text
    assert len(page.view["clusters"]) == 8


def test_right_clusters_have_no_suspects_and_no_alarm():
    points, classes = blobs(4, 2, spread=30)
    html = smvgen.verify(classes, points, engine="explicit").to_html()
    assert "None stands out" in html
    assert re.findall(r'class="card tile (\w+)"', html) == ["good", "good", "open"]


def test_a_repair_that_changes_nothing_says_why():
    points, classes = blobs(4, 2, spread=30)
    report = check(Trace.from_labels([classes], points), checks=["structure"]).repair()
    assert report.unrepaired and report.unrepaired in Page(report.to_html()).text


def test_clusters_of_an_id_column_are_not_called_real():
    points, classes = blobs(3, 1, 50)
    frame = pd.DataFrame({"customer_id": np.arange(150) + 1000 * np.sort(classes)})
    found = smvgen.compare(frame.assign(x=points[:, 0]), KMeans(), 3, engine="explicit")
    for html in (found.to_html(), found.report.to_html()):
        assert re.search(r'class="card tile (\w+)"', html)[1] != "good"


def test_a_fuzzy_run_lists_its_ambiguous_objects():
    report = smvgen.verify(FuzzyCMeans(4, random_state=0), IRIS, checks=[], engine="explicit")
    ambiguous = report.to_dict()["fuzzy"]["ambiguous"]
    assert len(ambiguous) > 8
    assert ambiguous in Page(report.to_html()).view["lists"]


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
