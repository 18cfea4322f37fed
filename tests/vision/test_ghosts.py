import numpy as np

from refimpl.vision.additions.ghosts import edge_ratio, learning_rates


def test_an_object_s_outline_is_in_the_image_and_a_ghost_s_in_the_background():
    image, background = np.full((2, 3, 12, 24), 100.0)
    image[:, 4:8, 4:8] = background[:, 4:8, 14:18] = 90
    found = edge_ratio((image != background).any(axis=0), image, background)
    expected = np.full((12, 24), 0.5)
    expected[4:8, 4:8], expected[4:8, 14:18] = 161 / 162, 1 / 162  # 16 edges of contrast 10
    np.testing.assert_allclose(found, expected)


def test_objects_are_learnt_slowly_and_ghosts_at_least_quickly():
    ratios = np.array([0.6, 0.5, 0.4, 0.3])
    assert learning_rates(ratios, 0.1, slow=0.01, quick=0.2).tolist() == [0.01, 0.1, 0.1, 0.2]
    assert learning_rates(ratios, 0.3, slow=0.01, quick=0.2).tolist() == [0.01, 0.3, 0.3, 0.3]
