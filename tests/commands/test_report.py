import base64
import io
import re
from pathlib import Path

import av
import numpy as np
import pytest

from refimpl.report import excerpts, page
from tests.commands.outputs import column, report
from tests.files.footage import save_folder, save_video, scene

PLACE, ON_RING = (37, 150), (37, 163)  # row and column in an excerpt, which is 200 x 150


def videos():
    """For each video on the page, its frames' times and pictures."""
    found = []
    for text in re.findall(r'data:video/webm;base64,([^"]+)', report()):
        with av.open(io.BytesIO(base64.b64decode(text))) as container:
            frames = list(container.decode())
        pictures = np.array([frame.to_ndarray(format="rgb24") for frame in frames], dtype=int)
        found.append((np.array([frame.time for frame in frames]), pictures))
    return found


def flash_levels():
    return [pictures[:, *PLACE, 1].max() for _, pictures in videos()]


@pytest.mark.parametrize(("last", "length"), [(109, 3.4), (299, 6)])
def test_an_alarm_plays_from_before_its_start_with_its_place_ringed(detect, last, length):
    detect(save_video(Path("a.mp4"), scene(300, dict.fromkeys(range(100, last + 1), 200))))
    ((times, pictures),) = videos()
    is_lit = pictures[:, *PLACE, 1] > 130
    assert times[is_lit][0] == pytest.approx(2, abs=0.09)
    assert times[-1] == pytest.approx(length, abs=0.15)
    red, _, blue = pictures[:, *ON_RING].T
    assert ((red - blue > 60) == is_lit).all()
    assert blue[~is_lit].min() > 140  # a white ring shows where to look


def test_an_excerpt_is_upright_and_in_colour(detect):
    stored = np.rot90(scene(10, {5: 200}), -1, axes=(1, 2))
    red = np.zeros((*stored.shape, 3), np.uint8)
    red[..., 0], red[..., 1] = 255, stored
    detect(save_folder(Path("red"), np.rot90(red, 1, axes=(1, 2))))
    assert videos()[0][1][0, 100, 50] == pytest.approx([255, 60, 0], abs=6)
    detect(save_video(Path("a.mp4"), stored, rotation=90))
    ((_, pictures),) = videos()
    assert pictures.shape[1:] == (150, 200, 3)
    assert flash_levels() == pytest.approx([200], abs=6)


def test_an_alarm_says_why_and_the_page_stands_alone(detect):
    detect(save_video(Path("a.mp4"), scene(10, {2: 120, 3: 200, 9: 130})))
    assert "<h1>2 alarms in 1 clip</h1>" in report()
    assert "Alarm 1: 0:00.1 to 0:00.1" in report()
    assert re.findall('class="reason">(.*?)<', report()) == [
        f"The light here was {n} levels &lt;brighter&gt; than ever." for n in (140, 70)
    ]
    assert not re.search(r'(src|href|poster)="(?!data:|#)|<script|url\(', report())


def test_the_reason_is_that_of_what_plays_and_a_later_peak_has_its_own(detect):
    detect(save_video(Path("a.mp4"), scene(200, dict.fromkeys(range(200), 120) | {190: 250})))
    assert '"reason">The light here was 60 levels' in report()
    assert "in frame 190. By then: The light here was 190 levels" in report()


def test_the_overlay_is_linked_if_there_is_one(detect):
    clip = save_video(Path("a #1?.mp4"), scene())
    detect(clip, "--overlay")
    assert 'href="a%20%231%3F/overlay.mp4"' in report()
    detect(clip)
    assert "overlay.mp4" not in report()


def test_only_the_strongest_of_a_clips_many_alarms_play(detect, monkeypatch):
    monkeypatch.setattr(excerpts, "MOST_PER_CLIP", 2)
    detect(save_video(Path("a.mp4"), scene(400, {0: 160, 100: 120, 200: 240, 300: 130})))
    assert flash_levels() == pytest.approx([160, 240], abs=8)
    assert "Of the 4 alarms, there is room for the 2 strongest" in report()
    assert column("a", "first_frame", "alarms.csv") == [0, 100, 200, 300]


def test_clips_are_ranked_and_share_the_room_on_the_page(detect, monkeypatch):
    monkeypatch.setattr(page, "MOST_VIDEOS", 2)
    mild = save_video(Path("mild.mp4"), scene(10, {5: 130}))
    wild = save_video(Path("wild.mp4"), scene(110, {0: 200, 100: 240}))
    detect("normal.mp4", mild, wild)
    assert re.findall(r'href="#clip-\d">(\w+)', report()) == ["wild", "mild", "normal"]
    assert flash_levels() == pytest.approx([240, 130], abs=8)


def test_the_page_is_bounded_however_many_alarms_there_are(detect, monkeypatch):
    monkeypatch.setattr(page, "MOST_BYTES", 30_000)
    monkeypatch.setattr(excerpts, "MOST_PER_CLIP", 9)
    detect(save_video(Path("a.mp4"), scene(6000, dict.fromkeys(range(0, 6000, 2), 200))))
    assert "3,000 alarms" in report()
    assert 1 <= len(videos()) < 9
    assert len(report()) < 85_000
