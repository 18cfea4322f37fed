"""Migrations of a stored crowd model."""

from typing import Any


def from_version_1(tree: dict[str, Any]) -> dict[str, Any]:
    """The same crowd model in format 2."""
    tree["cues"] = tree.pop("gauges")
    tree["settings"]["cues"] = tree["settings"].pop("tests")
    return tree
