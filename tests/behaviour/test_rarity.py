import numpy as np

from refimpl.behaviour.additions.rarity import RARE, Rarity

BULK = np.linspace(4, 8, 40)


def rare(peaks, n_suspects=0, **settings):
    """The peaks that are far out, when the last few are suspects."""
    suspects = np.arange(len(peaks)) >= len(peaks) - n_suspects
    return peaks[Rarity(**settings).far_out(peaks, suspects, 0.005)].tolist()


def test_peaks_beyond_a_gap_are_rare_while_there_is_room():
    peaks = np.r_[BULK, 12, 90, 95, 900]
    assert rare(peaks) == [90, 95, 900]
    assert rare(peaks, most=0.03) == [900]
    assert rare(peaks, most=0) == []


def test_a_long_tail_without_a_gap_is_normal_even_if_it_is_suspected():
    peaks = 4 / np.linspace(1, 0.01, 100)  # a tenth of them are over 36, and one is 400
    assert rare(peaks) == rare(peaks, n_suspects=10) == []


def test_mild_suspects_do_not_bridge_the_gap_to_the_others():
    peaks = np.r_[BULK, 15 * 1.25 ** np.arange(12)]
    assert rare(peaks) == []
    assert rare(peaks, n_suspects=12) == peaks[peaks > 30].tolist()


def test_one_in_a_handful_can_be_rare():
    assert rare(np.array([3.0, 9, 20, 45, 200])) == [200]


def test_a_far_pair_is_suspected_and_a_far_triple_is_not():
    places = np.array([0.0, 1, 2, 3, 4, 5, 6, 20, 21, 22, 50, 51])
    distances = np.abs(places[:, None] - places)
    assert np.flatnonzero(Rarity().isolated(distances, np.full(12, 100))).tolist() == [10, 11]
    assert not Rarity(most=0).isolated(distances, np.full(12, 100)).any()


def test_small_classes_go_only_while_they_are_a_minority():
    assert [Rarity().smallest_class(n) for n in (10, 400, 401)] == [3, 4, 5]
    labels = np.repeat([0, 1, 2, 3], [9, 3, 2, 1])
    assert Rarity().without_small_classes(labels).tolist() == 9 * [0] + 3 * [1] + 3 * [RARE]
    pairs = np.array([0, 0, 1, 1, 2, 2, 3])
    assert Rarity().without_small_classes(pairs).tolist() == [0, 0, 1, 1, 2, 2, RARE]


def test_a_peak_must_last_and_a_bound_needs_no_gap():
    scores = np.array([1.0, 9, 4, 6])
    assert [Rarity(least_frames=n).lasting_peak(scores) for n in (1, 3, 5)] == [9, 4, 0]
    assert np.flatnonzero(Rarity(most=0.5).above(scores, 5)).tolist() == [1, 3]
    assert np.flatnonzero(Rarity(most=0.25).above(scores, 5)).tolist() == [1]
