"""Time the behaviour detector against OpenCV's MOG2 and connected components, on one thread.

    REFIMPL_DATA=FOLDER python -m tests.benchmarks.behaviour

Both sides get the same decoded frames. Ours includes scaling them, and everything up to a verdict.
"""

import os
import time
from collections import deque
from itertools import islice
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"  # before NumPy's import

import av

from refimpl import behaviour
from refimpl.files.clips import Clip, open_clip
from refimpl.stream import Frame
from synthetic import apron, corridor
from tests.vision import peers

TIMED_FRAMES = 300
PATTERNS = 4  # of a simulated scene, to learn from


def seconds(task):
    start = time.process_time()
    deque(task(), maxlen=0)
    return time.process_time() - start


def rates(clip, originals):
    """Frames a second: ours, the peer's at the clip's size, and the peer's at our working size."""
    view = clip.view(behaviour.DEFAULT.max_pixels)
    scale = clip.scaler(view.width, view.height, colour=True)

    def frames(source):
        return (Frame(n / view.frame_rate, scale(each)) for n, each in enumerate(source))

    observed = behaviour.observe(frames(originals()), view, behaviour.DEFAULT)
    model = behaviour.learn([observed], view, behaviour.DEFAULT)
    timed = list(islice(originals(), TIMED_FRAMES))
    full = [each.to_ndarray(format="rgb24") for each in timed]
    tasks = [
        lambda: behaviour.watch(model, frames(timed)),
        lambda: map(peers.components, peers.mog2_masks(full)),
        lambda: map(peers.components, peers.mog2_masks(map(scale, timed))),
    ]
    return [len(timed) / min(seconds(task) for _ in range(2)) for task in tasks]


def simulated(scene):
    """A clip of a simulated scene, and a function that gives its frames."""
    run = scene.simulate(PATTERNS, anomalies=0, seed=1000)
    clip = Clip(Path(), scene.__name__, run.width, run.height, run.frame_rate, run.frames)
    return clip, lambda: (av.VideoFrame.from_ndarray(each, "rgb24") for each in scene.render(run))


def recorded(path):
    """The same for a file."""
    clip = open_clip(path)
    return clip, lambda: (each for _, each in clip.originals(clip.frame_rate, print))


def main():
    clips = {"corridor": simulated(corridor), "apron": simulated(apron)}
    if data := os.environ.get("REFIMPL_DATA"):
        clips["idle_room"] = recorded(Path(data) / "idle_room" / "video.mp4")
    print("Frames a second: watch, MOG2 at the clip's size, MOG2 at the working size")
    for name, (clip, originals) in clips.items():
        print(f"{name:10}", *(f"{rate:8.0f}" for rate in rates(clip, originals)), flush=True)


if __name__ == "__main__":
    main()
