"""Solutions for chapter 10."""

import numpy as np


def frames_until_background(rate, share):
    """Solve (1 − rate)^n ≤ share. For 0.001 and a half, that is 693 frames, or 28 seconds.

    A newcomer that is narrower than the old component outranks it, and gets there sooner.
    """
    return np.ceil(np.log(share) / np.log(1 - rate))


def matching_component(weights, means, variances, x):
    """The first within reach, not the nearest: the order gives the scene the first claim."""
    close = (weights > 0) & (np.abs(x - means) < 2.5 * np.sqrt(variances))
    return close.argmax() if close.any() else -1


def background_components(weights, share):
    """What counts is the weight *ahead* of a component, without its own."""
    return np.cumsum([0, *weights[:-1]]) <= share


def pixel_step(weights, means, variances, x, rate):
    """The verdict comes before any learning, and the variance before the mean moves."""
    k = matching_component(weights, means, variances, x)
    foreground = k < 0 or not background_components(weights, 0.5)[k]
    weights, means, variances = (1 - rate) * weights, means.copy(), variances.copy()
    if k < 0:
        weights[-1], means[-1], variances[-1] = rate, x, 225
    else:
        weights[k] += rate
        rho = rate / weights[k]
        variances[k] = max(variances[k] + rho * ((x - means[k]) ** 2 - variances[k]), 49)
        means[k] += rho * (x - means[k])
    order = np.argsort(-weights / np.sqrt(variances), kind="stable")
    return foreground, weights[order] / weights.sum(), means[order], variances[order]


def background_step(weights, means, variances, image, rate):
    """The first match is the close component at which the count of close ones reaches 1.

    Every other component has ρ = 0, so one formula can update them all.
    """
    error = image - means
    close = (weights > 0) & (np.abs(error) < 2.5 * np.sqrt(variances))
    matched = close & (close.cumsum(axis=0) == 1)
    ahead = np.insert(weights[:-1], 0, 0, axis=0).cumsum(axis=0)
    foreground = ~(matched & (ahead <= 0.5)).any(axis=0)

    weights = weights + rate * (matched - weights)
    rho = np.divide(rate, weights, out=np.zeros_like(weights), where=matched)
    means = means + rho * error
    variances = np.maximum(variances + rho * (error**2 - variances), 49)
    new = ~close.any(axis=0)
    weights[-1, new], means[-1, new], variances[-1, new] = rate, image[new], 225
    weights /= weights.sum(axis=0)
    order = np.argsort(-weights / np.sqrt(variances), axis=0, kind="stable")
    return foreground, *(np.take_along_axis(each, order, 0) for each in (weights, means, variances))


def reviewed_foreground(frame, mean, variance):
    """The original compared a distance with a variance, and in bytes 99 − 100 is 255."""
    return np.abs(frame.astype(float) - mean) >= 2.5 * np.sqrt(variance)
