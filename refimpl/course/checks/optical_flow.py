"""Checks for chapter 12."""

import numpy as np

from refimpl.course.exercises import Hint, exercise, expect


@exercise
def patch_flow(attempt):
    slope_x, slope_y, change = np.array([[10.0, 10, 0], [0, 10, 10], [-2, -18, -7]])
    mistakes = {"Check the sign: I_x u + I_y v should equal −I_t.": [-0.5, -1]}
    hint = "Stack the constraints as the rows of a matrix, and solve by least squares."
    expect(attempt(slope_x, slope_y, change), [0.5, 1], hint, mistakes)
    hint = "On stripes the equations are singular. What does `np.linalg.lstsq` return then?"
    stripes = np.array([1.0, 2, 4])
    try:
        expect(attempt(stripes, stripes, -stripes), [0.5, 0.5], hint)
    except np.linalg.LinAlgError:
        raise Hint(hint) from None


@exercise
def reviewed_enlargement(attempt):
    flow = np.array([[[1.0, 2]], [[0, -3]]])
    hint = "The grid is right. In whose pixels are the vectors measured?"
    expect(attempt(flow), [2 * [[2, 2, 4, 4]], 2 * [[0, 0, -6, -6]]], hint)


@exercise
def reviewed_warp(attempt):
    first = np.arange(35).reshape(5, 7)
    hint = "The point at x in the first frame is at x + u in the second. Where must you look?"
    expect(attempt(np.roll(first, (1, 1), axis=(0, 1)), 1, 1), first, hint)
    hint = "The sign is right now. Does u, which is to the right, change the row or the column?"
    expect(attempt(np.roll(first, 2, axis=1), 2, 0), first, hint)
