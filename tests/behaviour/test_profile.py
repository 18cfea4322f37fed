from dataclasses import replace

import numpy as np
import pytest

from refimpl.behaviour import profile
from refimpl.behaviour.additions.rarity import RARE
from refimpl.behaviour.monitor import Monitor, read
from refimpl.behaviour.online import UNDECIDED
from refimpl.clustering import pipeline
from refimpl.clustering.agreement import accuracy
from refimpl.files.models import load_model, save_model
from synthetic.sequences import OUTLIER, Setting, draw, sample
from tests.clustering.graphs import levels

DATA = draw(Setting(sizes=(12, 11, 10), lengths=(80, 120), n_outliers=9), seed=0)


@pytest.fixture(scope="module")
def default():
    return profile.fit(DATA.sequences)


@pytest.fixture(scope="module")
def published():
    return profile.fit(DATA.sequences, settings=profile.PUBLISHED, labels=DATA.labels)


@pytest.fixture(params=["default", "published"])
def either(request):
    return request.getfixturevalue(request.param)


def test_rare_patterns_make_no_class(default):
    assert default.n_classes == 3
    assert np.sum(default.labels[DATA.labels == OUTLIER] == RARE) >= 8  # of 9
    assert accuracy(DATA.labels, default.labels) > 0.95


def test_normal_patterns_are_recognised_and_the_rare_raise_alarms(default):
    rng = np.random.default_rng(1)
    normal = read(default, [sample(source, 100, rng) for source in 10 * DATA.sources[:3]])
    calm = [(n % 3, each.label[-1]) for n, each in enumerate(normal) if not each.alarm.any()]
    assert len(calm) >= 28
    assert accuracy(*np.array(calm).T) == 1
    odd = read(default, [sample(source, 100, rng) for source in DATA.sources[3:]])
    assert sum(each.peak > default.threshold for each in odd) >= 8  # of 9
    for each in odd:
        assert each.peak == each.score.max()
        assert np.all(each.label[each.alarm] == UNDECIDED)


def test_a_late_anomaly_is_seen_by_the_default_only(default, published):
    pattern = sample(DATA.sources[0], 3040, np.random.default_rng(2))
    pattern[3000:] += 1
    ours, theirs = (read(each, [pattern])[0].alarm[100:] for each in (default, published))
    assert 3000 <= 100 + ours.argmax() < 3040
    assert not theirs.any()


def test_given_labels_and_the_papers_threshold(published):
    assert published.labels.tolist() == DATA.labels.tolist()
    assert published.model.shares == pytest.approx(np.array([12, 11, 10]) / 33)
    assert published.threshold == 0.2
    long, short = read(published, [np.full((length, 4), 9.0) for length in (14, 12)])
    assert long.alarm.tolist() == 12 * [False] + 2 * [True]
    assert short.peak == -np.inf


def test_a_stray_among_given_labels_is_kept_but_does_not_inflate_the_threshold():
    sequences, _ = levels([14, 1])
    fitted = profile.fit(sequences, 1, labels=15 * [0])
    assert fitted.labels.tolist() == 15 * [0]
    assert fitted.threshold < 25


@pytest.mark.parametrize(
    "names", [("walk", "run"), (-1, 1), (2**70, 7), (3.0, 1.0), (True, False), (5, "5")]
)
def test_labels_are_any_whole_numbers_or_strings(names):
    sequences, truth = levels([4, 3])
    given = [names[k] for k in truth]
    fitted = profile.fit(sequences, 1, labels=given)
    assert [fitted.names[k] for k in fitted.labels] == given
    assert [fitted.names[each.label[-1]] for each in read(fitted, sequences)] == given


def test_one_intrusion_among_six_visits_is_rare_even_when_given_twice():
    sequences, _ = levels([6, 1])
    for given in sequences, 2 * sequences:
        fitted = profile.fit(given, 2)
        assert fitted.labels.tolist() == len(given) // 7 * (6 * [0] + [RARE])
        assert [each.alarm.any() for each in read(fitted, sequences)] == 6 * [False] + [True]


def test_repeating_the_training_set_does_not_lower_the_threshold():
    rng = np.random.default_rng(0)
    sequences = [rng.normal(rng.normal(size=8), 1, (20, 8)) for _ in range(12)]
    once, repeated = (
        profile.fit(times * sequences, 4, labels=times * 12 * [0]) for times in (1, 5)
    )
    assert repeated.threshold > once.threshold / 2


def test_a_class_that_is_far_harder_to_predict_is_not_taken_for_rare():
    rng, labels = np.random.default_rng(0), np.repeat([0, 1], [30, 10])
    training, test = ([rng.normal(30 * k, 1 + 20 * k, (60, 3)) for k in labels] for _ in range(2))
    fitted = profile.fit(training, 1, labels=labels)
    assert sum(each.alarm.any() for each in read(fitted, test)) <= 1


