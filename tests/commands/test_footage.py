"""Footage as people really bring it."""

import socket
from pathlib import Path

import av
import imageio.v3 as imageio
import numpy as np
import pytest

from tests.commands.outputs import column, report
from tests.files.footage import add_silence, save_folder, save_video, scene

FLASH = {4: 200}
FLASH_SCORES = [0, 0, 0, 0, 140, 0, 0, 0, 0, 0]


def place(clip):
    return column(clip, "x", "alarms.csv") + column(clip, "y", "alarms.csv")


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.mov", "a.avi", "a.ts", "a.flv", "a.h264"])
def test_every_container_is_read_whole_and_without_complaint(detect, name):
    assert detect(save_video(Path(name), scene(10, FLASH)))[::2] == (0, "")
    assert column("a", "score") == FLASH_SCORES
    assert column("a", "time") == pytest.approx(np.arange(10) / 25)


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.avi"])
def test_variable_frame_rate_gives_each_frame_once_with_its_own_time(detect, name):
    stamps = [0, 1, 2, 3, 4, 15, 16, 17, 18, 19]
    assert detect(save_video(Path(name), scene(10, FLASH), 10, stamps))[::2] == (0, "")
    assert column("a", "time") == pytest.approx(np.array(stamps) / 10)
    assert column("a", "score") == FLASH_SCORES


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts"])
def test_time_starts_at_the_first_frame(detect, name):
    assert detect(save_video(Path(name), scene(3), 10, [50, 51, 52]))[::2] == (0, "")
    assert column("a", "time") == [0, 0.1, 0.2]


def test_time_runs_on_across_recordings_that_were_joined(detect):
    Path("a.ts").write_bytes(save_video(Path("part.ts"), scene(5)).read_bytes() * 2)
    detect("a.ts")
    assert column("a", "time") == pytest.approx(np.arange(10) / 25)


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
def test_sound_that_outlasts_the_pictures_is_no_early_end(detect, name):
    assert detect(save_video(Path(name), scene(), sound_seconds=2))[::2] == (0, "")


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_a_clip_tagged_as_rotated_is_stood_upright(detect, degrees):
    stored = np.rot90(scene(10, FLASH), -degrees // 90, axes=(1, 2))
    assert detect(save_video(Path("a.mp4"), stored, rotation=degrees)).status == 0
    assert place("a") == [48, 12]


@pytest.mark.parametrize("size", [(318, 238), (1440, 1080)])
def test_any_size_of_the_same_shape_gives_the_same_alarm_in_its_own_pixels(detect, size):
    detect(save_video(Path("a.mp4"), scene(6, FLASH, size)))
    assert column("a", "score") == pytest.approx(FLASH_SCORES[:6], abs=1)
    assert place("a") == pytest.approx([size[0] * 3 / 4, size[1] / 4], abs=size[0] / 64)


def test_another_aspect_ratio_is_refused(detect):
    assert detect(save_video(Path("a.mp4"), scene(size=(64, 36)))).refused("a.mp4", "aspect ratio")


@pytest.mark.parametrize("size", [(8194, 32), (40, 30)])
def test_a_frame_size_past_the_limits_is_refused(detect, size):
    clip = save_video(Path("a.mp4"), scene(1, size=size))
    assert detect(clip).refused("a.mp4", f"{size[0]}x{size[1]}", "from 32 to 8192")


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.avi", "a.flv", "a.ts"])
def test_a_truncated_file_gives_the_frames_it_has_and_says_so(detect, name):
    frames = np.random.default_rng(0).integers(0, 60, (40, 48, 64), dtype=np.uint8)
    index_first = {"movflags": "faststart"} if name == "a.mp4" else None
    whole = save_video(Path(name), frames, options=index_first).read_bytes()
    Path(name).write_bytes(whole[: len(whole) // 2])
    status, _, err = detect(name)
    means = column("a", "mean")
    assert status == 0
    assert 15 <= len(means) <= 20
    assert means[:15] == pytest.approx(frames[:15].mean(axis=(1, 2)))
    assert f"{name}: ended early, after {len(means)} frames" in err
    assert "ended early" in report()


@pytest.mark.parametrize("n_frames", [1, 2])
def test_a_clip_shorter_than_the_look_ahead_has_a_row_per_frame(detect, n_frames):
    assert detect(save_video(Path("a.mp4"), scene(n_frames)))[::2] == (0, "")
    assert column("a", "frame") == list(range(n_frames))


def test_a_folder_is_read_in_numeric_order_at_the_models_rate(refimpl, detect):
    refimpl("fit", "brightness", save_video(Path("slow.mp4"), scene(), 10), "-o", "model.npz")
    folder = save_folder(Path("a.b"), scene(10, {1: 70, 9: 80}))
    (folder / "10.png").rename(folder / "10.PNG")
    for other in ".DS_Store", "Thumbs.db", "._3.png", "notes 1.txt", "Folder.jpg":
        (folder / other).write_text("not a frame")
    assert detect("a.b/").status == 0
    assert column("a.b", "score") == [0, 10, 0, 0, 0, 0, 0, 0, 0, 20]
    assert column("a.b", "time") == pytest.approx(np.arange(10) / 10)


KINDS_OF_PICTURE = {
    "grey": (".png", lambda grey: grey),
    "grey and alpha": (".png", lambda grey: np.dstack([grey, np.full_like(grey, 255)])),
    "RGB": (".bmp", lambda grey: np.dstack([grey] * 3)),
    "RGBA": (".png", lambda grey: np.dstack([grey] * 3 + [np.full_like(grey, 255)])),
    "16-bit": (".png", lambda grey: grey.astype(np.uint16) * 257),
    "16-bit RGB": (".tif", lambda grey: np.dstack([grey] * 3).astype(np.uint16) * 257),
    "float": (".tiff", lambda grey: grey.astype(np.float32) / 255),
    "float RGB": (".tif", lambda grey: np.dstack([grey] * 3) / 255),
}


@pytest.mark.parametrize("kind", KINDS_OF_PICTURE)
def test_every_kind_of_picture_gives_the_same_result(detect, kind):
    suffix, convert = KINDS_OF_PICTURE[kind]
    frames = np.random.default_rng(0).integers(0, 256, (2, 48, 64), dtype=np.uint8)
    assert detect(save_folder(Path("a"), map(convert, frames), suffix))[::2] == (0, "")
    assert column("a", "mean") == frames.mean(axis=(1, 2)).tolist()


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda path: path.write_bytes(b""), "3.png: is not a picture"),
        (lambda path: path.write_bytes(path.read_bytes()[:60]), "3.png: is not a picture"),
        (lambda path: imageio.imwrite(path, scene(size=(128, 96))[0]), "3.png: is 128x96"),
        (lambda path: path.with_name("03.jpg").touch(), "same frame number as 03.jpg"),
        (lambda path: imageio.imwrite(path.with_name("9.tif"), scene()[0] * 1.0), "outside 0 to 1"),
    ],
)
def test_a_bad_frame_in_a_folder_is_named_and_not_skipped(detect, spoil, words):
    spoil(save_folder(Path("a"), scene(5)) / "3.png")
    assert detect("a").refused(words)
    assert not Path("out/a").exists()


