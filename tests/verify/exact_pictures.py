"""The operations on pictures again, a pixel at a time and in decimals."""

import statistics
from decimal import Decimal

import numpy as np

from tests.verify.exact import exact


def pixel_step(components, x, rate):
    near = (k for k, (w, m, v) in enumerate(components) if w and 4 * (x - m) ** 2 < 25 * v)
    match = next(near, None)
    foreground = match is None or sum(w for w, _, _ in components[:match]) > 0.5
    new = [[(1 - rate) * w + rate * (k == match), m, v] for k, (w, m, v) in enumerate(components)]
    if match is None:
        new[-1] = [rate, x, 225]
    else:
        w, m, v = new[match]
        rho = rate / w
        new[match] = [w, (1 - rho) * m + rho * x, max((1 - rho) * v + rho * (x - m) ** 2, 49)]
    total = sum(w for w, _, _ in new)
    return foreground, sorted(
        ([w / total, m, v] for w, m, v in new), key=lambda c: -(c[0] ** 2) / c[2]
    )


def background_step(weights, means, variances, image, rate):
    model, mask = exact(np.stack([weights, means, variances], axis=1)), np.zeros(image.shape, bool)
    for y, x in np.ndindex(image.shape):
        step = pixel_step(model[..., y, x], Decimal(image[y, x]), Decimal(rate))
        mask[y, x], model[..., y, x] = step
    return mask, *model.swapaxes(0, 1)


def change_history_step(history, mask, accumulation, decay):
    def pixel(p, on):
        return min(p + 255 / Decimal(accumulation), 255) if on else max(p - 255 / Decimal(decay), 0)

    return np.frompyfunc(pixel, 2, 1)(exact(history), mask)


def blob_features(mask, history):
    left, features = [tuple(map(int, place)) for place in np.argwhere(mask)], []
    while left:
        blob = [left.pop()]
        for y, x in blob:
            near = [(v, u) for v, u in left if abs(v - y) <= 1 and abs(u - x) <= 1]
            blob += near
            left = [place for place in left if place not in near]
        ys, xs = zip(*blob, strict=True)
        p, places = exact(history[ys, xs]), exact(np.array([xs, ys], float))
        centre, size = places.sum(axis=1) / len(blob), places.max(axis=1) - places.min(axis=1) + 1
        moments = places @ p / p.sum() - centre if p.sum() else [0, 0]
        features.append([*centre, *size, len(blob) / size.prod(), *moments])
    return features


def block_median_flow(flow, block):
    rows, columns = (range(0, side - block + 1, block) for side in flow.shape[:2])
    tiles = [[flow[y : y + block, x : x + block].T for x in columns] for y in rows]
    return [[[statistics.median(part.flat) for part in tile] for tile in row] for row in tiles]
