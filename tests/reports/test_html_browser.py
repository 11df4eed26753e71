"""The pages in headless Chromium. Any message in its console fails the test."""

import os
import shutil
from dataclasses import replace

import numpy as np
import pytest
from sklearn.datasets import load_iris

import smvgen
from smvgen.tables import Source

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
IRIS = load_iris()
MARKUP = "<b id=bold>x</b></script>"


@pytest.fixture(scope="module")
def browser():
    names = ("chromium", "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH.")
    from playwright.sync_api import sync_playwright

    root = hasattr(os, "geteuid") and os.geteuid() == 0
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=path, args=QUIET, chromium_sandbox=not root
        )


@pytest.fixture
def visit(browser, tmp_path):
    context, complaints = browser.new_context(offline=True), []

    def visit(html):
        (tmp_path / "page.html").write_text(html, "utf-8")
        page = context.new_page()
        page.on("pageerror", complaints.append)
        page.on("console", lambda message: complaints.append(message.text))
        page.goto((tmp_path / "page.html").as_uri())
        return page

    visit.complaints = complaints
    yield visit
    context.close()
    assert complaints == []


@pytest.fixture(scope="module")
def report():
    """Object 0 leaves its cluster in iteration 2, and is still away at the end."""
    first = np.minimum(IRIS.target, 1)
    second = np.r_[1, first[1:]]
    trace = smvgen.Trace.from_labels([first, second, second], IRIS.data)
    source = Source(ids=[f"{MARKUP}{row}" for row in range(150)], name="n" * 300)
    return smvgen.check(replace(trace, source=source), engine="explicit")


def picture(page):
    return page.evaluate("document.getElementById('objects').toDataURL()")


def test_the_keyboard_finds_what_moved(visit, report):
    page = visit(report.to_html())
    last = picture(page)
    page.keyboard.press("Tab")
    page.keyboard.press("Tab")
    page.keyboard.press("ArrowLeft")
    assert page.inner_text("#moment").startswith("Iteration 2 of 3")
    assert page.inner_text("#moment").endswith("1 object moved, a violation")
    assert picture(page) != last
    page.keyboard.press("Tab")
    page.keyboard.press("ArrowRight")
    assert page.inner_text("#pointed").startswith(f"{MARKUP}0: moved from cluster 0 to cluster 1")
    assert page.locator("#bold").count() == 0


def test_states_legend_and_play_drive_the_picture(visit, report):
    page = visit(report.to_html())
    page.click(".violation .state")
    assert page.input_value("#slider") == "1"
    whole = picture(page)
    page.click("#legend button")
    assert picture(page) != whole
    page.click("#play")
    page.wait_for_selector("#moment:has-text('Iteration 3 of 3')")
    assert page.inner_text("#play") == "Play"


def test_suspects_sort_and_lead_to_the_picture(visit, report):
    page = visit(report.to_html())
    page.press("#suspects .sort:has-text('Suspicion')", "Enter")
    scores = [float(s) for s in page.locator("#suspects td:has(.bar)").all_inner_texts()]
    assert scores == sorted(scores)
    assert scores[0] < scores[-1]
    page.press("#suspects .link >> nth=0", "Enter")
    assert page.inner_text("#pointed").startswith(page.inner_text("#suspects .link") + ":")


def test_narrow_dark_and_printed(visit, report):
    page = visit(report.to_html())
    page.set_viewport_size({"width": 320, "height": 600})
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
    ink = "getComputedStyle(document.body).color"
    light = page.evaluate(ink)
    page.emulate_media(color_scheme="dark")
    assert page.evaluate(ink) != light
    page.emulate_media(media="print")
    assert page.evaluate(ink) == light


def test_the_policy_stops_any_other_script(visit, report):
    page = visit(report.to_html().replace("<main>", "<main><script>document.title='ran'</script>"))
    assert page.title() != "ran"
    assert "Content Security Policy" in visit.complaints.pop()


def test_it_works_in_a_notebooks_frame(visit, report):
    frame = visit("<meta charset=utf-8>" + report._repr_html_()).frame_locator("iframe")
    frame.locator("#slider").press("Home")
    assert frame.locator("#moment").inner_text().startswith("Iteration 1 of 3")


@pytest.mark.parametrize(
    ("history", "points"),
    [([[0]], [[5]]), ([[-1, -1]], [[1, 1, 1]] * 2), ([[0, 0], [0, 1], [0, -2]], [[0, 0], [0, 1]])],
)
def test_degenerate_runs_are_drawn(visit, history, points):
    report = smvgen.check(smvgen.Trace.from_labels(history, points), engine="explicit")
    page = visit(report.to_html())
    page.press("#objects", "ArrowRight")
    assert page.inner_text("#pointed").startswith("row ")


def test_a_comparison_sorts_with_undefined_values_last(visit):
    comparison = smvgen.compare(IRIS.data, "kmeans", k=[1, 2, 3], engine="explicit")
    page = visit(comparison.to_html())
    assert page.inner_text(".summary") == comparison.recommendation
    for ascending in (True, False):
        page.click(".sort:has-text('Dunn')")
        dunn = page.locator("#indices td:nth-child(3)").all_inner_texts()
        assert dunn[-1] == "undefined"
        assert (float(dunn[0]) < float(dunn[1])) == ascending
    page.set_viewport_size({"width": 320, "height": 600})
    assert page.evaluate("document.documentElement.scrollWidth") <= 320


@pytest.mark.parametrize(("medium", "width"), [("screen", 1920), ("print", 688)])  # 182 mm of A4
def test_a_comparison_shows_all_its_columns(visit, medium, width):
    names = ["kmeans", {"integrated_snn_harmony_leiden_resolution_0.8": IRIS.target}]
    page = visit(
        smvgen.compare(IRIS.data, names, 3, truth=IRIS.target, engine="explicit").to_html()
    )
    page.emulate_media(media=medium)
    page.set_viewport_size({"width": width, "height": 1000})
    spill = "tables => tables.map(table => table.offsetWidth - table.parentNode.clientWidth)"
    assert page.eval_on_selector_all("table", spill) == [0, 0]
