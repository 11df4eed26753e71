"""The pages in Chromium and Firefox."""

import re
from dataclasses import replace
from functools import cache

import nbformat
import numpy as np
import pandas as pd
import pytest
from nbclient import NotebookClient
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.select import Select
from sklearn.datasets import load_iris

import smvgen
from smvgen.reports.steps import step_text
from tests.reports.pages import Page, blobs, check, restless

IRIS = load_iris()
MARKUP = "<b id=bold>x</b></script>"


@cache
def iris_report():
    """Thirty objects leave their cluster in iteration 2, and are still away at the end."""
    first = np.minimum(IRIS.target, 1)
    second = np.r_[[1] * 30, first[30:]]
    ids = pd.Index([f"{MARKUP}{row}" for row in range(150)], name="id")
    frame = pd.DataFrame(IRIS.data, ids, [MARKUP, "b", "c", "d"])
    trace = smvgen.Trace.from_labels([first, second, second], frame)
    return check(replace(trace, source=replace(trace.source, name="n" * 300)))


@cache
def iris_page():
    return iris_report().to_html()


@cache
def wide_page():
    points, classes = blobs(26, 16, 12, spread=2)
    frame = pd.DataFrame(points, columns=list("abcdefghijklmnop"))
    return check(smvgen.Trace.from_labels([classes], frame), checks=[]).to_html()


@cache
def comparison_page():
    names = ["kmeans", {"integrated_snn_harmony_leiden_resolution_0.8": IRIS.target}]
    found = smvgen.compare(IRIS.data, names, [1, 2, 3], truth=IRIS.target, engine="explicit")
    return found.to_html()


@cache
def timeline_page():
    points, classes = blobs(3, 2, spread=30)
    frame = pd.DataFrame(points, pd.Index([f"{MARKUP}{row}" for row in range(90)], name="id"))
    months = [smvgen.Trace.from_labels([labels], frame) for labels in (classes, classes % 2)]
    return smvgen.track(months, specs=["AG !merged"], engine="explicit").to_html()


def test_every_cluster_can_be_shown_alone_and_described(browser):
    page = browser.open(wide_page())
    assert (
        page.texts("#legend button") == page.texts("#clusters tbody th") == [*map(str, range(26))]
    )
    whole = page.picture()
    page.one("#clusters [data-cluster='25']").click()
    assert page.texts("#panel h3") == ["Cluster 25"]
    assert len(page.all("#panel tbody tr")) == 16
    assert page.is_in_sight("#objects") and page.picture() != whole
    page.one("#panel [data-across]").click()
    chosen = page.texts("#across :checked, #up :checked")
    assert chosen == page.texts("#panel tbody th")[:2]
    by_columns = page.picture()
    Select(page.one("#up")).select_by_visible_text(chosen[0])
    assert page.picture() != by_columns
    Select(page.one("#plane")).select_by_visible_text("Neighbour map")
    page.one("#legend [aria-pressed=true]").click()
    assert page.picture() == whole


def test_a_suspect_stays_chosen_with_its_reason_and_values(browser):
    page, suspect = browser.open(iris_page()), iris_report().suspects(1)[0]
    page.one("#suspects [data-row]").send_keys(Keys.ENTER)
    ringed = page.picture()
    ActionChains(page.driver, 0).move_to_element(page.one("#objects")).move_to_element(
        page.one("#search")
    ).perform()
    assert page.picture() == ringed
    assert page.texts("#panel h3") == [suspect.id]
    assert suspect.reason in page.one("#panel").text
    values = page.texts("#panel td:nth-child(2)")
    assert list(map(float, values)) == IRIS.data[suspect.object].tolist()
    assert page.is_in_sight("#panel:focus h3") and page.is_in_sight("#objects")
    assert not page.all("#bold")
    page.type(Keys.ESCAPE)
    assert page.is_in_sight("#suspects [data-row]:focus")
    assert page.picture() != ringed


def test_search_finds_an_object_that_is_not_drawn(browser):
    ids = [f"Café\xa0{row}" for row in range(20_000)]
    report = check(restless(20_000, 3, 1, 0, ids=ids), checks=[])
    html = report.to_html()
    row = min(set(range(12340, 12350)) - set(Page(html).view["drawn"]))
    page = browser.open(html)
    page.one("#search").send_keys("CAFÉ 1234")
    assert page.texts("#found button")[:2] == [ids[1234], ids[12340]]
    page.type(str(row % 10))
    assert page.texts("#panel h3") == [ids[row]]
    assert page.texts("#panel [data-cluster]") == [f"cluster {report.labels[row]}"]
    assert "not in the sample" in page.one("#panel").text
    page.type("x")
    assert page.one("#found").text == "No id holds that text."
    page.type(Keys.BACKSPACE * 2, Keys.ENTER)
    assert page.texts("#panel:focus h3") == [ids[1234]]


def test_every_and_n_more_opens(browser):
    page = browser.open(iris_page())
    page.evaluate("document.querySelectorAll('.rest').forEach(button => button.click())")
    assert page.texts("#violations li [data-row]") == [f"{MARKUP}{row}" for row in range(30)]
    assert not re.search(r"and [\d,]+ more", page.one("main").text)


