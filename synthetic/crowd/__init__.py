"""A social-force crowd seen from above: the stand-in for Andrade, Blunsden and Fisher's footage."""

from synthetic.crowd.flow import exact_flow
from synthetic.crowd.rendering import render
from synthetic.crowd.simulation import SCENARIOS, Run, simulate
from synthetic.crowd.speed_density import measure_speeds, weidmann_speed

__all__ = [
    "SCENARIOS",
    "Run",
    "exact_flow",
    "measure_speeds",
    "render",
    "simulate",
    "weidmann_speed",
]
