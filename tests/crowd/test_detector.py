from dataclasses import replace
from itertools import groupby
from operator import length_hint

import numpy as np
import pytest

from refimpl import crowd
from refimpl.crowd.additions.top_speed import TopSpeed
from refimpl.crowd.detector import LOOK_AHEAD, CalibratedCue, Model
from refimpl.crowd.flow_fields import BACKGROUND_SETTLING
from refimpl.crowd.local_analysis import LOCAL_STRETCH
from refimpl.files.models import load_model, save_model
from tests.crowd.scenes import RATE, VIEW, sliding, walking

SPEEDOMETER = Model(
    VIEW, crowd.DEFAULT, (CalibratedCue("speed", TopSpeed(1), zero=1.0, threshold=2.0),)
)


@pytest.fixture(scope="module", params=["DEFAULT", "PUBLISHED"])
def model(request):
    return crowd.learn([walking(150), walking(0)], VIEW, getattr(crowd, request.param))


def test_a_stop_is_alarmed_and_a_walk_is_not(model):
    fields = np.concatenate([walking(60, seed=1), walking(60, seed=2, speed=0)])
    alarms = [verdict.alarm for verdict in crowd.judge(model, fields)]
    assert not any(alarms[:60])
    assert all(alarms[85:])


def test_a_saved_model_gives_the_same_verdicts(model, tmp_path):
    save_model(tmp_path / "model.npz", "crowd", model)
    loaded, fields = load_model(tmp_path / "model.npz", Model), walking(30, seed=1)
    assert loaded.settings == model.settings
    assert list(crowd.judge(loaded, fields)) == list(crowd.judge(model, fields))


AWKWARD = [0, 1, 2, 3, 3, 3, 6, 7, 8, 9, 10, 20, 21, 22, 23, 24, 40, 50, 51, 52, 53, 54]
AWKWARD_TIMES = np.array([0, 1, 2, 3, 4, 5, *AWKWARD[6:]]) / RATE


def test_every_frame_gets_a_verdict_that_looks_three_frames_ahead_at_most(model):
    lead_in = np.arange(BACKGROUND_SETTLING if model.settings.preparation.background else 0)
    times = np.append(lead_in / RATE, AWKWARD_TIMES + len(lead_in) / RATE)
    frames = sliding([*lead_in[::-1] + 1, *AWKWARD], times)
    whole = [verdict.score for verdict in crowd.watch(model, frames)]
    assert np.isfinite(whole).all()
    assert len(set(whole)) > 5
    for end in range(len(frames) + 1):
        cut_short = [verdict.score for verdict in crowd.watch(model, frames[:end])]
        assert len(cut_short) == end
        assert cut_short[: max(end - 3, 0)] == pytest.approx(whole[: max(end - 3, 0)])


def test_the_default_gives_each_verdict_as_soon_as_it_is_known():
    frames = iter(sliding(range(20)))
    verdicts = crowd.watch(SPEEDOMETER, frames)
    for _ in range(7):
        next(verdicts)
    assert len(list(frames)) == 20 - (7 + 3)


def test_no_frame_waits_longer_for_its_verdict_than_is_promised(model):
    frames = iter(sliding(range(130)))
    waiting = [130 - length_hint(frames) - n for n, _ in enumerate(crowd.watch(model, frames))]
    assert max(waiting[BACKGROUND_SETTLING:]) <= LOOK_AHEAD + LOCAL_STRETCH


def test_an_alarm_waits_for_the_start_to_settle_and_does_not_flicker():
    speeds = np.array(18 * [3] + [1.9, 2.1, 1.6, 2.1, 1.4, 1.9])
    verdicts = list(
        crowd.judge(SPEEDOMETER, speeds[:, None, None, None] * np.tile([1, 0], (8, 12, 1)))
    )
    assert [verdict.score for verdict in verdicts] == pytest.approx(speeds - 1)
    assert [verdict.alarm for verdict in verdicts] == 19 * [False] + 3 * [True] + 2 * [False]
    assert [verdict.unjudged for verdict in verdicts] == 18 * ["still settling"] + 6 * [""]
    assert [bool(verdict.reason) for verdict in verdicts] == [each.alarm for each in verdicts]
    assert verdicts[19].reason == "something here moved at 2.1 pixels a frame"