def test_the_slider_shows_what_moved(browser):
    page = browser.open(iris_page())
    page.one("#slider").send_keys(Keys.END)
    last = page.picture("#moves")
    page.one("#violations [data-iteration]").click()
    assert page.one("#moment").text.startswith("Iteration 2 of 3: 30 objects moved")
    assert page.one("#moment").text.endswith("worse than before")
    assert page.is_in_sight("#slider:focus") and page.picture("#moves") != last
    page.one("#play").click()
    page.until(lambda: page.one("#moment").text.startswith("Iteration 3 of 3"))
    assert page.one("#play").text == "Play"


def test_a_repair_shows_each_step_and_the_run_before_it(browser):
    points, classes = blobs(4, 2, spread=30)
    report = check(smvgen.Trace.from_labels([classes // 2], points), checks=["structure"]).repair()
    page = browser.open(report.to_html())
    assert page.texts("#repair .rows p:first-child") == list(map(step_text, report.steps))
    assert len(page.all("#repair details li")) == len(report.steps[0].changes) == 2
    page.one("#slider").send_keys(Keys.HOME)
    assert page.one("#moment").text.startswith("Before the repair")
    before = page.picture("#moves")
    page.one("#repair [data-iteration]").click()
    moved = f"{len(report.steps[0].objects)} objects moved"
    assert page.one("#moment").text.startswith(f"After step 1 of {len(report.steps)}: {moved}")
    assert page.picture("#moves") != before


def test_a_phone_shows_together_what_belongs_together(browser):
    page = browser.open(iris_page(), 390, 700)
    assert page.is_in_sight("#findings li")
    page.one("#violations [data-iteration]").click()
    assert page.is_in_sight("#moves") and page.is_in_sight("#slider")
    page.one("#suspects [data-row]").click()
    assert all(map(page.is_in_sight, ["#objects", "#panel h3", "#panel p b"]))


@pytest.mark.parametrize("html", [iris_page, comparison_page, timeline_page])
def test_no_column_is_cut_off_on_any_screen_or_on_paper(browser, html):
    spills = """[document.documentElement, ...document.querySelectorAll(':has(> table)')]
        .filter(box => box.scrollWidth > box.clientWidth + 1).map(box => box.outerHTML)"""
    page = browser.open(html())
    for width in (320, 820, 1920):
        page.resize(width, 800)
        assert page.evaluate(spills) == []
    swap_media = """[...document.styleSheets[0].cssRules].filter(rule => rule.media).forEach(
        ({media}) => media.mediaText = media.mediaText === 'print' ? 'all' : 'not all')"""
    page.evaluate(swap_media)
    page.resize(688, 800)  # the 182 mm between the margins of A4
    assert page.evaluate(spills) == []


def test_the_policy_stops_any_other_script(browser):
    page = browser.open(
        iris_page().replace("<main>", "<main><script>document.title='ran'</script>")
    )
    assert page.driver.title != "ran"
    page.complaints.clear()


@pytest.fixture(scope="module")
def notebook_output():
    code = "import smvgen\nsmvgen.verify([0, 0, 1, 1], [[0], [1], [8], [9]], engine='explicit')"
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)])
    NotebookClient(notebook, timeout=120, kernel_name="python3").execute()
    return notebook.cells[0].outputs[-1].data


def test_an_executed_notebook_shows_a_working_page(browser, notebook_output):
    assert "2 clusters" in notebook_output["text/plain"]
    page = browser.open(f"<meta charset=utf-8>{notebook_output['text/html']}", height=1000)
    page.driver.switch_to.frame(page.one("iframe"))
    page.until(lambda: page.all("#panel > *"))
    page.one("#clusters [data-cluster='1']").click()
    assert page.texts("#panel h3") == ["Cluster 1"]
    page.one(".tile[href='#process']").send_keys(Keys.ENTER)
    assert page.is_in_sight("#process:focus h2")


@pytest.mark.parametrize(
    ("history", "points"),
    [([[0]], [[5]]), ([[-1, -1]], [[1, 1, 1]] * 2), ([[0, 0], [0, 1], [0, -2]], [[0, 0], [0, 1]])],
)
def test_degenerate_runs_are_drawn_and_the_keyboard_reaches_their_objects(browser, history, points):
    page = browser.open(check(smvgen.Trace.from_labels(history, points)).to_html())
    page.one("#legend button").click()
    page.one("#objects").send_keys(Keys.ARROW_RIGHT, Keys.ENTER)
    assert page.one("#panel h3").text.startswith("row ")


def test_a_comparison_sorts_with_undefined_values_last(browser):
    page = browser.open(comparison_page())
    for ascending in (True, False):
        page.one("#indices th:nth-child(3) .sort").click()
        dunn = page.texts("#indices td:nth-child(3)")
        assert dunn[-1] == "undefined"
        assert (float(dunn[0]) < float(dunn[-2])) == ascending


def test_a_timeline_opens_the_objects_that_moved(browser):
    page = browser.open(timeline_page())
    page.one("#moves-by-period summary").click()
    moved = page.texts("#moves-by-period details[open] li")
    assert set(moved) == {f"{MARKUP}{row}" for row in range(2, 90, 3)}
    assert not re.search(r"and [\d,]+ more", page.one("main").text)
