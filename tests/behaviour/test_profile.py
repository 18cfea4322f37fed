from dataclasses import replace

import numpy as np
import pytest

from refimpl.behaviour import profile
from refimpl.behaviour.additions.rarity import RARE
from refimpl.behaviour.monitor import Monitor, read
from refimpl.behaviour.online import UNDECIDED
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
    assert np.all(default.labels[DATA.labels == OUTLIER] == RARE)
    assert accuracy(DATA.labels, default.labels) > 0.95


def test_normal_patterns_are_recognised_and_the_rare_raise_alarms(default):
    rng = np.random.default_rng(1)
    normal = read(default, [sample(source, 100, rng) for source in 10 * DATA.sources[:3]])
    calm = [(n % 3, each.label[-1]) for n, each in enumerate(normal) if not each.alarm.any()]
    assert len(calm) >= 28
    assert accuracy(*np.array(calm).T) == 1
    for each in read(default, [sample(source, 100, rng) for source in DATA.sources[3:]]):
        assert each.peak == each.score.max() > default.threshold
        assert np.all(each.label[each.alarm] == UNDECIDED)


def test_a_late_anomaly_is_seen_by_the_default_only(default, published):
    pattern = sample(DATA.sources[0], 3020, np.random.default_rng(2))
    pattern[3000:] += 1
    ours, theirs = (read(each, [pattern])[0].alarm[100:] for each in (default, published))
    assert 3000 <= 100 + ours.argmax() < 3020
    assert not theirs.any()


def test_given_labels_and_the_papers_threshold(published):
    assert published.labels.tolist() == DATA.labels.tolist()
    assert published.model.shares == pytest.approx(np.array([12, 11, 10]) / 33)
    assert published.threshold == 0.2
    long, short = read(published, [np.full((length, 4), 9.0) for length in (14, 12)])
    assert long.alarm.tolist() == 12 * [False] + 2 * [True]
    assert short.peak == -np.inf


def test_a_stray_among_given_labels_does_not_inflate_the_threshold():
    sequences, _ = levels([14, 1])
    fitted = profile.fit(sequences, 1, labels=15 * [0])
    assert fitted.labels.tolist() == 14 * [0] + [RARE]
    assert fitted.threshold < 15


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
        (2, ["a", "b"], "2 whole numbers"),
        (2, [1, 2], r"classes \[1, 2\], but must count from 0"),
        (2, [RARE, RARE], r"classes \[\]"),
    ],
)
def test_bad_training_sets_are_refused(count, labels, words):
    with pytest.raises(ValueError, match=words):
        profile.fit(levels([count])[0], labels=labels)


@pytest.mark.parametrize("name", ["false_alarm_rate", "accumulation_rate", "least_ratio"])
def test_bad_settings_are_refused(name):
    with pytest.raises(ValueError, match=f"{name} is 0"):
        replace(profile.DEFAULT, **{name: 0})
