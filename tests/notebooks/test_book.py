"""The book that `make book` has built, read from the disk by a browser with no network."""

import os

import pytest

from book.links import TOP
from tests.browsers import WebDriverWait, chromium, firefox

BOOK = TOP / "build/book"
WIDTHS = 390, 1200, 1400  # pixels: a phone, and windows with one sidebar and with two

if not BOOK.exists() and os.environ.get("REFIMPL_BROWSERS") != "required":
    pytest.skip("`make book` has not been run", allow_module_level=True)

FINISH_FORMULAS = """
const done = arguments[0];
window.MathJax ? MathJax.startup.promise.then(() => done()) : done();
"""
FORMULAS = """
const all = [...document.querySelectorAll("article .math")];
const isDrawn = each => each.querySelector("svg use") && !each.querySelector(
  "[data-mjx-error], [data-mml-node=mtext][fill=red]");
const faulty = all.filter(each => !isDrawn(each)).map(each => each.textContent);
return {count: all.length, faulty};
"""
PIXELS = """
const [picture, done] = arguments;
picture.decode().then(() => {
  const canvas = Object.assign(document.createElement("canvas"), {width: 300, height: 200});
  canvas.getContext("2d").drawImage(picture, 0, 0, 300, 200);
  done(canvas.toDataURL());
});
"""
OVERFLOW = "return document.documentElement.scrollWidth - document.documentElement.clientWidth"
HOME, END = "\ue011", "\ue010"  # WebDriver's codes for those keys


@pytest.fixture(scope="module", params=[chromium, firefox])
def browser(request):
    with request.param() as driver:
        driver.set_window_size(1400, 1000)
        yield driver


def open_chapter(browser, name):
    [page] = BOOK.glob(f"notebooks/[0-9][0-9]_{name}.html")
    browser.get(page.as_uri())
    browser.execute_async_script(FINISH_FORMULAS)


def overflow(browser, width):
    screen = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
    return browser.execute_script(OVERFLOW)


def test_a_chapter_has_its_formulas_drawn_and_its_sliders_move(browser):
    open_chapter(browser, "bic")
    formulas = browser.execute_script(FORMULAS)
    assert formulas["count"] > 20
    assert formulas["faulty"] == []
    slider = browser.find_element("css selector", ".slider")
    control, picture = (slider.find_element("tag name", tag) for tag in ("input", "img"))
    seen = []
    for key in (HOME, END, HOME):
        control.send_keys(key)
        seen += [(slider.text, browser.execute_async_script(PIXELS, picture))]
    assert [text.split() for text, _ in seen[:2]] == [["people", "10"], ["people", "2560"]]
    assert seen[0][1] == seen[2][1] != seen[1][1]


def test_a_name_leads_to_its_source(browser):
    open_chapter(browser, "bic")
    browser.find_element("link text", "gmm.select_by_bic").click()
    line = WebDriverWait(browser, 20).until(lambda b: b.find_element("css selector", ":target"))
    assert line.text.startswith("def select_by_bic(")


def test_search_finds_chapters_and_functions(browser):
    browser.get(f"{(BOOK / 'search.html').as_uri()}?q=viterbi")
    for wanted in ("notebooks/", "reference/refimpl.learning"):
        result = f"ul.search a[href*='{wanted}']"
        WebDriverWait(browser, 20).until(
            lambda b, result=result: b.find_element("css selector", result)
        )


@pytest.mark.parametrize("browser", [chromium], indirect=True)
def test_every_page_fits_the_screen_and_draws_its_formulas(browser):
    pages = [*BOOK.glob("*.html"), *BOOK.glob("docs/*.html"), *BOOK.glob("notebooks/*.html")]
    faults = {}
    for page in sorted(pages):
        browser.get(page.as_uri())
        browser.execute_async_script(FINISH_FORMULAS)
        found = [overflow(browser, width) for width in WIDTHS]
        found.append(browser.execute_script(FORMULAS)["faulty"])
        if any(found):
            faults[page.name] = found
    browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
    assert len(pages) > 30
    assert faults == {}
