import numpy as np
import pytest
from numpy.testing import assert_allclose

from refimpl.crowd import model_bank
from refimpl.crowd.global_analysis import LikelihoodRecipe
from refimpl.crowd.local_analysis import LocalRecipe
from refimpl.crowd.model_bank import BankSettings
from refimpl.learning import hmm
from tests.crowd.scenes import RATE, walking

SMALL = BankSettings(n_states=2, n_mixtures=1, segment_length=30)


@pytest.fixture(scope="module")
def two_regions():
    """Twenty segments. Region 0 has two kinds of them, and region 1 has three."""
    rng = np.random.default_rng(0)
    features = [
        0.1 * rng.normal(size=(2, 30, 2)) + np.array([n % 2, n % 3])[:, None, None]
        for n in range(20)
    ]
    return features, model_bank.fit(features, SMALL, seed=0)


def test_segments_never_span_clips():
    pieces = model_bank.segments([np.arange(210), np.arange(30)], 100)
    assert [(piece[0], len(piece)) for piece in pieces] == [(0, 105), (105, 105), (0, 30)]
    assert len(model_bank.segments([np.arange(90_000)], 100)) == 100


def test_each_kind_of_segment_gets_its_model(two_regions):
    _, bank = two_regions
    assert bank.regions.tolist() == [0, 0, 1, 1, 1]
    centres = bank.models.means.mean(axis=(1, 2, 3))
    assert_allclose([*sorted(centres[:2]), *sorted(centres[2:])], [0, 1, 0, 1, 2], atol=0.05)


def test_few_segments_make_one_model(two_regions):
    assert model_bank.fit(two_regions[0][:4], SMALL, seed=0).regions.tolist() == [0, 1]


@pytest.mark.parametrize("stretch", [1, 7, 60])
def test_the_streamed_likelihood_is_equation_4(two_regions, stretch):
    features, bank = two_regions
    clip = np.concatenate(features[:2], axis=1)
    stretches = np.split(clip, range(stretch, 60, stretch), axis=1)
    streamed = list(model_bank.window_likelihoods(bank, stretches, window=20))
    for region, frames in enumerate(clip):
        models = bank.models[bank.regions == region]
        first, before, whole = hmm.log_likelihood(models, [frames[:20], frames[:40], frames]).T
        assert streamed[19][region] == pytest.approx(first.max() / 20)
        assert streamed[59][region] == pytest.approx((whole - before).max() / 20)


@pytest.mark.parametrize("speed", [0, -1, 2])
def test_global_analysis_sees_a_crowd_stop_turn_or_run(speed):
    cue = LikelihoodRecipe(20, 4, SMALL).learn([walking(200)], RATE, seed=0)
    normal, changed = (
        [reading.value for reading in cue.read(walking(40, seed=1, speed=v))] for v in (1, speed)
    )
    assert changed[-1] > max(normal) + 100


def test_local_analysis_finds_the_patch_and_the_moment():
    cue = LocalRecipe(40, LikelihoodRecipe(5, 4, SMALL, patch=4)).learn(
        [walking(200)], RATE, seed=0
    )
    fields = walking(140, seed=1)
    fields[70:, 4:6, 8:10] = 0
    readings = list(cue.read(fields))
    strongest = np.argmax([reading.value for reading in readings])
    assert readings[strongest].place == (10, 6)
    assert strongest == pytest.approx(70 + 20, abs=3)
