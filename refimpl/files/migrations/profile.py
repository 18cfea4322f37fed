"""Migrations of a stored profile."""

from typing import Any

PAGES_CUSUM = {"allowance": 0.5, "forgetting": 0.0}


def settings_from_version_1(tree: dict[str, Any]) -> dict[str, Any]:
    """The same `profile.Settings` in format 2."""
    rarity = {name: value for name, value in tree["rarity"].items() if name != "fence"}
    added = {"pattern_states": None, "memory": 200, "kinship": 0.0, "highest_threshold": None}
    added |= {"least_support": 0}
    rarity |= {"least_frames": 1, "suspect_factor": 2.5}
    return tree | PAGES_CUSUM | added | {"rarity": rarity}


def from_version_1(tree: dict[str, Any]) -> dict[str, Any]:
    """The same profile in format 2. It kept no counts, so it has no experience to update."""
    measure = tree["measure"] | (PAGES_CUSUM if tree["measure"]["class"] == "Cusum" else {})
    settings = settings_from_version_1(tree["settings"])
    return tree | {"settings": settings, "measure": measure, "names": [], "experience": None}
