"""The vision algorithms against OpenCV and scikit-image. `TASKS` are the races of `make bench`.

REFIMPL_DATA=FOLDER python -m tests.benchmarks.vision    # prints the accuracy of each setting
"""

import os
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from refimpl.vision.background import DEFAULT, PUBLISHED, foreground_masks
from refimpl.vision.optical_flow import ACCURATE, FAST, estimate_flow
from tests.benchmarks.timing import Race
from tests.vision import datasets, peers

BACKGROUNDS = {
    "default": DEFAULT,
    "ghosts kept": replace(DEFAULT, quick_start=False, forget_ghosts=False),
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


def background(name, colour):
    frames, truth = datasets.foreground_clip(Path(os.environ["REFIMPL_DATA"]), name, colour)

    def check(ours, theirs):
        assert datasets.f_measure(ours, truth) > datasets.f_measure(theirs, truth)

    theirs = {"OpenCV MOG2": lambda: list(peers.mog2_masks(frames))}
    return Race(lambda: list(foreground_masks(frames)), theirs, check)


def accurate_flow():
    *pairs, truths = zip(*datasets.middlebury_pairs(Path(os.environ["REFIMPL_DATA"])), strict=True)

    def error(flows):
        return np.mean(list(map(datasets.endpoint_error, flows, truths)))

    def check(ours, theirs):
        assert error(ours) < error(theirs)

    theirs = {"scikit-image TV-L1": lambda: list(map(peers.tvl1_flow, *pairs))}
    return Race(lambda: list(map(estimate_flow, *pairs)), theirs, check)


TASKS = {
    f"Background, {name}, {kind}": (target, partial(background, name, kind == "colour"))
    for kind, target in [("grey", 2), ("colour", 1.2)]
    for name in datasets.FOREGROUND_CLIPS
} | {"Accurate flow, Middlebury": (2, accurate_flow)}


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
            print_f_measures(clip, *datasets.foreground_clip(data, name, colour))
    print_endpoint_errors(data)


if __name__ == "__main__":
    main(Path(os.environ["REFIMPL_DATA"]))
