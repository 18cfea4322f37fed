"""Andrade, Blunsden and Fisher's crowd analysis. `detector` puts the parts together."""

from refimpl.crowd.detector import Model, judge, learn, observe, watch, working_size
from refimpl.crowd.settings import DEFAULT, PUBLISHED, Settings

__all__ = [
    "DEFAULT",
    "PUBLISHED",
    "Model",
    "Settings",
    "judge",
    "learn",
    "observe",
    "watch",
    "working_size",
]
