"""Xiang and Gong's behaviour profiling, from pixels to alarms. `refimpl.stream` explains the names.

Read `events` and `segmentation` for their section III, `profile` for section IV and `online` for
section V. `detector` and `watching` put those together, by way of `activity`, `patterns` and
`features`, which pick the steps that the `settings` name. `incremental` lets a profile go on
learning. What is not in the paper is in `additions`.
"""

from refimpl.behaviour.detector import Model, learn, observe, update
from refimpl.behaviour.settings import DEFAULT, PUBLISHED, Settings
from refimpl.behaviour.watching import watch

__all__ = ["DEFAULT", "PUBLISHED", "Model", "Settings", "learn", "observe", "update", "watch"]
