"""All of a recording is judged, or the user is told which parts were not."""

import contextlib
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import pytest

from refimpl.commands.pipelines import PIPELINES
from tests.commands.outputs import column, report, snapshot
from tests.files.footage import save_video, scene

N_FRAMES, KEY_EVERY, FLASH = 100, 20, 70


def recording(name, codec="libx264", key_every=KEY_EVERY):
    """Grainy footage with one flash."""
    grain = np.random.default_rng(0).integers(15, 27, (N_FRAMES, 48, 64), dtype=np.uint8)
    frames = scene(N_FRAMES, {FLASH: 200}) - grain
    with av.open(name, "w") as container:
        options = {"g": str(key_every), "threads": "1"}
        options |= {"crf": "10", "sc_threshold": "0"} if codec == "libx264" else {"qmax": "2"}
        stream = container.add_stream(codec, 25, options)
        stream.cctx.width, stream.cctx.height = 64, 48
        stream.cctx.pix_fmt = "yuvj420p" if codec == "mjpeg" else "yuv420p"
        for pixels in frames:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, "gray")))
        container.mux(stream.encode(None))
    return Path(name)


def spoil(path, packet, offset, n_bytes=512):
    with av.open(path) as container:
        start = [each.pos for each in container.demux() if each.size][packet] + offset
    content = bytearray(path.read_bytes())
    content[start : start + n_bytes] = bytes(n_bytes)
    path.write_bytes(content)
    return path


def unjudged(clip):
    return [frame for frame, why in enumerate(column(clip, "unjudged", kind=str)) if why]


@pytest.mark.parametrize(
    ("name", "codec"),
    [
        *[(f"a.{suffix}", "libx264") for suffix in ("mp4", "mkv", "ts", "flv")],
        ("a.avi", "mpeg4"),
        ("a.avi", "mjpeg"),
    ],
)
@pytest.mark.parametrize("packet", [0, 20, 27], ids=["first", "key frame", "between"])
def test_damage_costs_only_the_frames_until_the_next_key_frame(detect, name, codec, packet):
    detect(recording(name, codec))
    clean = np.array([column("a", "time"), column("a", "mean")])
    status, out, err = detect(spoil(Path(name), packet, offset=-9 if packet else 900))
    lost = unjudged("a")
    assert status == 0
    assert column("a", "first_frame", "alarms.csv") == [FLASH]
    assert column("a", "time") == pytest.approx(clean[0])
    assert packet - 8 <= lost[0] <= lost[-1] < packet + 2 * KEY_EVERY
    means = np.delete(column("a", "mean", kind=str), lost).astype(float)
    assert means.tolist() == np.delete(clean[1], lost).tolist()
    assert f"{100 - len(lost)}% judged (damaged: frame" in out
    assert f"{name}: not judged, damaged: frame" in err
    assert "not judged, damaged: frame" in report()


def test_lost_packets_are_noticed_on_any_number_of_cores(detect):
    """Left to itself, the decoder would take a thread for each core, and then keep silent."""
    whole = recording("a.ts").read_bytes()
    Path("a.ts").write_bytes(whole[: 188 * 200] + whole[188 * 207 :])
    assert "not judged, damaged" in detect("a.ts").err
    assert column("a", "first_frame", "alarms.csv") == [FLASH]
    assert len(column("a", "frame")) == N_FRAMES


def test_with_no_key_frame_only_a_detector_that_can_bear_blemishes_resumes(detect, monkeypatch):
    detect(spoil(recording("a.mp4", key_every=1000), 5, offset=0))
    assert unjudged("a")[-95:] == list(range(5, N_FRAMES))
    monkeypatch.setitem(PIPELINES, "brightness", PIPELINES["brightness"]._replace(most_withheld=30))
    err = detect("a.mp4").err
    assert 30 <= len(unjudged("a")) <= 35
    assert column("a", "first_frame", "alarms.csv") == [FLASH]
    assert "the pictures that follow have blemishes" in err


def test_a_recording_that_begins_between_key_frames_says_so(detect):
    with av.open(recording("a.ts")) as container:
        start = [packet.pos for packet in container.demux()][5]
    Path("a.ts").write_bytes(Path("a.ts").read_bytes()[start:])
    assert "its first 15 frames lack a key frame" in detect("a.ts").err
    assert column("a", "first_frame", "alarms.csv") == [FLASH - KEY_EVERY]


def test_damage_at_the_end_keeps_its_rows(detect):
    assert "ended early" not in detect(spoil(recording("a.mp4"), 90, offset=0)).err
    assert unjudged("a")[-1] == N_FRAMES - 1


