import numpy as np

from refimpl.behaviour.activity import Activity
from refimpl.behaviour.packing import pack
from tests.behaviour.scenes import blobs


def plain(frames):
    return [[part.tolist() for part in (*events, movement)] for events, movement in frames]


def test_packed_frames_read_like_the_list_that_they_came_from():
    boxes = [[(0, 0, 3, 4)], [], [(1, 1, 2, 2), (5, 5, 9, 8)], []]
    frames = [Activity(blobs(*each), np.arange(10) / n) for n, each in enumerate(boxes, 1)]
    packed = pack(iter(frames))
    assert plain(packed) == plain(frames)
    assert plain(packed[1:][1:]) == plain(frames[2:])
    assert packed[-2].events.boxes.dtype.kind == "i"
    assert len(pack([])) == 0
