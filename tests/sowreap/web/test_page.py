"""The writing page in Chromium."""

import os
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.ui import Select, WebDriverWait

TEXT = "We stayed home because the roads froze."
QUIET = ("background-networking", "component-update", "sync", "quic", "gpu", "dev-shm-usage")


@pytest.fixture(scope="module")
def browser():
    binary, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (binary and driver):
        pytest.skip("needs chromium and chromedriver on the PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = binary
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    flags = ["headless", "no-first-run", "no-proxy-server", *(f"disable-{name}" for name in QUIET)]
    flags.append("host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    for flag in flags + ["no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as own:
        yield own


class Page:
    def __init__(self, browser, server):
        self.browser, self.server = browser, server

    def all(self, selector):
        return self.browser.find_elements("css selector", selector)

    def texts(self, selector):
        return [node.text for node in self.all(selector)]

    def until(self, condition):
        WebDriverWait(self.browser, 120, 0.05).until(lambda _: condition())

    def press(self, *keys):
        ActionChains(self.browser).send_keys(*keys).perform()

    def asks(self, **controls):
        """Waits until a request with these controls has been answered."""

        def is_done():
            last = vars(self.server.asked[-1][0]) if self.server.asked else {}
            is_asked = all(last.get(name) == value for name, value in controls.items())
            return is_asked and self.all("#answer[aria-busy=false]")

        self.until(is_done)

    def write(self, text):
        self.all("#text")[0].send_keys(text, Keys.ENTER)
        self.asks(text=text)


@pytest.fixture
def page(browser, server):
    server.asked.clear()
    browser.set_window_size(1000, 900)
    browser.get(server.url)
    own = Page(browser, server)
    own.until(lambda: len(own.all("#template option")) > 1)
    yield own
    assert not browser.get_log("browser")
    loaded = browser.execute_script("return performance.getEntriesByType('resource')")
    assert all(entry["name"].startswith(server.url) for entry in loaded)


def test_results_show_changes_moves_and_rules_and_can_be_copied(page):
    page.write(TEXT)
    first = "because the roads froze We stayed home indeed."
    assert page.texts("#results .words") == [first, f"So {TEXT}"]
    assert page.texts("#results .changed") == ["indeed", "So"]
    assert len(page.all("#lines .moved")) == 2
    page.all("summary")[1].click()
    assert page.texts("pre") == ["", "X Y"] and not page.all("#lines .moved")
    page.all(".copy")[0].click()
    page.until(lambda: page.texts("#status") == ["Copied."])
    page.all("#required")[0].send_keys(Keys.CONTROL, "v")
    assert page.all("#required")[0].get_property("value") == first


def test_each_control_reaches_the_request(page):
    page.write(TEXT)
    words = page.all("#words button")
    for index in (2, 3, 3):
        words[index].click()
    page.asks(protect=["home"], exclude=["because"])
    page.all("#length")[0].send_keys("6-9")
    page.all("#required")[0].send_keys("since", Keys.ENTER)
    page.asks(include=["since"], length="6-9")
    Select(page.all("#template")[0]).select_by_index(1)
    page.asks(template="(ROOT(S(PP)(,)(NP)(VP)(.)))")
    phrases = page.all("#phrases button")
    ActionChains(page.browser).drag_and_drop(phrases[-2], phrases[0]).perform()
    page.asks(order=[5, 6, 7, 1, 2, 3, 4, 8], template=None)
    page.all("#reset")[0].click()
    page.asks(order=None, include=[], exclude=[], protect=[], length=None)


def test_it_works_by_keyboard_on_a_narrow_screen(page):
    page.browser.set_window_size(360, 700)
    text = TEXT.replace("home", "at https://example.org/" + "long" * 30)
    page.write(text)
    page.press(Keys.TAB, Keys.ARROW_RIGHT, Keys.SPACE)
    page.asks(protect=["stayed"])
    page.press(Keys.TAB, Keys.ARROW_RIGHT)
    page.until(lambda: page.server.asked[-1][0].order)
    assert page.browser.execute_script("return document.body.scrollWidth <= innerWidth")


def test_markup_stays_text_and_an_error_is_shown(page):
    page.write('Use <img src=x onerror="alert(1)"> or <b>this</b> &amp; that.')
    assert "<b>this</b> &amp;" in page.texts("#results .words")[1] and not page.all("img, b")
    page.all("#length")[0].send_keys("many", Keys.ENTER)
    page.until(lambda: "length must be" in page.texts("#status")[0])


def test_the_api_page_lists_the_routes(page):
    page.browser.get(page.server.url + "docs")
    page.until(lambda: "POST /paraphrase" in page.texts("body")[0])
