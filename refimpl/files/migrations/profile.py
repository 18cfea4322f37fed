"""Migrations of a stored profile."""

from typing import Any


def from_version_1(tree: dict[str, Any]) -> dict[str, Any]:
    """The same profile in format 2."""
    return tree
