"""An aircraft stand: the stand-in for Xiang and Gong's outdoor footage (section VI-B)."""

from synthetic.apron.activities import ANOMALIES, CLASSES
from synthetic.apron.simulation import simulate
from synthetic.footage import Run, render

__all__ = ["ANOMALIES", "CLASSES", "Run", "render", "simulate"]
