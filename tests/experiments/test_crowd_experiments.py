from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from refimpl import crowd
from refimpl.crowd import model_bank
from refimpl.crowd.detector import hysteresis
from refimpl.experiments import blocked_exit, density, fall, passage, station, topologies
from refimpl.experiments import crowd_tallies as tallies
from refimpl.experiments import crowd_trials as trials
from refimpl.experiments.crowd_footage import SMALL, Shot, film, film_together
from refimpl.experiments.crowd_trials import Find, Record
from refimpl.learning import hmm
from refimpl.stream import Frame

FALL = Shot(passage.QUICK.crop, "fall", frames=45, event_frame=35, seed=0, density=1.5)


@pytest.fixture(scope="module")
def executor():
    with ThreadPoolExecutor(1) as pool:
        yield pool


@pytest.fixture(scope="module")
def study(executor):
    return passage.study(True, executor)


@pytest.fixture(scope="module")
def footage():
    return film(FALL)


@pytest.fixture(scope="module")
def frames():
    return [Frame(n / 25, picture) for n, picture in enumerate(FALL.crop.pictures(FALL.simulate()))]


@pytest.mark.parametrize("preset", passage.PRESETS)
def test_shared_footage_is_judged_as_its_frames_would_be(study, footage, frames, preset):
    model = study.models[preset]
    watched = [verdict.score for verdict in crowd.watch(model, frames)]
    recorded = trials.record(model, footage).scores.max(axis=1)
    assert np.ptp(recorded) > 0.1
    assert_allclose(recorded, watched[:-1], atol=0.01)


def test_a_run_filmed_from_its_event_differs_only_by_sensor_noise(footage):
    normal, joined = film_together([FALL._replace(scenario="normal"), FALL])
    assert_array_equal(joined.flow[:32], footage.flow[:32])
    assert_array_equal(joined.foreground[:34], footage.foreground[:34])
    assert np.abs(joined.flow - footage.flow).mean(axis=(1, 2, 3)).max() < 0.06
    assert joined.event_place == footage.event_place
    assert normal.event_place is None


def test_an_event_is_found_only_by_a_new_alarm_in_the_right_place():
    score = np.array([0, 2, 2, 0, 2, 3, 0, 2.0])
    places = np.array(5 * [[0, 0]] + [[30, 40], [0, 0], [3, 4]])
    record = Record(("cue",), score[:, None], score > 1, places / (128, 96), SMALL.view)
    assert record.find(2, (0, 0)) == Find(2, 50)
    assert record.find(2, (0, 0), within=32) == Find(5, 5)
    assert record.find(2, (0, 0), within=4) is None
    assert tallies.false_alarm_text([record, record.until(4)]) == "4, lasting 58.3% of the frames"
    finds = [Find(10, 0), None, Find(50, 0), Find(51, 0)]
    assert (tallies.n_found(finds, 50), tallies.delays(finds)) == (2, "50 (10 to 51)")


def test_one_cue_alone_alarms_as_the_detector_would(study):
    (record,) = study.records["default"]["blocked-exit"]
    assert record.alarm.any()
    model = study.models["default"]
    assert_array_equal(list(hysteresis(record.scores.max(axis=1), model)), record.alarm)
    score = np.array([*18 * [2], 0, 0, 0.8, 1.1, 0.6, 0.5, 0.9])
    record = Record(
        ("a", "b"), np.c_[0 * score + 5, score], score > 0, np.zeros((25, 2)), SMALL.view
    )
    assert np.flatnonzero(record.alone("b", model).alarm).tolist() == [21, 22]


def test_verdicts_follow_the_results():
    finds = [Find(10, 0), Find(50, 0)]
    assert tallies.all_found("", "", finds, 50).reproduced
    assert not tallies.all_found("", "", finds, 49).reproduced
    assert tallies.all_found("", "All found", [None], 9)[1:] == (
        "All found within 9 frames",
        "0 of 1 runs; delay, median (range): none found",
        False,
    )
    assert tallies.cluster_count("", "", 6, [8, 10])[2:] == (
        "9 on average over 2, from 8 to 10",
        True,
    )
    assert tallies.cluster_count("", "", 6, [2])[2:] == ("2", False)


def test_the_likelihood_is_recovered_from_the_scores(study):
    model, (footage,) = study.models["published"], study.films["normal"]
    calibrated = trials.cue_named(model, "bank")
    direct = np.ravel(list(calibrated.cue.trace(footage.fields(crowd.PUBLISHED.preparation), 100)))
    likelihood, _ = trials.likelihood(model, study.records["published"]["normal"][0])
    assert_allclose(likelihood[-len(direct) :], direct)


def test_a_window_gets_the_likelihood_of_its_best_model():
    runs = np.random.default_rng(0).normal(size=(2, 110, 1)) + np.array([0, 5])[:, None, None]
    models = model_bank.fit_models([[run] for run in runs], model_bank.BankSettings(2, 1), seed=0)
    values = model_bank.best_likelihoods(models, topologies.windows(runs)[1])
    assert values.shape == (2,)
    assert values[0] == pytest.approx(hmm.log_likelihood(models[1], [runs[1, 10:60]])[0] / 50)


def test_the_blocks_are_summarised_before_and_after_the_event():
    likelihood = np.zeros((2, 6, 3))
    likelihood[1, -2:, 1] = -4, -8  # an event three frames from the end leaves two fields
    means = fall.summarise([fall.Traces(likelihood, likelihood, 0)], 3, np.mean)
    assert means[1, 1, 1] == means.sum() == -6


def test_the_blocked_exit_is_found(study, executor):
    outcome = blocked_exit.run(True, executor)
    assert 0 < outcome.numbers["finds"]["default"][0].delay <= 100  # the exit is out of view
    assert outcome.numbers["false_alarms"]["default"].alarms == 0
    assert outcome.claims[1].reproduced
    assert [plate.name for plate in outcome.plates] == ["figure-1", "figure-2"]


def test_the_fall_is_found(study, executor):
    outcome = fall.run(True, executor)
    assert 0 < outcome.numbers["finds"]["default"][0].delay <= 100
    before, after = np.split(np.array([row[2:4] for row in outcome.tables[2].rows]), 2)
    assert_allclose(before[:, 0], before[:, 1], atol=0.05)
    assert np.abs(after[:, 0] - after[:, 1]).max() > 1


def test_the_station_is_quiet(executor):
    outcome = station.run(True, executor)
    assert outcome.numbers["false_alarms"]["default"] == (0, 0, station.QUICK_FRAMES - 1)


def test_the_estimated_flow_is_near_the_truth_and_speed_falls_with_density(executor):
    outcome = density.run(True, executor)
    ((_, _, speed, error, *_),) = outcome.tables[1].rows
    assert error < 0.25 * speed
    assert np.diff(outcome.numbers["speeds"]).max() < 0
