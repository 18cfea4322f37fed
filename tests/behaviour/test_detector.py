from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

from refimpl import behaviour
from refimpl.behaviour import DEFAULT, PUBLISHED, profile
from refimpl.files.clips import open_clip
from refimpl.files.models import load_model, save_model
from refimpl.stream import Frame
from synthetic import nuisance
from tests.behaviour.scenes import GAP, ROOM, room, timed

USUAL = ["right", "left", "down"]


def learnt(pictures, settings=DEFAULT):
    return behaviour.learn([behaviour.observe(timed(pictures), ROOM, settings)], ROOM, settings)


@pytest.fixture(scope="module")
def model():
    return learnt(room(USUAL * 5 + ["up"])[0])


def alarms(model, frames):
    return np.array([verdict.alarm for verdict in behaviour.watch(model, frames)])


def test_learning_finds_the_gaps_the_classes_and_the_rare_pattern(model):
    assert model.segmentation == "episodes"
    assert model.profile.labels.tolist() == [0, 1, 2] * 5 + [-1]
    starts = [each.start for each in room(USUAL * 5 + ["up"])[1]]
    assert model.source.times[:, 0] * ROOM.frame_rate - starts == pytest.approx([3] * 16, abs=2)


def test_watching_names_the_usual_and_alarms_at_the_rest(model, tmp_path):
    save_model(tmp_path / "model.npz", "behaviour", model)
    pictures, slices = room([*USUAL, "back", "stay"], seed=1)
    verdicts = list(
        behaviour.watch(load_model(tmp_path / "model.npz", behaviour.Model), timed(pictures))
    )
    assert [any(v.alarm for v in verdicts[each]) for each in slices] == [False] * 3 + [True] * 2
    middles = [verdicts[each.start + 25] for each in slices[:3]]
    assert [verdict.details["class"] for verdict in middles] == ["C1", "C2", "C3"]
    box = middles[2].boxes[0]
    assert middles[2].place[0] == pytest.approx(44.5 / 64, abs=0.03)
    assert (box.left, box.right) == pytest.approx((39.5 / 64, 49.5 / 64), abs=0.03)
    assert all(bool(v.reason) == v.alarm for v in verdicts)
    first = next(v for v in verdicts if v.alarm)
    assert first.reason.startswith("this was like C1 until ")
    assert f"scores {first.score:.3g} against" in first.reason
    idle = verdicts[:GAP] + verdicts[-5:]
    assert {(v.score, v.alarm, v.details["class"]) for v in idle} == {(-1, False, "idle")}


def test_a_verdict_needs_no_later_frame(model):
    frames = timed(room(["right"])[0])
    assert len(list(islice(behaviour.watch(model, frames), 40))) == 40
    assert next(frames).time == 4.0


NUISANCES = {
    "drifting light": lambda p: timed(nuisance.drifting_light(p, period=400)),
    "exposure jump": lambda p: timed(nuisance.brightness_jump(p, 45)),
    "shake": lambda p: timed(nuisance.shake(p, 0.25)),
    "repeated frames": lambda p: timed(nuisance.repeat_frames(p, 0.1)),
    "dropped frames": lambda p: (Frame(n / 10, each) for n, each in nuisance.drop_frames(p, 0.1)),
    "three times the rate": lambda p: timed(np.repeat(p, 3, axis=0), 30),
    "half the rate": lambda p: timed(p[::2], 5),
    "six seconds lost": lambda p: (f for f in timed(p) if not 4 < f.time < 10),
    "opening in action": lambda p: timed(p[45:]),
}


@pytest.mark.parametrize("name", NUISANCES)
def test_a_nuisance_raises_no_alarm_and_hides_none(model, name):
    pictures, slices = room([*USUAL, *USUAL, "back"], seed=2)
    raised = alarms(model, NUISANCES[name](pictures))
    after = round(len(raised) * (len(pictures) - slices[-1].start) / len(pictures))
    assert not raised[:-after].any()
    assert raised[-after:].any()


def test_a_scene_without_gaps_is_cut_at_handovers():
    model = learnt(room(USUAL * 5, gap=0)[0])
    assert model.segmentation == "episodes"
    assert model.profile.labels.tolist() == [0, 1, 2] * 5
    pictures, slices = room([*USUAL, "back"], seed=3, gap=0)
    raised = alarms(model, timed(pictures))
    assert [raised[each].any() for each in slices] == [False, False, False, True]


def test_a_clip_that_opens_in_the_middle_of_an_anomaly_alarms(model):
    pictures, (odd,) = room(["up"], seed=3)
    verdicts = list(behaviour.watch(model, timed(pictures[odd.start + 15 :])))
    assert any(verdict.alarm for verdict in verdicts)
    assert not any(verdict.unjudged for verdict in verdicts)


