"""The subcommands that judge footage and measure the results."""

import json
from typing import Any

from refimpl import commands
from refimpl.cli.common import CLIPS_HELP, add_command, show, showing


def add_detect(choices: Any) -> None:
    summary = "score every frame of some clips, and report the alarms"
    detect = add_command(choices, "detect", summary, "detect hall.npz friday.mp4 -o results")
    detect.add_argument("model", metavar="MODEL.npz", help="a file that `refimpl fit` wrote")
    detect.add_argument("clips", metavar="CLIP", nargs="+", help=CLIPS_HELP)
    detect.add_argument("-o", "--output", metavar="DIR", required=True, help="the results' folder")
    detect.add_argument("--overlay", action="store_true", help="also write an annotated video")
    detect.set_defaults(run=showing("detect"))


def add_evaluate(choices: Any) -> None:
    def run(as_json: bool = False, **options: Any) -> int:
        result = commands.evaluate(**options)
        return show(result, json.dumps(result.as_json(), indent=2) if as_json else str(result))

    summary = "compare results with labels: AUC, EER, delays and false alarms"
    evaluate = add_command(choices, "evaluate", summary, "evaluate results --labels labels.csv")
    evaluate.add_argument("folder", metavar="DIR", help="a folder that `refimpl detect` wrote")
    columns = "the abnormal stretches, as clip,first_frame,last_frame; frames count from 0"
    evaluate.add_argument("--labels", metavar="LABELS.csv", required=True, help=columns)
    evaluate.add_argument("--json", dest="as_json", action="store_true", help="print JSON")
    runs = "also count earlier runs in DIR of which the labels name no clip, as all normal"
    evaluate.add_argument("--all-runs", action="store_true", help=runs)
    evaluate.set_defaults(run=run)
