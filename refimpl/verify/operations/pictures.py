"""The cases of the operations on pictures."""

import numpy as np

from refimpl.arrays import Array
from refimpl.verify.definition import Case
from refimpl.verify.operations import drawing

GREY = 100.0  # the condition of a case in grey levels, whose differences lose two digits
FLOW_SHAPE, N_WAVES = (56, 72), 60
WAVELENGTHS = (7.0, 40.0)  # pixels: fine enough to fix the flow, coarse enough for a pyramid


def background_cases() -> list[Case]:
    def pixel(name: str, weights: list[float], value: float, widest: float = 225.0) -> Case:
        fields = weights, [100.0, 130.0, 200.0], [50.0, 100.0, widest]
        model = (np.reshape(field, (3, 1, 1)) for field in fields)
        return Case(name, (*model, np.full((1, 1), value), 0.1), GREY)

    def picture(seed: int, *shape: int) -> Case:
        rng = np.random.default_rng(seed)
        weights = np.moveaxis(drawing.distributions(rng, *shape, 3), -1, 0)
        means, variances = rng.uniform(60, 180, (2, 3, *shape)).round(1)
        order = np.argsort(-weights / np.sqrt(variances), axis=0)
        ranked = (np.take_along_axis(each, order, axis=0) for each in (weights, means, variances))
        image = rng.uniform(40, 200, shape).round()
        return Case(f"{image.size} pixels", (*ranked, image, 0.05), GREY)

    return [
        pixel("a match with the first component", [0.6, 0.3, 0.1], 90.0),
        pixel("a match with two, of which the second is nearer", [0.6, 0.3, 0.1], 117.0),
        pixel("a match with a foreground component", [0.6, 0.3, 0.1], 140.0),
        pixel("a match with a second background component", [0.45, 0.4, 0.15], 140.0),
        pixel("a match with the second of three in the background", [0.28, 0.2, 0.52], 140.0, 2500),
        pixel("no match", [0.6, 0.3, 0.1], 20.0),
        pixel("a variance that reaches the floor", [0.6, 0.3, 0.1], 100.0),
        pixel("a component that is not in use", [0.7, 0.3, 0.0], 205.0),
        pixel("a change of order", [0.7, 0.13, 0.17], 200.0),
        picture(0, 5, 7),
        picture(1, 8, 9),
        picture(2, 12, 10),
    ]


def history_cases() -> list[Case]:
    rng = np.random.default_rng(0)
    both = np.array([[True, False]])
    picture = rng.uniform(0, 255, (6, 9)).round(), rng.random((6, 9)) < 0.5
    return [
        Case("a rise and a fall", (np.array([[100.0, 100.0]]), both, 12.0, 10.0), GREY),
        Case("at the limits", (np.array([[250.0, 5.0]]), both, 12.0, 10.0), GREY),
        Case("54 pixels", (*picture, 5.0, 8.0), GREY),
    ]


def blob_cases() -> list[Case]:
    def drawn(name: str, *rows: str) -> Case:
        mask = np.array([[mark == "#" for mark in row] for row in rows])
        return Case(name, (mask, 10.0 + 10 * np.arange(mask.size).reshape(mask.shape)), GREY)

    rng = np.random.default_rng(0)
    scattered = rng.random((12, 17)) < 0.25, rng.uniform(1, 255, (12, 17)).round()
    return [
        drawn("one pixel", "..#", "..."),
        drawn("a corner", "#..", "###"),
        drawn("pixels that touch diagonally", "#...", ".#..", "..##"),
        drawn("two blobs", "...##", "#...#", "#...."),
        drawn("no foreground", "...", "...", "..."),
        Case("no history", (np.ones((2, 4), bool), np.zeros((2, 4))), GREY),
        Case("scattered", scattered, GREY),
    ]


def median_cases() -> list[Case]:
    rng = np.random.default_rng(0)
    return [
        Case("one block of four", (drawing.numbers(rng, 2, 2, 2), 2)),
        Case("an odd count", (drawing.numbers(rng, 3, 6, 2), 3)),
        Case("blocks of eight", (drawing.numbers(rng, 16, 24, 2), 8)),
        Case("rows and columns left over", (drawing.numbers(rng, 9, 14, 2), 4)),
    ]


def waves(points: Array) -> Array:
    """A texture that is known between the pixels too, so that it can be moved exactly."""
    rng = np.random.default_rng(0)
    angles, phases = rng.uniform(0, 2 * np.pi, (2, N_WAVES))
    vectors = 2 * np.pi / np.geomspace(*WAVELENGTHS, N_WAVES) * [np.cos(angles), np.sin(angles)]
    total = np.sin(points @ vectors + phases).sum(axis=-1)
    return (0.5 + total / (6 * np.sqrt(N_WAVES))).clip(0, 1).round(4)


def flow_cases() -> list[Case]:
    points = np.indices(FLOW_SHAPE, dtype=float)[::-1].transpose(1, 2, 0)  # (H, W, 2) as (x, y)
    x, y = np.moveaxis(points - points.mean(axis=(0, 1)), -1, 0)
    motions = {
        "a shift of under a pixel": np.full_like(points, [0.7, -0.4]),
        "a shift of three pixels": np.full_like(points, [-1.5, 2.5]),
        "a turn and a zoom": np.stack([0.02 * x - 0.04 * y, 0.04 * x + 0.02 * y], axis=-1),
    }
    return [
        Case(name, (waves(points + flow), waves(points)), expected={"flow": flow})
        for name, flow in motions.items()
    ]
