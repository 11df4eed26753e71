"""Headless browsers that open local files. Any message in a console fails the test."""

import os
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

CHROMIUM_FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


def installed(*names):
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{names[0]} is not on PATH.")
    return path


def chromium():
    options = webdriver.ChromeOptions()
    options.binary_location = installed("chromium", "chromium-browser", "google-chrome")
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    for flag in CHROMIUM_FLAGS + ["--no-sandbox"] * is_root:
        options.add_argument(flag)
    options.enable_bidi = True
    return webdriver.Chrome(options, webdriver.ChromeService(installed("chromedriver")))


def firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = installed("firefox-esr", "firefox")
    options.add_argument("--headless")
    options.set_preference("network.dns.disabled", True)
    options.enable_bidi = True
    return webdriver.Firefox(options, webdriver.FirefoxService(installed("geckodriver")))


class Browser:
    def __init__(self, driver, folder):
        self.driver, self.folder, self.complaints = driver, folder, []
        driver.script.add_console_message_handler(self.complaints.append)
        driver.script.add_javascript_error_handler(self.complaints.append)

    def open(self, html, width=1280, height=800):
        (self.folder / "page.html").write_text(html, "utf-8")
        self.resize(width, height)
        self.driver.get((self.folder / "page.html").as_uri())
        self.await_picture()
        return self

    def await_picture(self):
        """A report's data is unpacked after the page has loaded."""
        self.until(lambda: not self.all("#panel:empty"))

    def resize(self, width, height):
        self.driver.browsing_context.set_viewport(
            context=self.driver.current_window_handle, viewport={"width": width, "height": height}
        )

    def until(self, condition):
        return WebDriverWait(self.driver, 20, 0.02).until(lambda _: condition())

    def all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def one(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        listing = "[...document.querySelectorAll(arguments[0])].map(x => x.textContent.trim())"
        return self.evaluate(listing, selector)

    def evaluate(self, expression, *arguments):
        return self.driver.execute_script(f"return {expression}", *arguments)

    def type(self, *keys):
        ActionChains(self.driver).send_keys(*keys).perform()

    def is_in_sight(self, selector):
        box = self.evaluate("arguments[0].getBoundingClientRect().toJSON()", self.one(selector))
        return (
            box["height"] > 0 and box["top"] > -1 and box["bottom"] < self.evaluate("innerHeight")
        )

    def picture(self, selector="#objects"):
        return self.evaluate("arguments[0].toDataURL()", self.one(selector))


@pytest.fixture(scope="module", params=[chromium, firefox], ids=lambda start: start.__name__)
def running_browser(request, tmp_path_factory):
    with request.param() as driver:
        yield Browser(driver, tmp_path_factory.mktemp("pages"))


@pytest.fixture
def browser(running_browser):
    running_browser.complaints.clear()
    yield running_browser
    running_browser.driver.switch_to.default_content()
    assert running_browser.complaints == []