@pytest.mark.parametrize("labelled", [False, True])
def test_a_large_set_is_learnt_from_a_sample(monkeypatch, labelled):
    monkeypatch.setattr(pipeline, "MOST_COMPARED", 50)
    monkeypatch.setattr(pipeline, "SAMPLE_SIZE", 30)
    sequences, truth = levels([60, 39, 1])
    fitted = profile.fit(sequences, 1, labels=truth if labelled else None)
    assert accuracy(truth, fitted.labels) >= 0.98
    assert fitted.labels[-1] == (2 if labelled else RARE)


def test_a_pattern_under_way_need_not_begin_in_the_first_state():
    ramp, rng = np.repeat([[0.0], [5], [10]], 20, axis=0), np.random.default_rng(0)
    fitted = profile.fit([rng.normal(ramp) for _ in range(8)], 3, labels=8 * [0])
    fresh, joined = (Monitor(fitted, under_way).update([10.0]) for under_way in (False, True))
    assert joined.score < 0.5 < 3 < fresh.score


def test_a_forgetful_cusum_finds_the_same_rare_patterns():
    settings = replace(profile.DEFAULT, forgetting=0.15, allowance=-1.0, surprise_cap=10.0)
    fitted = profile.fit(levels([12, 1])[0], 1, settings=settings)
    assert fitted.labels.tolist() == 12 * [0] + [RARE]
    assert 1 / 0.15 + 4 <= fitted.threshold < 11 / 0.15


@pytest.mark.parametrize("name", ["japanese_vowels_train", "forum_tracks"])
def test_real_normal_patterns_keep_the_stated_rate(real_data, name):
    table = np.loadtxt(real_data / f"sequences/{name}.csv", delimiter=",", skiprows=1)
    patterns = np.split(table[:, 2:], np.flatnonzero(np.diff(table[:, 0])) + 1)
    np.random.default_rng(1000).shuffle(patterns)
    readings = read(profile.fit(patterns[:90], 4), patterns[90:390])
    assert np.mean([each.alarm.any() for each in readings]) <= 0.02


def test_a_saved_profile_streams_what_the_original_reads(either, tmp_path):
    save_model(tmp_path / "p.npz", "profile", either)
    loaded = load_model(tmp_path / "p.npz", profile.Profile)
    assert loaded.settings == either.settings
    pattern = np.vstack([DATA.sequences[0], DATA.sequences[1] + 1])
    scores, alarms, labels = zip(*map(Monitor(loaded).update, pattern), strict=True)
    (whole,) = read(either, [pattern])
    np.testing.assert_allclose(scores, whole.score, atol=1e-9)
    assert (list(alarms), list(labels)) == (whole.alarm.tolist(), whole.label.tolist())


def test_a_bad_frame_is_refused_and_a_wild_one_survived(either):
    monitor = Monitor(either)
    with pytest.raises(ValueError, match="a frame has 2 features, but the profile has 4"):
        monitor.update([0, 0])
    with pytest.raises(ValueError, match="is nan"):
        monitor.update([0, np.nan, 0, 0])
    with pytest.raises(ValueError, match="is masked"):
        monitor.update(np.ma.array(np.zeros(4), mask=[0, 1, 0, 0]))
    assert monitor.memory.t == 0
    assert np.isfinite([monitor.update(4 * [value]).score for value in (1e100, 0)]).all()


@pytest.mark.parametrize("count", [2, 12])
@pytest.mark.parametrize("sequence", [np.zeros((9, 2)), levels([1])[0][0]])
def test_identical_sequences_are_one_normal_class(count, sequence):
    fitted = profile.fit(count * [sequence])
    same, other = read(fitted, [sequence, sequence + 9])
    assert (fitted.n_classes, same.alarm.any(), other.alarm.any()) == (1, False, True)


@pytest.mark.parametrize(
    ("count", "labels", "words"),
    [
        (1, None, "only one sequence"),
        (2, [0, 1], "no class has 2 patterns"),
        (2, [0], "2 whole numbers"),
        (2, [0, 0.5], r"labels\[1\] is 0.5"),
        (2, ["a", np.nan], r"labels\[1\] is nan"),
        (2, np.ma.array([0, 0], mask=[0, 1]), r"labels\[1\] is None"),
        (2, [RARE, RARE], "every label is -1"),
    ],
)
def test_bad_training_sets_are_refused(count, labels, words):
    with pytest.raises(ValueError, match=words):
        profile.fit(levels([count])[0], labels=labels)


@pytest.mark.parametrize(
    "name", ["false_alarm_rate", "accumulation_rate", "least_ratio", "allowance", "memory"]
)
def test_bad_settings_are_refused(name):
    with pytest.raises(ValueError, match=f"{name} is 0"):
        replace(profile.DEFAULT, **{name: 0})
