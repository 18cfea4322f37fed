"""Turn a model stored by an earlier release into one of today's format, with the same results.

A migration works on the stored tree, before any class is built from it. A record is a dict of its
fields and its "class", a tuple is a list, and the leaves are arrays, numbers, strings and None.
"""

from typing import Any

from refimpl.files.migrations import behaviour, crowd, profile

DETECTORS = {"behaviour": behaviour, "crowd": crowd}


def from_version_1(kind: str, tree: Any) -> Any:
    """The tree in format 2. Other models, such as a lone HMM, are stored as they were."""
    name = tree.get("class") if isinstance(tree, dict) else None
    if name == "Profile":
        return profile.from_version_1(tree)
    if name == "Model" and kind in DETECTORS:
        return DETECTORS[kind].from_version_1(tree)
    return tree
