"""Steps that are in neither Stauffer and Grimson's method nor Black and Anandan's.

`ghosts` and `relighting` serve the background model; `texture` and `propagation` serve the flow.
A setting turns each off, and docs/vision.md gives the accuracy without it.
"""
