"""The subcommands that run on simulated data."""

from typing import Any

from refimpl.cli.common import Parser, add_command, add_seed, showing
from refimpl.experiments import EXPERIMENTS, first_seed


def add_demo(choices: Any) -> None:
    summary = "simulate a crowd, learn from it, and find a blocked exit"
    demo = add_command(choices, "demo", summary, "demo -o demo")
    demo.add_argument("-o", "--output", metavar="DIR", help="where to put it all (default: demo)")
    demo.set_defaults(run=showing("demo"))


def add_simulate(choices: Any) -> None:
    example = "simulate crowd --scenario fall --frames 1000 --event-frame 600 -o fall.mp4"
    simulate = add_command(choices, "simulate", "make a video with its ground truth", example)
    scenes = simulate.add_subparsers(title="scenes", metavar="SCENE", required=True)

    def add_scene(name: str, summary: str, example: str) -> Parser:
        scene = add_command(scenes, name, summary, example)
        scene.add_argument("-o", "--output", metavar="X.mp4", help=f"default: {name}.mp4")
        add_seed(scene)
        scene.set_defaults(run=showing(f"simulate_{name}"))
        return scene

    crowd = add_scene("crowd", "a crowd seen from above", example)
    crowd.add_argument("--scenario", help="normal (the default), blocked-exit, fall or station")
    crowd.add_argument("--frames", metavar="N", type=int, help="at 25 a second (default: 2000)")
    crowd.add_argument("--event-frame", metavar="N", type=int, help="default: 45%% of the way in")
    crowd.add_argument("--density", type=float, help="people per square metre")
    crowd.add_argument("--scale", type=float, help="pixels per metre")
    for name, summary in [
        ("corridor", "people entering and leaving an office corridor"),
        ("apron", "vehicles serving an aircraft"),
    ]:
        scene = add_scene(name, summary, f"simulate {name} --patterns 20 --anomalies 0.1 -o x.mp4")
        scene.add_argument("--patterns", metavar="N", type=int, help="how many behaviours to show")
        scene.add_argument("--anomalies", metavar="SHARE", type=float, help="from 0 to 1")


def add_reproduce(choices: Any) -> None:
    summary = "run a paper's experiment, and set its claims beside our results"
    reproduce = add_command(choices, "reproduce", summary, "reproduce sequences --quick -o results")
    reproduce.add_argument(
        "experiment", metavar="EXPERIMENT", help=", ".join([*EXPERIMENTS, "all"])
    )
    reproduce.add_argument("-o", "--output", metavar="DIR", required=True, help="a folder to fill")
    reproduce.add_argument("--quick", action="store_true", help="run only a few trials")
    first = f"the first of the trials' seeds (default: {first_seed.get()})"
    reproduce.add_argument("--seed", metavar="N", type=int, help=first)
    reproduce.set_defaults(run=showing("reproduce"))
