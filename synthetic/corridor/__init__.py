"""An office corridor: the stand-in for Xiang and Gong's indoor footage (section VI-A)."""

from synthetic.corridor.behaviours import ANOMALIES, CLASSES
from synthetic.corridor.simulation import simulate
from synthetic.footage import Run, render

__all__ = ["ANOMALIES", "CLASSES", "Run", "render", "simulate"]
