"""Each command of the command line as a plain Python call.

    from refimpl.commands import fit, detect, evaluate

A command's module is imported when it is first used, so none waits for another's libraries.
"""

from importlib import import_module
from typing import TYPE_CHECKING

_MODULES = {
    "demo": "demonstration",
    "detect": "detection",
    "evaluate": "evaluation",
    "fit": "fitting",
    "list_operations": "verification",
    "reproduce": "reproduction",
    "simulate_apron": "simulation",
    "simulate_corridor": "simulation",
    "simulate_crowd": "simulation",
    "update": "updating",
    "verify": "verification",
    "write_starter": "verification",
    "write_vectors": "verification",
}

if TYPE_CHECKING:
    from refimpl.commands.demonstration import demo as demo
    from refimpl.commands.detection import detect as detect
    from refimpl.commands.evaluation import evaluate as evaluate
    from refimpl.commands.fitting import fit as fit
    from refimpl.commands.reproduction import reproduce as reproduce
    from refimpl.commands.simulation import simulate_apron as simulate_apron
    from refimpl.commands.simulation import simulate_corridor as simulate_corridor
    from refimpl.commands.simulation import simulate_crowd as simulate_crowd
    from refimpl.commands.updating import update as update
    from refimpl.commands.verification import list_operations as list_operations
    from refimpl.commands.verification import verify as verify
    from refimpl.commands.verification import write_starter as write_starter
    from refimpl.commands.verification import write_vectors as write_vectors
else:

    def __getattr__(name):
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
