"""How people get the operations wrong. Nothing here is meant to be right, or to be learnt from.

Each module writes an algorithm as a student would, out of small parts. A slip exchanges a part or
two, so it is written once and shows in every operation that uses that part: a fault in the backward
pass is found in β, in ξ and in each kind of Baum-Welch.
"""

from collections.abc import Iterable, Mapping
from functools import partial
from types import SimpleNamespace
from typing import Any

import numpy as np

from refimpl.arrays import Array
from refimpl.verify.definition import Function

Parts = SimpleNamespace
Changes = dict[str, Any]  # the parts to exchange, by name
Slips = Mapping[str, Changes | list[Changes]]  # by description; a list holds ways to make the same
Mistakes = dict[str, list[Function]]


def made(
    solve: Function, parts: Changes, slips: Slips, styles: Iterable[Changes] = ({},)
) -> Mistakes:
    """Each slip as functions of an operation's arguments.

    solve    takes a namespace of parts, and then the arguments
    parts    the right ones
    styles   changes that are harmless alone, but alter what a slip does to the result
    """
    return {
        text: [
            partial(solve, Parts(**parts | style | changes))
            for changes in (ways if isinstance(ways, list) else [ways])
            for style in styles
        ]
        for text, ways in slips.items()
    }


def varying(part: str, ways: dict[str, Any]) -> dict[str, Changes | list[Changes]]:
    """Slips in one part, each given as the function or functions that take its place."""
    lists = {text: way if isinstance(way, list) else [way] for text, way in ways.items()}
    return {text: [{part: each} for each in way] for text, way in lists.items()}


def over(counts: Array, axis: int | tuple[int, ...] | None) -> Array:
    """Counts as shares that sum to 1 over the axis."""
    return counts / counts.sum(axis=axis, keepdims=True)


def hardened(shares: Array) -> Array:
    """Each row given wholly to its largest entry."""
    return np.eye(shares.shape[1])[shares.argmax(axis=1)]
