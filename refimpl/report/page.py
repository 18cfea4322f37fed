"""report.html: one page that needs no other file, no script and no network."""

import base64
from html import escape
from importlib.resources import files
from string import Template
from typing import NamedTuple

from refimpl.files.clips import Clip
from refimpl.files.results import Alarm
from refimpl.wording import clock, count

MAX_PICTURES = 200  # for each clip


class ClipResult(NamedTuple):
    """What was found in one clip."""

    clip: Clip
    n_frames: int
    duration: float
    alarms: list[Alarm]
    notes: list[str]
    chart: bytes  # PNG
    stills: dict[int, bytes]  # JPEG, by the alarm's first frame

    def __repr__(self) -> str:
        return f"<{self.clip.name}: {count(len(self.alarms), 'alarm')}>"


def report_page(
    model_name: str,
    kind: str,
    threshold: float,
    results: list[ClipResult],
    failures: list[str],
    notes: list[str],
) -> str:
    """The page for one run of a model."""
    n_alarms = sum(len(result.alarms) for result in results)
    headline = f"{count(n_alarms, 'alarm')} in {count(len(results), 'clip')}".capitalize()
    notices = [f'<p class="notice failure">Not scored: {escape(line)}</p>' for line in failures]
    notices += [f'<p class="notice">{escape(line)}</p>' for line in notes]
    template = files("refimpl.report").joinpath("page.html").read_text(encoding="utf-8")
    return Template(template).substitute(
        headline=headline + (f", and {len(failures)} not scored" if failures else ""),
        model=escape(model_name),
        kind=escape(kind),
        threshold=f"{threshold:.3g}",
        notices="\n".join(notices),
        contents=_contents(results) if len(results) > 1 else "",
        sections="\n".join(_section(index, result) for index, result in enumerate(results)),
    )


def _contents(results: list[ClipResult]) -> str:
    links = (
        f'<a href="#clip-{index}">{escape(result.clip.name)} {_badge(result)}</a>'
        for index, result in enumerate(results)
    )
    return f"<nav>{''.join(links)}</nav>"


def _badge(result: ClipResult) -> str:
    mood = "alarm" if result.alarms else "calm"
    return f'<span class="badge {mood}">{count(len(result.alarms), "alarm")}</span>'


def _section(index: int, result: ClipResult) -> str:
    clip, alarms, stills = result.clip, result.alarms, result.stills
    cards = [
        _card(number, alarm, stills[alarm.first_frame])
        for number, alarm in enumerate(alarms, start=1)
        if alarm.first_frame in stills
    ]
    omitted = f"<p>These are the {len(cards)} strongest alarms. alarms.csv lists them all.</p>"
    return f"""<section id="clip-{index}">
<h2>{escape(clip.name)} {_badge(result)}</h2>
<p class="facts">{count(result.n_frames, "frame")} · {clock(result.duration)} ·
{clip.width} × {clip.height} pixels</p>
<img class="chart" alt="The score over time" src="{_data_address("png", result.chart)}">
<div class="alarms">{"".join(cards)}</div>{omitted if len(cards) < len(alarms) else ""}
</section>"""


def _card(number: int, alarm: Alarm, still: bytes) -> str:
    return f"""<figure>
<img alt="Frame {alarm.peak_frame}, with the place ringed" src="{_data_address("jpeg", still)}">
<figcaption><strong>Alarm {number}: {clock(alarm.first_time)} to {clock(alarm.last_time)}</strong>
Frames {alarm.first_frame} to {alarm.last_frame}. Peak score {alarm.peak_score:.3g}
in frame {alarm.peak_frame}. Place ({alarm.x},&nbsp;{alarm.y}).</figcaption>
</figure>"""


def _data_address(image_format: str, content: bytes) -> str:
    return f"data:image/{image_format};base64,{base64.b64encode(content).decode()}"
