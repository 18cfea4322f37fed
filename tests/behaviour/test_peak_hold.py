import pytest

from refimpl.behaviour.additions.peak_hold import LASTING, PeakHold


def test_a_lasting_score_is_held_in_stillness_and_released_by_motion():
    hold = PeakHold(release=0.5)
    assert hold.extend([20.0] * LASTING, [100.0] * LASTING) == 20
    assert hold.extend([0.0] * 50, [0.0] * 50) == 20
    assert hold.extend([0.0, 0.0], [100.0, 50.0]) == pytest.approx(20 * 0.5 * 0.75)


def test_a_brief_score_is_shown_and_not_held():
    hold = PeakHold(release=0.5)
    assert hold.extend([20.0] * (LASTING - 1), [100.0] * (LASTING - 1)) == 20
    assert hold.extend([1.0], [0.0]) == 1


def test_without_a_release_the_score_is_as_it_was_even_if_negative():
    assert PeakHold(release=None).extend([20.0] * LASTING + [-3.0], [0.0] * (LASTING + 1)) == -3
