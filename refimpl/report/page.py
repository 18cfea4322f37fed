"""report.html: one page that needs no other file, no script and no network."""

import base64
from collections.abc import Iterator
from html import escape
from importlib.resources import files
from os import fsencode
from string import Template
from typing import NamedTuple
from urllib.parse import quote

from refimpl.files.clips import Clip
from refimpl.files.coverage import Coverage
from refimpl.files.results import ALARMS, OVERLAY, Alarm
from refimpl.report.chart import Chart, Link
from refimpl.report.excerpts import Excerpt
from refimpl.wording import clock, count, first_few, frame_range, percent

MOST_BYTES = 15_000_000  # of videos and posters on a page; as text they take a third more
MOST_VIDEOS = 200  # on a page, which a browser must be able to hold


class ClipResult(NamedTuple):
    """What was found in one clip."""

    clip: Clip
    duration: float
    alarms: list[Alarm]
    peak_score: float  # of the judged frames; minus infinity if there are none
    coverage: Coverage
    chart: Chart
    excerpts: dict[int, Excerpt]  # of the strongest alarms, by their first frames

    @property
    def n_frames(self) -> int:
        return self.coverage.n_frames

    def __repr__(self) -> str:
        return f"<{self.clip.name}: {count(len(self.alarms), 'alarm')}>"


def report_page(
    model_name: str,
    kind: str,
    threshold: float,
    results: list[ClipResult],
    failures: list[str],
    notes: list[str],
    has_overlays: bool,
) -> str:
    """The page for one run of a model, with the clips that most need a look at the top."""
    ranked = sorted(results, key=lambda each: (not each.alarms, -each.peak_score))
    n_alarms = sum(len(each.alarms) for each in ranked)
    headline = f"{count(n_alarms, 'alarm')} in {count(len(ranked), 'clip')}".capitalize()
    n_frames = sum(each.n_frames for each in ranked)
    n_judged = sum(each.coverage.n_judged for each in ranked)
    notices = [f'<p class="notice failure">Not scored: {escape(line)}</p>' for line in failures]
    notices += [f'<p class="notice">{escape(line)}</p>' for line in notes]
    sections = (
        _section(f"clip-{rank}", result, played, threshold, has_overlays)
        for rank, (result, played) in enumerate(zip(ranked, _that_fit(ranked), strict=True), 1)
    )
    template = files("refimpl.report").joinpath("page.html").read_text(encoding="utf-8")
    return Template(template).substitute(
        headline=headline + (f", and {len(failures)} not scored" if failures else ""),
        judged=f"{n_judged:,} of {count(n_frames, 'frame')} ({percent(n_judged, n_frames)})",
        model=escape(model_name),
        kind=escape(kind),
        notices="\n".join(notices),
        ranking=_ranking(ranked) if len(ranked) > 1 else "",
        sections="\n".join(sections),
    )


def _that_fit(ranked: list[ClipResult]) -> list[dict[int, Excerpt]]:
    """The excerpts that the page has room for: each clip's strongest, then each one's next."""
    queue = sorted(
        (turn, rank, frame, excerpt)
        for rank, result in enumerate(ranked)
        for turn, (frame, excerpt) in enumerate(
            sorted(result.excerpts.items(), key=lambda item: -item[1].peak_score)
        )
    )
    chosen: list[dict[int, Excerpt]] = [{} for _ in ranked]
    n_bytes = 0
    for _, rank, frame, excerpt in queue[:MOST_VIDEOS]:
        n_bytes += len(excerpt.video) + len(excerpt.poster)
        if n_bytes <= MOST_BYTES:
            chosen[rank][frame] = excerpt
    return chosen


def _ranking(ranked: list[ClipResult]) -> str:
    rows = "\n".join(
        f'<tr><td>{rank}</td><td><a href="#clip-{rank}">{escape(each.clip.name)}</a></td>'
        f"<td>{_badge(each)}</td>"
        f"<td>{f'{each.peak_score:.3g}' if each.coverage.n_judged else ''}</td>"
        f"<td>{percent(each.coverage.n_judged, each.n_frames)}"
        f"{'<br>cut short' if each.coverage.ended_early else ''}</td></tr>"
        for rank, each in enumerate(ranked, start=1)
    )
    return f"""<section id="ranking"><table>
<thead><tr><th>#</th><th>Clip</th><th>Alarms</th><th>Peak score</th><th>Judged</th></tr></thead>
<tbody>{rows}</tbody></table></section>"""