@pytest.mark.parametrize("model_rate", [5.0, 25.0])
def test_settling_lasts_under_a_second_at_five_frames_a_second(model_rate):
    model = replace(SPEEDOMETER, view=replace(VIEW, frame_rate=model_rate))
    verdicts = list(crowd.watch(model, sliding(range(20), np.arange(20) / 5)))
    assert len(verdicts) == 20
    assert verdicts[0].unjudged
    assert not any(verdict.unjudged for verdict in verdicts[5:])


def unjudged(frames):
    verdicts = list(crowd.watch(SPEEDOMETER, frames))
    assert not any(verdict.alarm for verdict in verdicts)
    return [(why, len(list(run))) for why, run in groupby(each.unjudged for each in verdicts)]


def test_a_freeze_is_not_judged():
    found = unjudged(sliding([*range(30), *60 * [30], *range(70, 100)]))
    settling = ("still settling", 18)
    assert found == [settling, ("", 25), ("frozen", 47), settling, ("", 12)]


def test_a_splice_is_not_judged():
    found = unjudged(sliding([*range(30), *range(70, 100)]))
    assert found == [("still settling", 18), ("", 12), ("spliced", 18), ("", 12)]


def test_a_frozen_frame_does_not_wait_for_the_freeze_to_end():
    frames = iter(sliding([*range(10), *200 * [10]]))
    waiting = [
        210 - length_hint(frames) - n for n, _ in enumerate(crowd.watch(SPEEDOMETER, frames))
    ]
    assert max(waiting) < RATE


def test_a_freeze_is_not_learnt_from():
    fields = crowd.observe(sliding([*range(30), *100 * [29], *range(30, 60)]), VIEW)
    assert len(fields) == 60
    assert np.median(fields[..., 0], axis=(1, 2)).min() > 0.7


def test_the_place_is_a_fraction_of_the_picture():
    field = np.zeros((8, 12, 2))
    field[1:4, 8:11] = 1
    (verdict,) = crowd.judge(SPEEDOMETER, [field])
    assert verdict.place == (76 / 96, 20 / 64)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ([walking(49)], "too short.* 49 frames"),
        ([], "too short"),
        ([walking(99) / 50], "nothing moves"),
    ],
)
def test_footage_that_teaches_nothing_is_refused(fields, message):
    with pytest.raises(ValueError, match=message):
        crowd.learn(fields, VIEW)


@pytest.mark.parametrize("preset", [crowd.DEFAULT, crowd.PUBLISHED])
@pytest.mark.parametrize("lengths", [[200], 12 * [50], 30 * [10]])
def test_short_training_clips_do_not_make_a_normal_crowd_alarm(preset, lengths):
    clips = [walking(n, seed, shape=(4, 8)) for seed, n in enumerate(lengths)]
    verdicts = crowd.judge(crowd.learn(clips, VIEW, preset), walking(600, 99, shape=(4, 8)))
    allowed = 0.15 if preset is crowd.PUBLISHED else 0  # three deviations are often passed
    assert np.mean([verdict.alarm for verdict in verdicts]) <= allowed


def test_local_analysis_refuses_footage_that_cannot_set_its_threshold():
    with pytest.raises(ValueError, match="too short for local analysis"):
        crowd.learn([walking(100, shape=(4, 4))], VIEW, crowd.PUBLISHED)


def test_footage_that_is_perfectly_still_but_for_one_moment_gives_finite_scores():
    fields = np.zeros((200, 8, 12, 2))
    fields[60:90] = walking(30)
    verdicts = crowd.judge(crowd.learn([fields], VIEW), walking(30, 1))
    assert np.isfinite([list(verdict.details.values()) for verdict in verdicts]).all()


@pytest.mark.parametrize(
    ("preset", "lengths"),
    [(crowd.DEFAULT, [50]), (crowd.DEFAULT, 25 * [2]), (crowd.PUBLISHED, [150])],
)
def test_the_least_footage_at_the_smallest_size(preset, lengths):
    clips = [walking(n, seed, shape=(4, 4)) for seed, n in enumerate(lengths)]
    model = crowd.learn(clips, VIEW, preset)
    assert all(each.threshold > each.zero for each in model.cues)
