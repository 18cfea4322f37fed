"""Time the vision algorithms against their peers on one thread, and score both.

    REFIMPL_DATA=FOLDER python -m tests.benchmarks.vision

Each `time_*` function returns our CPU seconds and the peer's, for the same decoded frames.
"""

import os
import time
from collections import deque
from dataclasses import replace
from functools import partial
from itertools import pairwise
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"  # before NumPy's import

import numpy as np

from refimpl.vision.background import DEFAULT, PUBLISHED, foreground_masks
from refimpl.vision.blobs import find_blobs
from refimpl.vision.change_history import change_histories
from refimpl.vision.optical_flow import ACCURATE, FAST, block_flows, estimate_flow
from refimpl.vision.smoothing import smooth_frames
from tests.vision import datasets, peers

BACKGROUNDS = {
    "default": DEFAULT,
    "ghosts kept": replace(DEFAULT, forget_ghosts=False),
    "no clean-up": replace(DEFAULT, majority_radius=0, closing_radius=0),
    "no floor on ρ": replace(DEFAULT, tracking_rate=0.0),
    "every frame": replace(DEFAULT, learn_every=1),
    "published": PUBLISHED,
}
FLOWS = {
    "accurate": ACCURATE,
    "no borrowing": replace(ACCURATE, borrow_distances=()),
    "raw brightness": replace(ACCURATE, shading_removed=0.0),
    "fast": FAST,
}


def race(ours, theirs, repeats=3):
    """The best time that each of two functions takes to run its generator to the end."""

    def seconds(task):
        start = time.process_time()
        deque(task(), maxlen=0)
        return time.process_time() - start

    times = [(seconds(ours), seconds(theirs)) for _ in range(repeats)]
    return tuple(map(min, zip(*times, strict=True)))


def time_background(data, name, colour):
    """Foreground masks, against OpenCV's MOG2."""
    frames, _ = datasets.foreground_clip(data, name, colour)
    return race(lambda: foreground_masks(frames), lambda: peers.mog2_masks(frames))


def time_blobs(data, name, colour):
    """Masks, change history and blobs, against MOG2 and OpenCV's connected components."""
    frames, _ = datasets.foreground_clip(data, name, colour)
    return race(
        lambda: (find_blobs(*pair) for pair in change_histories(foreground_masks(frames))),
        lambda: map(peers.components, peers.mog2_masks(frames)),
    )


def time_block_flows(data):
    """Smoothing, fast flow and block medians, against MOG2 and Farnebäck's flow."""
    frames = datasets.read_video(data / "umn/scene1/train/clip01.mp4")[:100]

    def theirs():
        yield from peers.mog2_masks(frames)
        yield from (peers.farneback_flow(*pair) for pair in pairwise(frames))

    return race(lambda: block_flows(smooth_frames(frames)), theirs)


def time_accurate_flow(data):
    """The Middlebury pairs, against scikit-image's TV-L1."""
    pairs = [pair for *pair, _ in datasets.middlebury_pairs(data)]
    return race(
        lambda: (estimate_flow(*pair) for pair in pairs),
        lambda: (peers.tvl1_flow(*pair) for pair in pairs),
        repeats=1,
    )


def print_times(task, times):
    ours, theirs = times
    print(f"{task}: {ours:.2f} s against {theirs:.2f} s, {theirs / ours:.1f}× as fast")


def print_f_measures(task, frames, truth):
    scores = {
        name: datasets.f_measure(foreground_masks(frames, settings), truth)
        for name, settings in BACKGROUNDS.items()
    }
    scores["MOG2"] = max(
        datasets.f_measure(peers.mog2_masks(frames, shadows), truth) for shadows in (False, True)
    )
    print(f"F-measure, {task}:", ", ".join(f"{name} {score:.3f}" for name, score in scores.items()))


def print_endpoint_errors(data):
    methods = {name: partial(estimate_flow, settings=settings) for name, settings in FLOWS.items()}
    for name, method in (methods | {"TV-L1": peers.tvl1_flow}).items():
        errors = [
            [
                datasets.endpoint_error(method(first, (gain * second).astype(np.uint8)), truth)
                for first, second, truth in datasets.middlebury_pairs(data)
            ]
            for gain in (1.0, 0.9)
        ]
        plain, dimmed = np.mean(errors, axis=1)
        print(f"Endpoint error, {name}: {plain:.3f} px; second frame 10% darker: {dimmed:.3f} px")


def main(data):
    for name in datasets.FOREGROUND_CLIPS:
        for colour in (False, True):
            clip = f"{name} in {'colour' if colour else 'grey'}"
            print_times(f"Background, {clip}", time_background(data, name, colour))
            print_times(f"Blobs, {clip}", time_blobs(data, name, colour))
            print_f_measures(clip, *datasets.foreground_clip(data, name, colour))
    print_times("Block flows", time_block_flows(data))
    print_times("Accurate flow", time_accurate_flow(data))
    print_endpoint_errors(data)


if __name__ == "__main__":
    main(Path(os.environ["REFIMPL_DATA"]))
