"""The writing page in Chromium."""

import os
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.ui import Select

FIRST, SECOND, THIRD = (
    "We stayed home because roads froze.",
    "It cost $1,200 in U.S. money.",
    "I read.",
)
TEXT = f"🙂 {FIRST}  {SECOND}\n\n- {THIRD}\n"
REWRITTEN = f"🙂 Well {FIRST}  Well {SECOND}\n\n- Well {THIRD}\n"
HOST = "writer.test"  # The browser takes this name for loopback, but not for a secure context.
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
    flags.append(f"host-resolver-rules=MAP {HOST} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    for flag in flags + ["no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as own:
        yield own


class Page:
    def __init__(self, browser, server):
        self.browser, self.server, self.until = browser, server, server.until

    def js(self, script, *arguments):
        return self.browser.execute_script(script, *arguments)

    def one(self, selector):
        return self.browser.find_element("css selector", selector)

    def all(self, selector):
        return self.browser.find_elements("css selector", selector)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((n) => n.textContent)"
        return self.js(script, selector)

    def text(self, selector):
        return self.texts(selector)[0]

    def click(self, selector, index=0):
        self.all(selector)[index].click()

    def press(self, *keys):
        ActionChains(self.browser, duration=0).send_keys(*keys).perform()

    def control(self, key):
        chain = ActionChains(self.browser).key_down(Keys.CONTROL)
        chain.send_keys(key).key_up(Keys.CONTROL).perform()

    def resize(self, width, height, is_phone=False):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": is_phone}
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
        self.browser.execute_cdp_cmd("Emulation.setTouchEmulationEnabled", {"enabled": is_phone})

    def swipe(self, node, across, down):
        """Moves a finger from the middle of the node, by so many pixels."""
        box = self.js("return arguments[0].getBoundingClientRect()", node)
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        for step, kind in enumerate(["touchStart", *["touchMove"] * 4, "touchEnd"]):
            point = {"x": x + across * step / 4, "y": y + down * step / 4}
            event = {"type": kind, "touchPoints": [] if kind == "touchEnd" else [point]}
            self.browser.execute_cdp_cmd("Input.dispatchTouchEvent", event)

    def settle(self):
        self.until(lambda: self.all("#draft[aria-busy=false]"))

    def submit(self, text):
        self.js("document.getElementById('text').value = arguments[0]", text)
        self.click("#go")

    def write(self, text):
        self.submit(text)
        self.settle()

    def adjust(self):
        self.click("summary")
        self.until(lambda: self.all("#phrases button"))

    def asks(self, **fields):
        """Waits for every answer, and checks the last request."""
        self.settle()
        last = vars(self.server.asked[-1][0])
        assert {name: last[name] for name in fields} == fields

    def copied(self):
        """Presses Copy, and reads the clipboard by pasting into a box of the test's own."""
        self.click("#copy")
        self.until(lambda: self.text("#copy") == "Copied")
        box = self.js("return document.body.appendChild(document.createElement('textarea'))")
        box.send_keys(Keys.CONTROL, "v")
        return self.js("arguments[0].remove(); return arguments[0].value", box)


@pytest.fixture
def page(browser, open_server):
    own = Page(browser, open_server)
    own.resize(1280, 800)
    browser.get(open_server.url)
    yield own
    elsewhere = own.js(
        "return performance.getEntriesByType('resource')"
        ".filter((entry) => !entry.name.startsWith(location.origin))"
    )
    own.js("sessionStorage.clear(); location = 'about:blank'")
    assert not elsewhere
    assert not [entry for entry in browser.get_log("browser") if entry["source"] != "network"]


def test_sentences_arrive_one_by_one_with_the_one_in_hand_first(page):
    page.server.held |= {FIRST, SECOND}
    page.submit(TEXT)
    page.until(lambda: page.server.asked)
    assert page.text("#draft") == TEXT
    page.click(".sentence", 2)
    page.server.held.remove(FIRST)
    page.until(lambda: len(page.server.asked) == 3)
    assert page.server.texts() == [FIRST, THIRD, SECOND]
    assert page.texts(".sentence.waiting") == [SECOND] and "2 of 3" in page.text("#status")
    page.server.held.clear()
    page.settle()
    assert page.text("#draft") == REWRITTEN and page.texts("#draft .changed") == ["Well"] * 3


def test_versions_are_picked_undone_copied_and_kept_through_a_reload(page):
    page.write(TEXT)
    page.click("#versions label", 0)
    page.click("#next")
    assert {"$1,200", "U.S."} < set(page.texts(".in-hand .word"))
    places = [node.rect for node in page.all("#versions label, #copy")]
    page.click("#versions label", 3)
    assert page.texts(".sentence.doubtful") == [f"Perhaps {SECOND}"]
    assert page.texts("#versions .warning") == ["Check the meaning"]
    edited = f"🙂 {FIRST}  Perhaps {SECOND}\n\n- Well {THIRD}\n"
    assert page.copied() == edited
    assert [node.rect for node in page.all("#versions label, #copy")] == places
    page.click("#undo")
    page.control("z")
    assert page.text("#draft") == REWRITTEN
    page.click("#redo")
    page.control("y")
    assert page.text("#draft") == edited
    page.click("[value=strong]")
    page.settle()
    edited = edited.replace("Well", "Frankly")
    assert page.text("#draft") == edited
    page.until(lambda: page.text("#copy") == "Copy")

    count = len(page.server.asked)
    page.click("header a")
    page.until(lambda: "POST /paraphrase" in page.text("body"))
    page.click("header a", 1)
    page.until(lambda: page.texts("#draft") == [edited])
    assert page.one("#text").get_property("value") == TEXT and len(page.server.asked) == count


def test_a_word_is_replaced_by_keyboard(page):
    page.one("#text").send_keys(f"{THIRD} {FIRST}", Keys.CONTROL, Keys.ENTER)
    page.settle()
    page.press(*[Keys.TAB] * 6, Keys.DOWN, Keys.RIGHT, Keys.RIGHT, Keys.SPACE)
    page.asks(text=f"Well {FIRST}", exclude=["stayed"], strength="light")
    assert page.texts("#alternatives strong") == ["remained", "kept warm"]
    page.press(Keys.ESCAPE)
    assert page.browser.switch_to.active_element.text == "stayed"
    page.press(Keys.ENTER, Keys.DOWN, Keys.ENTER)
    assert page.text(".in-hand") == "Well We remained home because roads froze."
    assert page.browser.switch_to.active_element.text == "remained"
    page.control("z")
    assert page.text(".in-hand") == f"Well {FIRST}"


def test_controls_belong_to_their_sentence_and_none_is_dropped_in_silence(page):
    page.write(f"{FIRST} {THIRD}")
    page.adjust()
    for index in (0, 2, 3, 3):
        page.click("#words button", index)
    page.one("#word").send_keys("sin")
    page.asks(text=FIRST, include=["We"], protect=["home"], exclude=["because"])
    page.press("ce", Keys.ENTER, "Because", Keys.ENTER)
    assert "both kept and banned" in page.text("#notice")
    page.one("#length").send_keys("20")
    page.until(lambda: "try 7 to 11" in page.text("#obstacle"))
    assert page.text("#obstacle") == "No natural paraphrase of 20 words; try 7 to 11."
    page.press("x", Keys.ENTER)
    assert "such as 12" in page.text("#notice")
    page.press(*[Keys.BACKSPACE] * 3, "6 to 9", Keys.ENTER)

    phrases = page.all("#phrases button")
    ActionChains(page.browser, duration=0).drag_and_drop(phrases[2], phrases[0]).perform()
    page.asks(order=[3, 4, 5, 6, 1, 2, 7], include=["We", "since"], length="6-9")
    assert page.texts("#versions .warning") == ["Not in your order"]
    assert page.texts("#shape option") == ["Any sentence", "After lunch, we walked home."]
    Select(page.one("#shape")).select_by_index(1)
    assert "replaces your order" in page.text("#notice")
    page.click("#next")
    assert not page.text("#count") and not page.one("#length").get_property("value")
    page.click("#previous")
    page.asks(order=None, template="(ROOT(S(PP)(,)(NP)(VP)(.)))")
    page.all("#phrases button")[0].send_keys(Keys.RIGHT)
    assert "replaces the shape" in page.text("#notice")

    edited = FIRST.replace("home", "indoors")
    page.write(f"{edited} {THIRD}")
    page.asks(text=edited, include=["We", "home", "since"], exclude=["because"], order=None)
    assert "order was cleared" in page.text("#status")
    page.click("#reset")
    page.asks(include=[], exclude=[], protect=[], length=None)


def test_a_stale_request_is_aborted_and_a_busy_server_is_asked_again(page, monkeypatch):
    monkeypatch.setattr("sowreap.web.gate.RETRY_SECONDS", 0.1)
    page.server.held.add(FIRST)
    page.submit(f"{FIRST} {SECOND}")
    page.until(lambda: page.server.asked)
    page.submit("   ")
    page.until(lambda: page.server.gate.room == 2)
    assert "some text first" in page.text("#status") and not page.text("#draft")
    page.server.held.clear()
    page.server.gate.room = 0
    page.submit(THIRD)
    page.until(lambda: "busy" in page.text("#status"))
    page.server.gate.room = 2
    page.settle()
    assert page.server.texts() == [FIRST, THIRD] and page.text("#draft") == f"Well {THIRD}"


def test_the_page_recovers_from_a_server_that_was_away_or_failed(page):
    page.browser.set_network_conditions(offline=True, latency=0, throughput=-1)
    page.write(FIRST)
    page.browser.delete_network_conditions()
    assert page.text("#status") == "The server does not answer."
    page.server.broken = True
    page.click("#retry")
    page.settle()
    page.click("summary")
    page.until(lambda: "went wrong" in page.text("#order-hint"))
    page.server.broken = False
    page.click("#retry")
    page.settle()
    assert page.text("#draft") == f"Well {FIRST}" and len(page.all("#phrases button")) == 3


def test_markup_stays_text_and_failures_are_put_plainly(page):
    markup = 'Use <img src=x onerror="alert(1)"> or <b>this</b> &amp; that.'
    page.write(f"{markup} Hello. It goes {'on and ' * 70}on.")
    assert markup in page.text("#draft") and not page.all("img, b")
    page.click("#next")
    assert page.text("#obstacle").startswith("No good paraphrase")
    page.click("#next")
    page.click("summary")
    page.until(lambda: "too long to reword" in page.text("#order-hint"))
    assert not any(word in page.text("body") for word in ("candidates", "tokens", "->"))


def test_it_works_on_a_phone_without_a_secure_context(page):
    page.resize(360, 700, is_phone=True)
    page.browser.get(f"http://{HOST}:{page.server.port}/")
    assert page.js("return !isSecureContext && !navigator.clipboard")
    text = f"{FIRST} See https://example.org/{'long' * 30} for more."
    page.write(text)
    assert page.copied() == page.text("#draft") != text
    page.one("#text").send_keys(Keys.CONTROL, "a", "v")
    page.until(lambda: page.text(".in-hand") == f"Well Well {FIRST}")
    page.settle()
    assert page.js(
        "const box = document.forms[0].text; return box.scrollHeight <= box.clientHeight"
    )

    page.click(".in-hand .word", 3)
    page.click(".in-hand .word", 3)
    page.settle()
    assert page.js("return document.documentElement.scrollWidth") <= 360
    page.click("#alternatives button")
    assert "remained" in page.text(".in-hand")
    page.adjust()
    heights = page.js(
        "return [...document.querySelectorAll('button, select, summary, #versions label')]"
        ".map((node) => node.offsetHeight).filter(Boolean)"
    )
    assert min(heights) >= 44

    phrases = page.texts("#phrases button")
    first = page.one("#phrases button")
    page.js("arguments[0].scrollIntoView({block: 'center'})", first)
    page.swipe(first, 90, 0)
    page.until(lambda: page.texts("#phrases button")[1] == phrases[0])
    page.click("#earlier")
    assert page.texts("#phrases button") == phrases
    scrolled = page.one("#sheet").get_property("scrollTop")
    page.swipe(first, 0, 80)
    page.until(lambda: page.one("#sheet").get_property("scrollTop") < scrolled)
    assert page.texts("#phrases button") == phrases
