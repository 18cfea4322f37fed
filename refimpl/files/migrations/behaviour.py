"""Migrations of a stored behaviour model."""

import sys
from typing import Any

from refimpl.files.migrations import profile

KEPT = (
    *("max_pixels", "colour", "rate", "steady_camera", "least_area", "least_history"),
    *("gap", "longest_pause", "least_relevance", "window", "shortest"),
)


def from_version_1(tree: dict[str, Any]) -> dict[str, Any]:
    """The same behaviour model in format 2, which names its foreground and its frame features.

    In format 1 the foreground went with the segmentation, and a frame was an outline if the
    profile had been learnt as routes.
    """
    old, chosen = tree["settings"], tree["segmentation"]
    fitted = profile.from_version_1(tree["profile"])
    features = (
        {"class": "Outlines", "view": tree["view"]}
        if "traffic" in old["profiling"]
        else {"class": "Posteriors", "classes": tree["event_classes"]}
    )
    settings = {
        "class": "Settings",
        **{name: old[name] for name in KEPT},
        "foreground": chosen["cue"],
        "background": old["foreground"],
        "longest_dropout": sys.float_info.max,
        "longest_standstill": 0.0,
        "max_event_classes": 8,
        "segmentations": [chosen["method"]],
        "skip_openings": not tree["judges_openings"],
        "features": features["class"].lower(),
        "n_states": fitted["model"]["classes"]["start"].shape[-1],
        "profiling": fitted["settings"],
        "release": None,
    }
    return {
        **{name: tree[name] for name in ("class", "view", "event_classes", "source")},
        "settings": settings,
        "segmentation": chosen["method"],
        "features": features,
        "profile": fitted,
    }
