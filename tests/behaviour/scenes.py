"""Small scenes with known answers: blobs without pixels, and a toy room with pixels."""

import numpy as np

from refimpl.stream import Frame, View
from refimpl.vision.blobs import Blobs

ROOM = View(64, 48, 10.0)
WALL = np.random.default_rng(0).integers(60, 130, (12, 16, 1)).repeat(4, 0).repeat(4, 1)
ROUTES = {
    "right": [(-8, 12), (72, 12)],
    "left": [(72, 12), (-8, 12)],
    "down": [(44, -8), (44, 56)],
    "back": [(-8, 12), (40, 12), (-8, 12)],
    "up": [(20, 56), (20, -8)],
    "stay": [(-8, 12), (30, 12), *[(30, 12)] * 4, (72, 12)],
}
GAP = 25  # idle frames


def blobs(*boxes):
    """Events that fill these (left, top, right, bottom) boxes."""
    edges = np.array(boxes, int).reshape(-1, 4)
    sides = edges[:, 2:] - edges[:, :2]
    rest = np.tile([1.0, 0.0, 0.0], (len(edges), 1))
    features = np.hstack([(edges[:, :2] + edges[:, 2:] - 1) / 2, sides, rest])
    return Blobs(features, edges, sides.prod(axis=1), np.full(len(edges), 255.0))


def path(route, rng):
    """Where the walker is in each frame, at a pace and in a lane of its own."""
    stops = np.array(ROUTES[route]) + rng.uniform(-1, 1, 2)
    along = np.linspace(0, len(stops) - 1, (len(stops) - 1) * rng.integers(36, 44))
    return np.column_stack([np.interp(along, range(len(stops)), axis) for axis in stops.T])


def room(routes, seed=0, gap=GAP):
    """RGB pictures of a bright block that takes these routes, and the slice of frames of each."""
    rng = np.random.default_rng(seed)
    places, slices = [None] * GAP, []
    for route in routes:
        walk = list(path(route, rng))
        slices.append(slice(len(places), len(places) + len(walk)))
        places += walk + [None] * gap
    y, x = np.ogrid[: ROOM.height, : ROOM.width]
    pictures = []
    for place in places:
        inside = False if place is None else (abs(x - place[0]) < 5) & (abs(y - place[1]) < 7)
        picture = np.where(np.expand_dims(inside, -1), 200, WALL) + rng.integers(-2, 3, (48, 64, 3))
        pictures.append(picture.astype(np.uint8))
    return pictures, slices


def timed(pictures, rate=ROOM.frame_rate):
    return (Frame(index / rate, picture) for index, picture in enumerate(pictures))
