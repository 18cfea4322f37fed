"""The detectors that the commands can run. Each is a package with the names in `refimpl.stream`."""

import math
from importlib import import_module
from typing import Any, NamedTuple


class Pipeline(NamedTuple):
    """Where a detector lives, and what `fit --help` says of it."""

    package: str
    summary: str
    # How many frames may go unjudged after damage, for want of a key frame. Until one comes, the
    # pictures have blemishes, which pass for objects but, standing still, do not pass for motion.
    most_withheld: float = math.inf


PIPELINES = {
    "crowd": Pipeline("refimpl.crowd", "a crowd's motion, from normal footage", most_withheld=60),
    "behaviour": Pipeline("refimpl.behaviour", "recurring behaviours, from unlabelled footage"),
}


def pipeline(kind: str) -> Any:
    """The package that learns and runs models of a kind."""
    if kind not in PIPELINES:
        raise ValueError(f"{kind!r} is not a kind of model; the kinds are {', '.join(PIPELINES)}")
    return import_module(PIPELINES[kind].package)
