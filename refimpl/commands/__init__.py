"""Each command of the command line as a plain Python call.

    from refimpl.commands import fit, detect, evaluate

A command's module is imported when it is first used, so none waits for another's libraries.
"""

lazy from refimpl.commands.demonstration import demo
lazy from refimpl.commands.detection import detect
lazy from refimpl.commands.evaluation import evaluate
lazy from refimpl.commands.fitting import fit
lazy from refimpl.commands.reproduction import reproduce
lazy from refimpl.commands.simulation import simulate_apron, simulate_corridor, simulate_crowd
lazy from refimpl.commands.updating import update
lazy from refimpl.commands.verification import list_operations, verify, write_starter, write_vectors

__all__ = [
    "demo",
    "detect",
    "evaluate",
    "fit",
    "list_operations",
    "reproduce",
    "simulate_apron",
    "simulate_corridor",
    "simulate_crowd",
    "update",
    "verify",
    "write_starter",
    "write_vectors",
]
