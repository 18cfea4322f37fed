"""Checks for chapter 10."""

import numpy as np

from refimpl.course.exercises import Hint, exercise, expect, verified

background_step = verified("background_step")


@exercise
def frames_until_background(attempt):
    mistakes = {
        "After 6 updates the weight is still 0.53. Round the other way.": 6,
        "The weight loses a share of what is left, not a fixed amount.": 5,
        "That is where the weight would cross the share. Updates come whole.": np.log(0.5)
        / np.log(0.9),
    }
    hint = "Each update multiplies the old weight by 1 − rate. The answer is a whole number."
    expect(attempt(0.1, 0.5), 7, hint, mistakes)
    mistakes = {"It is the old weight that must fall to `share`, not the new that must rise.": 1204}
    expect(attempt(0.001, 0.7), 357, hint, mistakes)


@exercise
def matching_component(attempt):
    pixel = np.array([[0.7, 0.3, 0], [100, 130, 30], [64, 100, 225]])
    cases = [
        (100, 0, {}),
        (150, 1, {0: "The first component's reach is 2.5 *deviations*, which is 20."}),
        (
            118,
            0,
            {1: "Two components are within reach. Take the first, even if another is nearer."},
        ),
        (220, -1, {0: "Nothing is within reach of 220. Beware: `argmax` of all False is 0."}),
        (70, -1, {0: "The first component reaches only 20 below its mean, as it does above."}),
        (30, -1, {2: "That component has weight 0, and is not in use."}),
    ]
    for x, right, mistakes in cases:
        hint = f"Try x = {x}, with rows of weights, means and variances {pixel.tolist()}."
        answer = attempt(*pixel, float(x))
        if answer is None and right == -1:
            raise Hint("Return −1 if nothing matches.")
        expect(answer, right, hint, {why: index for index, why in mistakes.items()})


@exercise
def background_components(attempt):
    hint = "A component is background if the weights *ahead* of it add up to the share or less."
    own = "The component that takes the total past the share is itself background."
    for weights, share, right in [
        ([0.4, 0.35, 0.25], 0.5, [True, True, False]),
        ([0.2, 0.7, 0.1], 0.5, [True, True, False]),
        ([1.0, 0, 0], 0.5, [True, False, False]),
        ([0.5, 0.3, 0.2], 0.5, [True, True, False]),
        ([0.4, 0.35, 0.25], 0.8, [True, True, True]),
    ]:
        mistakes = {own: np.cumsum(weights) <= share} if weights[0] != share else {}
        case = f"Try {weights} with a share of {share}."
        expect(attempt(np.array(weights), share), right, f"{hint} {case}", mistakes)


@exercise
def pixel_step(attempt):
    def at_every_pixel(weights, means, variances, image, rate):
        pixels = np.stack([weights, means, variances]).reshape(3, len(weights), -1)
        steps = [attempt(*pixels[..., n], x, rate) for n, x in enumerate(image.flat)]
        foreground, *model = (np.array(values).T for values in zip(*steps, strict=True))
        return foreground.reshape(image.shape), *(each.reshape(weights.shape) for each in model)

    for x in 100.0, 130.0, 220.0:  # outside the kit, so that an error is shown with its own lines
        answer = attempt(*np.array([[0.6, 0.3, 0.1], [100, 130, 30], [64, 100, 225]]), x, 0.1)
        if answer is None or [np.shape(each) for each in answer] != [(), (3,), (3,), (3,)]:
            raise Hint("Return True or False, and then three arrays of shape (K,).")
    background_step.check(at_every_pixel)


@exercise
def reviewed_foreground(attempt):
    mean, variance = np.full((1, 2), 100, np.uint8), np.full((1, 2), 100.0)
    brighter, darker = np.array([[[110, 130]], [[99, 70]]], np.uint8)
    hint = "With a mean of 100 and a variance of 100, 130 is foreground and 110 is not."
    mistakes = {f"{hint} Check the units, and that nothing overflows a byte.": [[False, False]]}
    expect(attempt(brighter, mean, variance), [[False, True]], hint, mistakes)
    hint = "Brighter pixels are right, and darker ones are not."
    mistakes = {f"{hint} What is 99 − 100 in `uint8`?": [[True, True]]}
    expect(attempt(darker, mean, variance), [[False, True]], hint, mistakes)
