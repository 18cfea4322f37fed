import numpy as np
import pytest

from refimpl.clustering import DEFAULT, PUBLISHED, Settings, pipeline
from refimpl.clustering.additions.modelling import Modelling, usual_range


def test_the_usual_range_leaves_out_a_wild_sequence_feature_by_feature():
    sequences = [np.array([[0.0, 100], [top, 100 + top]]) for top in (1, 2, 1000)]
    lows, highs = usual_range(sequences)
    assert (lows.tolist(), highs.tolist()) == ([0, 100], [2, 102])


@pytest.mark.parametrize("settings", [DEFAULT, PUBLISHED])
def test_the_seed_alone_decides_the_affinity(settings):
    sequences = list(np.random.default_rng(0).normal(size=(4, 30, 2)))
    first, again, other = (
        pipeline.compare(sequences, 4, seed, settings).affinity for seed in (1, 1, 2)
    )
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_there_are_always_fewer_clusters_than_sequences():
    assert pipeline.most_clusters(5, Settings(sequences_per_cluster=1)) == 4


def test_a_fit_obeys_the_prior_and_the_limit_on_rounds():
    sequences = [np.random.default_rng(0).normal(size=(60, 2))]
    unmoved, floored = Modelling(max_iterations=0), Modelling(absolute_floor=5.0)
    start, wide = (m.fit([sequences], 2, m.prior(sequences), seed=0) for m in (unmoved, floored))
    assert (start.transition == 0.5).all()
    assert (wide.covariances == 5).all()


def test_each_feature_may_have_its_own_floor():
    frames = [np.random.default_rng(0).normal(size=(50, 2))]
    assert Modelling(absolute_floor=(5.0, 0.1)).prior(frames).floor.tolist() == [5.0, 0.1]
    with pytest.raises(ValueError, match="absolute_floor"):
        Modelling(absolute_floor=(5.0, 0.1, 1.0)).prior(frames)
