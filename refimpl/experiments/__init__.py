"""The papers' experiments, one module each. `form` says what such a module provides."""

from contextvars import ContextVar

# Where `form.seeds` begins, which `reproduce --seed` changes for one run. Settings are tuned on
# seeds below 100, and reported on seeds from this default up.
first_seed = ContextVar("first_seed", default=2000)

# The name that `refimpl reproduce` takes, and the module in this package that runs it.
EXPERIMENTS = {
    "sequences": "sequences",
    "robustness": "robustness",
    "direct-learning": "direct_learning",
    "drift": "drift",
    "late-anomalies": "late_anomalies",
    "early-decisions": "early_decisions",
    "corridor": "corridor",
    "apron": "apron",
    "blocked-exit": "blocked_exit",
    "fall": "fall",
    "station": "station",
    "density": "density",
}
