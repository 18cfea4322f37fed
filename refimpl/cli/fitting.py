"""The subcommands that learn a model."""

from typing import Any

from refimpl.cli.common import CLIPS_HELP, add_command, add_seed, showing
from refimpl.commands.pipelines import PIPELINES


def add_fit(choices: Any) -> None:
    example = "fit crowd monday.mp4 tuesday.mp4 -o hall.npz"
    fit = add_command(choices, "fit", "learn a model of one camera's footage", example)
    kinds = "; ".join(f"{kind}: {pipeline.summary}" for kind, pipeline in PIPELINES.items())
    fit.add_argument("kind", choices=PIPELINES, help=kinds)
    fit.add_argument("clips", metavar="CLIP", nargs="+", help=CLIPS_HELP)
    fit.add_argument("-o", "--output", metavar="MODEL.npz", required=True, help="the model's file")
    fit.add_argument("--published", action="store_true", help="follow the paper to the letter")
    fit.add_argument(
        "--false-alarm-rate",
        metavar="SHARE",
        type=float,
        help="crowd only: the largest share of normal frames in alarm (default: 0.02)",
    )
    add_seed(fit)
    fit.set_defaults(run=showing("fit"))
