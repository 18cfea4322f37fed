"""The subcommand that lets a model go on learning."""

from typing import Any

from refimpl.cli.common import CLIPS_HELP, add_command, add_seed, showing


def add_update(choices: Any) -> None:
    summary = "let a behaviour model go on learning from later footage"
    update = add_command(choices, "update", summary, "update door.npz friday.mp4 -o door-2.npz")
    update.add_argument("model", metavar="MODEL.npz", help="from `refimpl fit behaviour`")
    update.add_argument("clips", metavar="CLIP", nargs="+", help=f"{CLIPS_HELP}; oldest first")
    update.add_argument("-o", "--output", metavar="NEW.npz", required=True, help="the new model")
    add_seed(update)
    update.set_defaults(run=showing("update"))
