import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from refimpl.files.timestamps import Clock, usual_rate

N = np.arange(300)


def times_of(stamps, rate):
    return np.array([time for time, _ in Clock(rate).timed((stamp, None) for stamp in stamps)])


def test_the_usual_rate_trusts_the_header_only_if_the_stamps_agree():
    assert usual_rate([0, 0.033, 0.067, 0.1], 30) == 30
    assert usual_rate([0, 0.2, 0.1, 0.3, 2], 90000) == pytest.approx(10)
    assert usual_rate([0], 12) == usual_rate([0, 0, 0], 12) == 12


@pytest.mark.parametrize(
    "stamps",
    [
        N // 2 * 0.08 + N % 2 * 0.005,  # in pairs
        N // 10 * 0.4 + N % 10 * 0.002,  # in tens
        N // 25 * 1.0,  # by a clock that counts whole seconds
        N // 5 * 0.2 + N % 5 * 0.015,
    ],
)
@pytest.mark.parametrize("declared", [0, 25, 200, 1000])
def test_regular_bursts_are_spread_evenly(stamps, declared):
    rate = usual_rate(stamps, declared)
    assert rate == pytest.approx(25)
    assert times_of(stamps.tolist(), rate) == pytest.approx(N / 25)


def test_bursts_of_any_size_are_spread_almost_evenly():
    ends = np.cumsum(np.random.default_rng(0).integers(1, 13, 600)) - 1
    n = np.arange(ends[-1] + 1)
    last = ends[np.searchsorted(ends, n)]
    stamps = last / 25 + (n - last) * 0.001  # a burst arrives as its last frame is taken
    times = times_of(stamps.tolist(), usual_rate(stamps[:300], 1000))
    assert np.diff(times) == pytest.approx(0.04, rel=0.35)
    assert times == pytest.approx(n / 25, abs=1)


def test_the_frames_of_a_stall_are_put_back_in_it():
    stamps = N / 25
    stamps[100:120] = stamps[119] - 0.001 * np.arange(19, -1, -1)
    assert times_of(stamps.tolist(), 25) == pytest.approx(N / 25)


def test_repeated_stamps_do_not_lengthen_a_clip():
    stamps = (N + (N % 3 == 1)) / 25
    assert times_of(stamps.tolist(), usual_rate(stamps, 25)) == pytest.approx(N / 25)


@pytest.mark.parametrize(
    "stamps",
    [
        np.r_[0:5, 15:20] / 10,
        np.r_[0:5, 15:20, 30:35, 45:50] / 60,
        np.r_[0:100, 100:200:0.2] / 10,  # the camera speeds up
        np.r_[0:100, 9000:9100] / 120,
    ],
)
def test_honest_stamps_are_kept_however_uneven(stamps):
    rate = usual_rate(stamps[:100], 1 / stamps[1])
    assert rate == pytest.approx(1 / stamps[1])
    assert times_of(stamps.tolist(), rate) == pytest.approx(stamps)


def test_times_never_run_far_ahead_of_stamps_that_go_on():
    stamps = np.r_[0:10:0.1, 10 + np.cumsum(np.tile([0.002, 0.002, 0.096], 300))]
    times = times_of(stamps.tolist(), 10)
    assert times == pytest.approx(stamps, abs=1.001)
    assert np.diff(times)[200:-3] == pytest.approx(1 / 30)


@given(st.lists(st.none() | st.floats(-3, 3).map(lambda x: round(x, 2)), min_size=1, max_size=200))
def test_times_start_at_zero_and_rise_whatever_the_stamps(stamps):
    times = times_of(stamps, 25)
    assert (len(times), times[0]) == (len(stamps), pytest.approx(0, abs=1e-12))
    assert (np.diff(times) > 1e-3).all()
