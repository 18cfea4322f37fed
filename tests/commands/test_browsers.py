"""The report in real browsers."""

from pathlib import Path

import pytest

from tests.browsers import WebDriverWait, chromium, firefox, webdriver
from tests.files.footage import save_video, scene


@pytest.fixture(scope="module", params=[chromium, firefox])
def browser(request):
    with request.param() as driver:
        driver.set_window_size(1400, 1000)
        yield driver


def open_report(browser, width):
    """A browser's window cannot be as narrow as a phone, but a frame in it can."""
    frame = f'<iframe src="out/report.html" width="{width}" height="700" style="border:0"></iframe>'
    Path("screen.html").write_text(frame)
    browser.get(Path("screen.html").absolute().as_uri())
    browser.switch_to.frame(0)


LAYOUT = """
const labels = [...document.querySelectorAll("#clip-1 .chart :is(span, strong)")];
const boxes = labels.map(label => label.getBoundingClientRect());
const overlap = (a, b) => a !== b && a.left < b.right - 1 && b.left < a.right - 1
                                  && a.top < b.bottom - 1 && b.top < a.bottom - 1;
return {
  overflow: document.documentElement.scrollWidth - document.documentElement.clientWidth,
  smallest: Math.min(...labels.map(label => parseFloat(getComputedStyle(label).fontSize))),
  overlapping: labels.filter((_, n) => boxes.some(b => overlap(boxes[n], b)))
                     .map(a => a.textContent),
  hidden: boxes.filter(box => box.left < 0 || box.right > innerWidth).length,
  text: labels.map(label => label.textContent),
};
"""
LEVEL_AT_THE_PLACE = """
const pen = document.createElement("canvas").getContext("2d");
pen.drawImage(arguments[0], 0, 0, 200, 150);
return pen.getImageData(150, 37, 1, 1).data[1];
"""


@pytest.mark.parametrize("width", [1280, 390])
def test_a_click_on_the_chart_leads_to_an_alarm_that_plays(detect, browser, width):
    flashes = {0: 61} | dict.fromkeys(range(30, 40), 150) | dict.fromkeys(range(200, 300), 220)
    detect(save_video(Path(f"{6 * 'long_name_'}.mp4"), scene(300, flashes)), "normal.mp4")
    open_report(browser, width)

    layout = browser.execute_script(LAYOUT)
    assert (layout["overflow"], layout["overlapping"], layout["hidden"]) == (0, [], 0)
    assert layout["smallest"] >= 12
    assert {"Anomaly score", "Time (min:s)", "not judged", "0:10"} <= set(layout["text"])

    plot = browser.find_element("css selector", "#clip-1 .plot")
    browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", plot)
    webdriver.ActionChains(browser).move_to_element_with_offset(
        plot, plot.size["width"] // 4, 0
    ).click().perform()
    wait = WebDriverWait(browser, 30, 0.1).until
    card = wait(lambda _: browser.find_element("css selector", "figure:target"))
    assert "Alarm 2" in card.text
    assert "160 levels" in card.text
    video = card.find_element("tag name", "video")
    box = browser.execute_script("return arguments[0].getBoundingClientRect()", video)
    assert 0 <= box["top"] < box["bottom"] <= 700

    webdriver.ActionChains(browser).move_to_element(video).click().perform()
    wait(lambda _: video.get_property("currentTime") > 0)
    assert video.get_property("duration") == pytest.approx(6, abs=0.2)
    wait(lambda _: browser.execute_script(LEVEL_AT_THE_PLACE, video) > 200)
    assert video.get_property("error") is None
