"""The papers' experiments, one module each. `form` says what such a module provides."""

# The name that `refimpl reproduce` takes, and the module in this package that runs it.
EXPERIMENTS = {
    "sequences": "sequences",
    "robustness": "robustness",
    "late-anomalies": "late_anomalies",
    "early-decisions": "early_decisions",
    "corridor": "corridor",
    "apron": "apron",
    "blocked-exit": "blocked_exit",
    "fall": "fall",
    "station": "station",
    "density": "density",
}
