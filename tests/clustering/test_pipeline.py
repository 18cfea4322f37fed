from dataclasses import replace

import numpy as np
import pytest

from refimpl.clustering import DEFAULT, PUBLISHED, cluster_sequences, pipeline
from refimpl.clustering.additions.modelling import Modelling
from refimpl.clustering.agreement import accuracy, adjusted_rand_index, contingency
from synthetic.sequences import SETTINGS, Setting, draw
from tests.clustering.graphs import levels, two_states

PRESETS = pytest.mark.parametrize("settings", [DEFAULT, PUBLISHED], ids=["default", "published"])


def test_the_published_method_on_the_papers_experiment():
    sequences, truth, _ = draw(seed=1)
    result = cluster_sequences(sequences, 4, 0, PUBLISHED)
    assert (result.n_clusters, accuracy(truth, result.labels)) == (4, 1)
    assert result.steps.kept.tolist() == [0, 1, 2, 3]
    assert (result.steps.bics.argmin(), len(result.steps.bics)) == (3, 16)


def test_the_default_ignores_units_and_order():
    sequences, truth, _ = draw(Setting(sizes=(9, 7, 5), lengths=(60, 120)), seed=2)
    result = cluster_sequences(sequences)
    assert (result.n_clusters, accuracy(truth, result.labels)) == (3, 1)
    assert result.models.means.shape == (21, 4, 1, 4)
    other = cluster_sequences(
        [each * [1e6, 1e-3, -1, 3] + [0, 0, 1e9, 5] for each in sequences[::-1]]
    )
    assert other.labels[::-1].tolist() == result.labels.tolist()


@PRESETS
@pytest.mark.parametrize("sizes", [[40], [10, 10]])
def test_identical_sequences_share_a_group(settings, sizes):
    sequence = levels([1])[0][0]
    truth = np.repeat(np.arange(len(sizes)), sizes)
    result = cluster_sequences([sequence + 9 * label for label in truth], settings=settings)
    assert result.labels.tolist() == truth.tolist()


@pytest.mark.parametrize(
    ("sizes", "length"), [([12], 40), ([3, 3], 40), ([10, 10], 1), ([5, 5, 5], 8)]
)
def test_one_class_few_sequences_and_single_frames(sizes, length):
    sequences, truth = levels(sizes, length=length)
    assert cluster_sequences(sequences).labels.tolist() == truth.tolist()


def test_one_wild_value_does_not_blur_the_other_sequences():
    sequences, truth = levels([11, 10])
    sequences[0][5] = 1e4
    assert accuracy(truth[1:], cluster_sequences(sequences).labels[1:]) == 1


def test_the_full_covariance_hmm_sees_what_the_mohmm_cannot():
    rng, truth = np.random.default_rng(0), np.repeat([0, 1], 8)
    sequences = [rng.normal(size=(100, 2)) @ [[1, (-1) ** k], [0, 0.3]] for k in truth]
    full = replace(DEFAULT, modelling=replace(DEFAULT.modelling, diagonal=False))
    assert cluster_sequences(sequences, 1, settings=full).labels.tolist() == truth.tolist()
    assert cluster_sequences(sequences, 1).n_clusters == 1


@pytest.mark.parametrize("sizes", [[100, 100], [80, 10, 10]])
def test_a_source_is_not_split_by_the_states_that_its_sequences_visited(sizes):
    sequences, truth = two_states(sizes, seed=1000)
    result = cluster_sequences(sequences, 2)
    assert result.steps.labels.max() + 1 > len(sizes)  # the eigengap alone splits them
    assert accuracy(truth, result.labels) == 1


def test_close_sources_are_not_merged_because_one_had_a_poor_optimum():
    sequences, truth, _ = draw(SETTINGS["overlapping"], seed=29)
    assert accuracy(truth, cluster_sequences(sequences, 4, seed=29).labels) > 0.95


@pytest.mark.parametrize(("copies", "jitter"), [(4, 0), (12, 0), (4, 0.01)])
def test_repeated_sequences_count_once(copies, jitter):
    (sequences, truth), rng = two_states([6, 6, 6], seed=1000), np.random.default_rng(0)
    repeated = [rng.normal(each, jitter) for each in copies * sequences]
    assert accuracy(np.tile(truth, copies), cluster_sequences(repeated, 2).labels) == 1


@PRESETS
@pytest.mark.parametrize("n_clusters", [1, 2, 3, 5, 12])
def test_a_known_count_is_obeyed(settings, n_clusters):
    sequences, truth = levels([9, 8, 7])
    result = cluster_sequences(sequences, 1, settings=settings, n_clusters=n_clusters)
    assert result.n_clusters == n_clusters
    if settings is DEFAULT:  # no group holds parts of two sources, unless it holds both whole
        assert np.count_nonzero(contingency(truth, result.labels)) == max(n_clusters, 3)


def test_a_known_count_needs_few_sequences_but_more_than_itself():
    sequences, truth = levels([2, 2])
    assert cluster_sequences(sequences, n_clusters=2).labels.tolist() == truth.tolist()
    for given, n_clusters, words in [
        (sequences, 4, "must be under 4"),
        (sequences, 0, "at least 1"),
        (3 * sequences[1:3], 3, "only 2 sequences differ"),
    ]:
        with pytest.raises(ValueError, match=words):
            cluster_sequences(given, n_clusters=n_clusters)


@PRESETS
def test_a_large_set_is_learnt_from_a_sample(monkeypatch, settings):
    monkeypatch.setattr(pipeline, "MOST_COMPARED", 100)
    monkeypatch.setattr(pipeline, "SAMPLE_SIZE", 40)
    sequences, truth = levels([150, 100, 50])
    result = cluster_sequences(sequences, 1, settings=settings, n_clusters=3)
    assert result.affinity.shape == (40, 40)
    assert result.labels.tolist() == truth.tolist()
    assert accuracy(truth[result.compared], result.steps.labels) == 1


def test_the_prior_follows_each_feature():
    frames = np.random.default_rng(0).normal(0, [1, 10], (50, 2))
    prior = Modelling(relative_floor=0.1, absolute_floor=2, shrinkage=3).prior([frames])
    np.testing.assert_allclose(prior.variance, frames.var(axis=0))
    np.testing.assert_allclose(prior.floor, [2, 0.1 * frames[:, 1].var()])
    assert prior.strength == 3


def test_the_most_clusters_considered():
    assert [pipeline.most_clusters(n, PUBLISHED) for n in (3, 80, 2000)] == [1, 16, 40]


@pytest.mark.parametrize(
    ("sequences", "words"),
    [
        ([], "no sequences"),
        (5 * [[[0.0]]], "at least 6 sequences, but the count is 5"),
        ([[[0.0]], [[0.0, 1]]], r"sequences\[1\] has 2 features"),
        ([[[0.0]], [[np.inf]]], r"sequences\[1\]\[0, 0\] is inf"),
    ],
)
def test_bad_input_is_refused(sequences, words):
    with pytest.raises(ValueError, match=words):
        cluster_sequences(sequences)


@pytest.mark.parametrize("part", ["train", "test"])
def test_japanese_vowels_group_by_speaker(real_data, part):
    path = real_data / f"sequences/japanese_vowels_{part}.csv"
    table = np.loadtxt(path, delimiter=",", skiprows=1)
    utterances = np.split(table, np.flatnonzero(np.diff(table[:, 0])) + 1)
    labels = cluster_sequences([each[:, 2:] for each in utterances], n_states=4).labels
    assert adjusted_rand_index(np.array([each[0, 1] for each in utterances]), labels) > 0.8
