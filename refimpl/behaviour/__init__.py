"""Xiang and Gong's behaviour profiling, from pixels to alarms. `refimpl.stream` explains the names.

Read `events`, `event_classes` and `segmentation` for their section III, `profile` for section IV
and `online` for section V. `detector` and `watching` put those together. The default preset adds
`handovers`, `outlines`, `chains`, `traffic` and `routes`.
"""

from refimpl.behaviour.detector import Model, learn, observe
from refimpl.behaviour.settings import DEFAULT, PUBLISHED, Settings
from refimpl.behaviour.watching import watch

__all__ = ["DEFAULT", "PUBLISHED", "Model", "Settings", "learn", "observe", "watch"]