def test_fit_learns_from_the_sound_frames_and_says_so(refimpl):
    status, _, err = refimpl("fit", "brightness", spoil(recording("a.mp4"), 27, 0), "-o", "m.npz")
    assert status == 0
    assert "-39 left out: damaged" in err


def test_frames_of_another_shape_are_not_stretched(detect):
    sizes = (64, 48), (48, 96), (128, 96)
    parts = [save_video(Path("b.h264"), scene(5, {2: 200}, size)).read_bytes() for size in sizes]
    Path("a.h264").write_bytes(b"".join(parts))
    assert "not judged, the picture changed shape: frames 5-9" in detect("a.h264").err
    assert column("a", "first_frame", "alarms.csv") == [2, 12]


def test_a_stream_that_keeps_no_time_takes_the_models_rate_and_says_so(refimpl, detect):
    refimpl("fit", "brightness", save_video(Path("slow.mp4"), scene(), 10), "-o", "model.npz")
    assert "a.mjpeg: states no frame rate" in detect(recording("a.mjpeg", "mjpeg")).err
    assert column("a", "time") == pytest.approx(np.arange(N_FRAMES) / 10)


def test_frames_stamped_in_bursts_are_spread_out(detect):
    stamps = [n // 10 * 400 + n % 10 * 2 for n in range(50)]
    err = detect(save_video(Path("a.mkv"), scene(50), Fraction(1000), stamps)).err
    assert "a.mkv: its frames are stamped in bursts, and were spread out at 25 a second" in err
    assert column("a", "time") == pytest.approx(np.arange(50) / 25)


def test_a_detectors_unjudged_stretches_are_shown(detect):
    levels = dict.fromkeys(range(5), 61) | dict.fromkeys([*range(20, 30), 35], 62)
    _, out, err = detect(save_video(Path("a.mp4"), scene(40, levels)))
    assert "60% judged (still settling: frames 0-4; frozen: frames 20-29, frame 35)" in out
    frozen = "not judged, frozen: frames 20-29 (0:00.8 to 0:01.2), frame 35 (0:01.4 to 0:01.4)"
    assert err == f"refimpl: a.mp4: {frozen}\n"
    for words in frozen, "still settling: frames 0-4", "judged 24 of 40 frames (60%)":
        assert words in report()
    bands = "M0 0H125V200H0zM500 0H750V200H500zM875 0H900V200H875z"
    assert f'<path class="unjudged" d="{bands}"/>' in report()


@pytest.mark.parametrize(("n_settling", "n_frames"), [(40, 100), (5, 5)])
def test_settling_that_hides_much_is_warned_of(detect, n_settling, n_frames):
    clip = save_video(Path("a.mp4"), scene(n_frames, dict.fromkeys(range(n_settling), 61)))
    assert f"not judged, still settling: frames 0-{n_settling - 1}" in detect(clip).err
    assert ("no alarms</span>" in report()) == (n_settling < n_frames)


def test_a_gap_in_the_recording_is_shown(detect):
    out = detect(save_video(Path("a.mkv"), scene(6), 10, [0, 1, 2, 50, 51, 52])).out
    assert "100% judged (1 gap in the recording)" in out
    assert "a.mkv: has no frames from 0:00.2 to 0:05.0." in report()


def test_evaluate_says_that_a_file_ended_early(refimpl, detect):
    Path("a.mkv").write_bytes(recording("a.mkv").read_bytes()[:30000])
    assert "the file ended early" in detect("a.mkv").out
    Path("labels.csv").write_text("clip,first_frame,last_frame\n")
    assert "the file ended early" in refimpl("evaluate", "out", "--labels", "labels.csv").out


@contextlib.contextmanager
def files_no_larger_than(n_bytes):
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (n_bytes, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.mark.parametrize(
    ("command", "n_bytes"),
    [
        ("fit brightness a.mp4 -o model.npz", 500),
        ("detect model.npz a.mp4 -o out", 500),  # fails at the scores,
        ("detect model.npz a.mp4 -o out", 7000),  # at the report,
        ("detect model.npz a.mp4 --overlay -o out", 7000),  # and at the overlay
        ("simulate crowd --frames 3 -o new.mp4", 500),
    ],
)
def test_a_failed_write_names_the_output_and_changes_nothing(refimpl, detect, command, n_bytes):
    detect(recording("a.mp4"))
    before = snapshot()
    with files_no_larger_than(n_bytes):
        outcome = refimpl(*command.split())
    assert outcome.refused(f"refimpl: {command.split()[-1]}: cannot be written: File too large")
    assert snapshot() == before
