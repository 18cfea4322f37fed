"""Migrations of a stored crowd model."""

from typing import Any

SETTLING = 20  # frames, at any frame rate


def from_version_1(tree: dict[str, Any]) -> dict[str, Any]:
    """The same crowd model in format 2.

    Its cues keep their thresholds, and every step that format 1 lacked is switched off. The margins
    from which the thresholds came play no part in scoring, and give way to the paper's rule.
    """
    tree["cues"] = tree.pop("gauges")
    settings = tree["settings"]
    settings["cues"] = settings.pop("tests")
    for cue in settings["cues"]:
        cue["dead_zone"] = cue.pop("margin")["quiet"]
        cue["recipe"].get("likelihood", cue["recipe"]).pop("leeway", None)
    settings["calibration"] = {"class": "Deviations", "count": 3.0}
    settings["settling"] = SETTLING / tree["view"]["frame_rate"]
    settings |= {"find_interruptions": False, "speed_range": None}
    preparation = settings["preparation"]
    preparation["stabilise"] = preparation.pop("steady")
    preparation |= {"deflicker": False, "brightness": False, "resample": False}
    preparation |= {"cell": 8, "stride": 1}
    return tree
