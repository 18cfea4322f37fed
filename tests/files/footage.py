"""Tiny clips, awkward ones included."""

from fractions import Fraction
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import imageio.v3 as imageio
import numpy as np

from refimpl.files.video import video_writer

GROUND = 60


def scene(n_frames=10, flashes=None, size=(64, 48)):
    """Grey frames. `flashes` gives some of them a patch of that level, centred at (3/4, 1/4)."""
    width, height = size
    frames = np.full((n_frames, height, width), GROUND, np.uint8)
    for frame, level in (flashes or {}).items():
        frames[frame, height // 8 : 3 * height // 8, 5 * width // 8 : 7 * width // 8] = level
    return frames


def save_video(
    path, frames, rate=25, stamps=None, rotation=0, sound_seconds=0, options=None, adjust=None
):
    """Encode grey frames without loss, as frame numbers `stamps` of a clock running at `rate`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(f"file:{path}", "w", options=options) as container:
        stream = container.add_stream("libx264", rate, {"qp": "0", "preset": "ultrafast"})
        stream.cctx.height, stream.cctx.width = frames[0].shape
        stream.cctx.pix_fmt = "yuvj420p"
        if rotation:
            stream.set_display_rotation(rotation)
        if adjust:
            adjust(stream)
        if sound_seconds:
            add_silence(container, sound_seconds)
        for stamp, pixels in zip(stamps or range(len(frames)), frames, strict=True):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels), "gray")
            frame.pts, frame.time_base = stamp, 1 / Fraction(rate)
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return path


def add_silence(container, seconds):
    stream = container.add_stream("aac", 8000, layout="mono")
    silence = av.AudioFrame.from_ndarray(np.zeros((1, 8000 * seconds), "f4"), "fltp", "mono")
    silence.sample_rate, silence.pts = 8000, 0
    container.mux(stream.encode(silence) + stream.encode(None))


def save_folder(path, frames, suffix=".png"):
    path.mkdir(parents=True)
    for number, pixels in enumerate(frames, start=1):
        imageio.imwrite(path / f"{number}{suffix}", pixels)
    return path


def compressed(pictures):
    """Pictures as a thrifty recorder gives them back, with a key frame after every eleven."""
    layout = "gray" if pictures[0].ndim == 2 else "rgb24"
    with TemporaryDirectory() as folder:
        path = Path(folder) / "clip.mp4"
        with video_writer(path, 25, {"crf": "30", "g": "12", "preset": "veryfast"}) as write:
            for picture in pictures:
                write(picture)
        with av.open(path) as container:
            return [frame.to_ndarray(format=layout) for frame in container.decode(video=0)]