def test_skipped_openings_are_said_to_be_unjudged():
    settings = replace(DEFAULT, features="outlines", profiling=profile.DEFAULT, skip_openings=True)
    model = learnt(room(USUAL * 3)[0], settings)
    verdicts = list(behaviour.watch(model, timed(room(["right", "left"], seed=3)[0][40:])))
    assert {(v.details["class"], bool(v.unjudged)) for v in verdicts[8:18]} == {("unjudged", True)}
    assert not any(verdict.unjudged for verdict in verdicts[45:])


def test_one_intrusion_among_six_visits_is_not_learnt():
    model = learnt(room(["right"] * 6 + ["up"])[0])
    assert (model.profile.labels == -1).tolist() == [False] * 6 + [True]
    assert alarms(model, timed(room(["up"], seed=4)[0])).any()


def test_whoever_stops_stays_in_view_and_in_alarm(model):
    pictures, (walk,) = room(["right"], seed=5)
    stopped = pictures[: walk.start + 20] + pictures[walk.start + 20 :][:1] * 300
    last = list(behaviour.watch(model, timed(stopped)))[-1]
    assert last.alarm
    assert last.boxes[0].left < last.place[0] < last.boxes[0].right


@pytest.mark.parametrize("change", ["lamp", "box"])
@pytest.mark.parametrize("at", [8, 45], ids=["in an empty room", "during a visit"])
def test_a_lasting_change_alarms_briefly_at_most(model, change, at):
    pictures = np.array(room(USUAL * 2, seed=6)[0])
    if change == "lamp":
        pictures[at:, :, :24] = 1.25 * pictures[at:, :, :24]
    else:
        pictures[at:, 30:42, 8:20] = 20
    verdicts = list(behaviour.watch(model, timed(pictures)))
    assert sum(verdict.alarm for verdict in verdicts) <= (25 if (change, at) == ("box", 45) else 0)
    assert not any(verdict.alarm for verdict in verdicts[90:])
    assert verdicts[-1].details["class"] == "idle"


@pytest.mark.parametrize("turn", [np.rot90, np.fliplr], ids=["on its side", "mirrored"])
def test_the_way_that_the_camera_is_turned_changes_nothing(model, turn):
    train, test = room(USUAL * 5 + ["up"])[0], room([*USUAL, "back"], seed=1)[0]
    view = replace(ROOM, width=turn(test[0]).shape[1], height=turn(test[0]).shape[0])
    turned = behaviour.learn(
        [behaviour.observe(timed(map(turn, train)), view, DEFAULT)], view, DEFAULT
    )
    assert turned.profile.labels.tolist() == model.profile.labels.tolist()
    expected, found = (
        [verdict.score for verdict in behaviour.watch(*each)]
        for each in ((model, timed(test)), (turned, timed(map(turn, test))))
    )
    assert np.corrcoef(found, expected)[0, 1] > 0.99  # stabilisation samples other pixels


@pytest.mark.parametrize("method", ["gaps", "relevance", "windows"])
def test_the_published_preset_runs_with_each_of_the_papers_segmentations(method):
    settings = replace(
        PUBLISHED,
        segmentations=(method,),
        least_area=0.01,
        max_event_classes=4,
        least_history=30.0,
        least_relevance=5.0,
    )
    model = learnt(room(USUAL * 4)[0], settings)
    assert model.threshold == 0.2
    assert model.profile.n_features == len(model.event_classes.weights)
    assert model.profile.labels.min() == 0
    scores = [verdict.score for verdict in behaviour.watch(model, timed(room(USUAL)[0]))]
    assert np.abs(scores).max() < 1000  # no state has collapsed onto an event's zeros
    assert model.profile.model.classes.covariances.min() == 0.01
    assert len(set(scores)) > 30


@pytest.mark.parametrize(
    ("routes", "cause"), [([], "nothing moves"), (["right", "left"], "this footage has 2")]
)
def test_too_little_footage_is_refused(routes, cause):
    with pytest.raises(ValueError, match=cause):
        learnt(room(routes)[0])


def test_the_idle_room_is_cut_into_its_six_visits(real_data):
    clip = open_clip(real_data / "idle_room" / "video.mp4")
    view = clip.view(DEFAULT.max_pixels)
    observed = behaviour.observe(clip.frames(view, colour=True), view, DEFAULT)
    found = behaviour.learn([observed], view, DEFAULT).source.times * view.frame_rate
    visits = [(60, 202), (227, 452), (502, 704), (745, 873), (921, 1206), (1234, 1366)]
    assert found == pytest.approx(np.array(visits), abs=6)
