"""Migrations of a stored profile."""

from typing import Any

PAGES_CUSUM = {"allowance": 0.5, "forgetting": 0.0}


def settings_from_version_1(tree: dict[str, Any]) -> dict[str, Any]:
    """The same `profile.Settings` in format 2."""
    rarity = {name: value for name, value in tree["rarity"].items() if name != "fence"}
    return tree | PAGES_CUSUM | {"rarity": rarity, "pattern_states": None, "memory": 200}


def from_version_1(tree: dict[str, Any]) -> dict[str, Any]:
    """The same profile in format 2. It kept no counts, so it has no experience to update."""
    measure = tree["measure"] | (PAGES_CUSUM if tree["measure"]["class"] == "Cusum" else {})
    settings = settings_from_version_1(tree["settings"])
    return tree | {"settings": settings, "measure": measure, "names": [], "experience": None}