def _badge(result: ClipResult) -> str:
    if not result.coverage.n_judged:
        return '<span class="badge unknown">not judged</span>'
    mood = "alarm" if result.alarms else "calm"
    return f'<span class="badge {mood}">{count(len(result.alarms), "alarm")}</span>'


def _section(
    anchor: str, result: ClipResult, played: dict[int, Excerpt], threshold: float, overlay: bool
) -> str:
    clip, coverage = result.clip, result.coverage
    links, cards = [], []
    for number, alarm in enumerate(result.alarms, start=1):
        if excerpt := played.get(alarm.first_frame):
            title = f"Alarm {number}: {clock(alarm.first_time)} to {clock(alarm.last_time)}"
            links.append(Link(alarm.first_time, alarm.last_time, f"{anchor}-alarm-{number}", title))
            cards.append(_card(links[-1], alarm, excerpt, threshold))
    folder = quote(fsencode(clip.name))
    facts = [
        clock(result.duration),
        f"{clip.width} × {clip.height} pixels",
        f"{coverage.n_judged:,} of {count(coverage.n_frames, 'frame')} judged",
    ]
    if overlay:
        facts.append(f'<a href="{folder}/{OVERLAY}">Watch the whole clip, annotated</a>')
    omitted = (
        f"<p>Of the {len(result.alarms):,} alarms, there is room for the {len(cards)} strongest."
        f' <a href="{folder}/{ALARMS}">{ALARMS}</a> lists them all.</p>'
    )
    return f"""<section id="{anchor}">
<h2>{escape(clip.name)} {_badge(result)}</h2>
<p class="facts">{" · ".join(facts)}</p>
{"".join(_caveats(clip, coverage))}
{result.chart.html(links)}
{omitted if len(cards) < len(result.alarms) else ""}<div class="alarms">{"".join(cards)}</div>
</section>"""


def _caveats(clip: Clip, coverage: Coverage) -> Iterator[str]:
    """Everything that was not judged. What is out of the ordinary stands out."""
    routine = [f"Not judged, {each.reason}: {each}" for each in coverage.routine()]
    yield from (f'<p class="facts">{escape(line)}.</p>' for line in routine)
    lines = coverage.notes()
    if coverage.gaps:
        lines.append(f"has no frames from {first_few(list(map(str, coverage.gaps)))}")
    yield from (f'<p class="notice">{escape(f"{clip.path.name}: {line}")}.</p>' for line in lines)


def _card(link: Link, alarm: Alarm, excerpt: Excerpt, threshold: float) -> str:
    width, height = excerpt.size
    score, reason, later = alarm.peak_score, alarm.reason, ""
    if alarm.peak_frame > excerpt.last_frame:  # the reason should be one that can be seen
        score, reason = excerpt.strongest.score, excerpt.strongest.reason
        later = f" By then: {_sentence(alarm.reason)}" if alarm.reason != reason else ""
    reason = reason or f"the score reached {score:.3g}, against a threshold of {threshold:.3g}"
    return f"""<figure id="{link.target}">
<video controls muted loop playsinline preload="metadata" loading="lazy"
style="--tall:{height / width:.3f}"
aria-label="{link.title}" poster="{_data_address("image/jpeg", excerpt.poster)}"
src="{_data_address("video/webm", excerpt.video)}"></video>
<figcaption><strong>{link.title}</strong>
<p class="reason">{_sentence(reason)}</p>
Plays from {clock(excerpt.first_time)} to {clock(excerpt.last_time)}.
In alarm for {frame_range(alarm.first_frame, alarm.last_frame)}, at ({alarm.x},&nbsp;{alarm.y}).
Peak score {alarm.peak_score:.3g} in frame {alarm.peak_frame}.{later}</figcaption>
</figure>"""


def _sentence(words: str) -> str:
    return escape(f"{words[:1].upper()}{words[1:].removesuffix('.')}.")


def _data_address(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"
