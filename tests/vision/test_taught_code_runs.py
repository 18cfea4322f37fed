"""The functions that chapters 10 and 15 show are the ones that the public calls run."""

import cProfile
from collections import Counter

import numpy as np
import pytest

from refimpl.vision import background, optical_flow

CLIP = np.random.default_rng(0).integers(0, 256, (23, 100, 100), np.uint8)


def count_calls(task, *functions):
    with cProfile.Profile() as profile:
        task()
    counts = Counter({entry.code: entry.callcount for entry in profile.getstats()})
    return [counts[function.__code__] for function in functions]


@pytest.mark.parametrize(
    ("settings", "updates"),
    [(background.PUBLISHED, 22), (background.DEFAULT, 2), (background.CROWDED, 2)],
)
def test_every_mask_comes_from_foreground_and_all_learning_from_update(settings, updates):
    counts = count_calls(
        lambda: list(background.foreground_masks(CLIP, settings)),
        background.background_step,
        background.foreground,
        background.update,
        background.first_match,
        background.sort_by_rank,
    )
    assert counts == [23, 23, updates, updates, updates]


@pytest.mark.parametrize(
    ("task", "warps"),
    [
        (lambda: optical_flow.estimate_flow(*CLIP[:2]), 3 * 6 + 4),  # three coarse levels
        (lambda: optical_flow.estimate_flow(*CLIP[:2], optical_flow.FAST), 3),
        (lambda: list(optical_flow.block_flows(np.float32(CLIP[:5]))), 4 * 3),  # four pairs
    ],
    ids=["accurate", "fast", "blocks"],
)
def test_every_warp_linearises_reweights_and_relaxes(task, warps):
    counts = count_calls(
        task,
        optical_flow.refine,
        optical_flow.linearise,
        optical_flow.reweighted_equations,
        optical_flow.relax,
        optical_flow.lorentzian_weight,  # for the data, across and down
    )
    assert counts == [warps, warps, warps, warps, 3 * warps]
