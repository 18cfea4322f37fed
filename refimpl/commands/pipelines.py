"""The detectors that the commands can run. Each is a package with the names in `refimpl.stream`."""

from importlib import import_module
from typing import Any, NamedTuple


class Pipeline(NamedTuple):
    """Where a detector lives, and what `fit --help` says of it."""

    package: str
    summary: str


PIPELINES = {
    "crowd": Pipeline("refimpl.crowd", "a crowd's motion, from normal footage"),
    "behaviour": Pipeline("refimpl.behaviour", "recurring behaviours, from unlabelled footage"),
}


def pipeline(kind: str) -> Any:
    """The package that learns and runs models of a kind."""
    if kind not in PIPELINES:
        raise ValueError(f"{kind!r} is not a kind of model; the kinds are {', '.join(PIPELINES)}")
    return import_module(PIPELINES[kind].package)
