"""The vision algorithms against OpenCV and scikit-image. `TASKS` are the races of `make bench`.

REFIMPL_DATA=FOLDER python -m tests.benchmarks.vision    # prints the accuracy of each setting
python -m tests.benchmarks.vision filters                # times the filters against SciPy's
"""

import os
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from scipy import ndimage

from refimpl.vision import filters
from refimpl.vision.background import DEFAULT, PUBLISHED, foreground_masks
from refimpl.vision.optical_flow import ACCURATE, FAST, estimate_flow
from tests.benchmarks.timing import Race, run
from tests.vision import datasets, peers

BACKGROUNDS = {
    "default": DEFAULT,
    "ghosts kept": replace(DEFAULT, quick_start=False, forget_ghosts=False),
    "exposure ignored": replace(DEFAULT, follow_exposure=False),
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


def background(name, colour, settings):
    frames, truth = datasets.foreground_clip(Path(os.environ["REFIMPL_DATA"]), name, colour)

    def check(ours, theirs):
        assert datasets.f_measure(ours, truth) > datasets.f_measure(theirs, truth)

    theirs = {"OpenCV MOG2": lambda: list(peers.mog2_masks(frames))}
    return Race(lambda: list(foreground_masks(frames, settings)), theirs, check)


def accurate_flow():
    *pairs, truths = zip(*datasets.middlebury_pairs(Path(os.environ["REFIMPL_DATA"])), strict=True)

    def error(flows):
        return np.mean(list(map(datasets.endpoint_error, flows, truths, strict=True)))

    def check(ours, theirs):
        assert error(ours) < error(theirs)

    theirs = {"scikit-image TV-L1": lambda: list(map(peers.tvl1_flow, *pairs, strict=True))}
    return Race(lambda: list(map(estimate_flow, *pairs, strict=True)), theirs, check)


TASKS = {
    f"Background, {name}, {kind}, {pace}": (
        goals.get(kind),
        partial(background, name, kind == "colour", settings),
    )
    for pace, settings, goals in [
        (f"learning from 1 frame in {DEFAULT.learn_every}", DEFAULT, {"grey": 2, "colour": 1.2}),
        ("learning from every frame, as MOG2 does", BACKGROUNDS["every frame"], {}),
    ]
    for kind in ("grey", "colour")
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


def print_filter_speeds():
    """How many times longer `scipy.ndimage` takes for the same result, at 384×288."""
    # A small process returns freed memory to the system at once, and would be timed on getting it
    # back. Linux's allocator keeps more after it has freed one large block.
    np.empty(30_000_000, np.uint8)
    random, edge = np.random.default_rng(0), {"mode": "nearest"}
    image, flow = random.random((288, 384), np.float32), random.random((2, 288, 384), np.float32)
    kernel, mask, grid = filters.gaussian_kernel(0.8, 2), image > 0.9, np.indices(image.shape)
    rivals = {
        "blur": (
            lambda: filters.blur(image, kernel),
            lambda: ndimage.gaussian_filter(image, 0.8, radius=2, **edge),
        ),
        "warp": (
            lambda: filters.warp(image, flow, filters.linear)[0],
            lambda: ndimage.map_coordinates(image, grid + flow[::-1], order=1, **edge),
        ),
        "median": (
            lambda: filters.separable_median(image, 3),
            lambda: ndimage.median_filter(ndimage.median_filter(image, (3, 1)), (1, 3)),
        ),
        "closing": (
            lambda: filters.close_gaps(mask, 2),
            lambda: ndimage.grey_closing(mask, 5, **edge),
        ),
    }
    for name, (ours, theirs) in rivals.items():
        outcome = run(Race(ours, {"SciPy": theirs}, partial(np.testing.assert_allclose, atol=1e-4)))
        print(f"{name}: SciPy takes {outcome.theirs / outcome.ours:.1f} times as long")


def main(data):
    for name in datasets.FOREGROUND_CLIPS:
        for colour in (False, True):
            clip = f"{name} in {'colour' if colour else 'grey'}"
            print_f_measures(clip, *datasets.foreground_clip(data, name, colour))
    print_endpoint_errors(data)


if __name__ == "__main__":
    if sys.argv[1:] == ["filters"]:
        print_filter_speeds()
    else:
        main(Path(os.environ["REFIMPL_DATA"]))