def only_sound(path):
    with av.open(path, "w") as container:
        add_silence(container, 1)


@pytest.mark.parametrize(
    ("name", "make", "words"),
    [
        ("a.mp4", lambda path: None, "no such local file"),
        ("a.mp4", Path.touch, "is empty"),
        ("a.mp4", lambda path: path.write_text("text"), "not a video"),
        ("a.txt", lambda path: path.write_text("text\n" * 2000), "not a video"),
        ("a.png", lambda path: imageio.imwrite(path, scene()[0]), "not a video"),
        ("a.mp4", lambda path: path.write_bytes(Path("normal.mp4").read_bytes()[:500]), "damaged"),
        ("a.mp4", only_sound, "holds no video"),
        ("a", Path.mkdir, "no numbered pictures"),
    ],
)
def test_what_is_no_clip_is_refused_by_both_commands(refimpl, detect, name, make, words):
    make(Path(name))
    assert detect(name).refused(f"{name}: ", words)
    assert refimpl("fit", "brightness", name, "-o", "new.npz").refused(f"{name}: ", words)
    assert not Path("out").exists()
    assert not Path("new.npz").exists()


PLAYLIST = "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{}\n#EXT-X-ENDLIST\n"


def test_an_address_is_never_fetched_even_from_a_playlist(detect):
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"http://127.0.0.1:{server.getsockname()[1]}/a.ts"
        assert detect(address).refused(address, "no such local file")
        for name in "list.m3u8", "list.mp4":
            Path(name).write_text(PLAYLIST.format(address))
            assert detect(name).refused(name, "not a video")
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_a_playlist_of_local_files_is_not_followed(detect):
    Path("list.mp4").write_text("ffconcat version 1.0\nfile normal.mp4\n")
    assert detect("list.mp4").refused("list.mp4", "not a video")


@pytest.mark.parametrize("name", ["pipe:0", "12:30 café", "frame%03d"])
def test_a_name_that_means_something_to_ffmpeg_is_just_a_name(detect, name):
    assert detect(save_video(Path(f"{name}.mp4"), scene(10, FLASH)), "--overlay").status == 0
    assert column(name, "score") == FLASH_SCORES
