"""Migrations of a stored behaviour model."""

from typing import Any

from refimpl.files.migrations import profile


def from_version_1(tree: dict[str, Any]) -> dict[str, Any]:
    """The same behaviour model in format 2."""
    settings = tree["settings"]
    if "rarity" in settings["profiling"]:
        settings = settings | {"profiling": profile.settings_from_version_1(settings["profiling"])}
    return tree | {"settings": settings, "profile": profile.from_version_1(tree["profile"])}
