"""The command line. Each subcommand hands its options, by name, to a call in `refimpl.commands`.

To add one, write a function like `_add_demo` and list it in `parser`. Import nothing slow here.
"""

import json
import os
import sys
from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, RawDescriptionHelpFormatter
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

from refimpl import commands
from refimpl.commands.pipelines import PIPELINES
from refimpl.experiments import EXPERIMENTS
from refimpl.wording import cause

MISTAKE, INTERRUPTED = 2, 130  # exit statuses
CLIPS_HELP = "a video file, or a folder of numbered pictures"


class Parser(ArgumentParser):
    """A parser whose complaints take one line, like every other mistake."""

    def error(self, message: str) -> NoReturn:
        raise ValueError(f"{message}; see `{self.prog} --help`")


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    try:
        options = _parse(list(sys.argv[1:] if arguments is None else arguments))
        _use_one_blas_thread()
        return options.pop("run")(**options)
    except (ValueError, OSError) as error:
        _tell(cause(error))
        return MISTAKE
    except KeyboardInterrupt:
        _tell("interrupted; unfinished files were discarded")
        return INTERRUPTED


def _parse(words: list[str]) -> dict[str, Any]:
    """What follows `verify --` is another program's command line, and is passed on whole."""
    if words[:1] == ["verify"] and "--" in words:
        cut = words.index("--")
        return vars(parser().parse_args(words[:cut])) | {"command": words[cut + 1 :]}
    return vars(parser().parse_args(words))


def parser() -> Parser:
    """The whole command line. An option that is left out takes the Python call's default."""
    top = Parser(
        prog="refimpl",
        description="Learn what is normal in a camera's footage, and find what is not.",
        epilog="Start with `refimpl demo`. `refimpl COMMAND --help` gives an example of each.",
    )
    choices = top.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for add in _add_demo, _add_fit, _add_detect, _add_evaluate, _add_simulate, _add_reproduce:
        add(choices)
    _add_verify(choices)
    _add_vectors(choices)
    return top


def _command(choices: Any, name: str, summary: str, example: str) -> Parser:
    return choices.add_parser(
        name,
        help=summary,
        description=f"{summary[0].upper()}{summary[1:]}.",
        epilog=f"example:\n  refimpl {example}",
        formatter_class=RawDescriptionHelpFormatter,
        argument_default=SUPPRESS,
    )


def _add_demo(choices: Any) -> None:
    summary = "simulate a crowd, learn from it, and find a blocked exit"
    demo = _command(choices, "demo", summary, "demo -o demo")
    demo.add_argument("-o", "--output", metavar="DIR", help="where to put it all (default: demo)")
    demo.set_defaults(run=_showing("demo"))


def _add_fit(choices: Any) -> None:
    example = "fit crowd monday.mp4 tuesday.mp4 -o hall.npz"
    fit = _command(choices, "fit", "learn a model of one camera's footage", example)
    kinds = "; ".join(f"{kind}: {pipeline.summary}" for kind, pipeline in PIPELINES.items())
    fit.add_argument("kind", choices=PIPELINES, help=kinds)
    fit.add_argument("clips", metavar="CLIP", nargs="+", help=CLIPS_HELP)
    fit.add_argument("-o", "--output", metavar="MODEL.npz", required=True, help="the model's file")
    fit.add_argument("--published", action="store_true", help="follow the paper to the letter")
    _add_seed(fit)
    fit.set_defaults(run=_showing("fit"))


def _add_detect(choices: Any) -> None:
    summary = "score every frame of some clips, and report the alarms"
    detect = _command(choices, "detect", summary, "detect hall.npz friday.mp4 -o results")
    detect.add_argument("model", metavar="MODEL.npz", help="a file that `refimpl fit` wrote")
    detect.add_argument("clips", metavar="CLIP", nargs="+", help=CLIPS_HELP)
    detect.add_argument("-o", "--output", metavar="DIR", required=True, help="the results' folder")
    detect.add_argument("--overlay", action="store_true", help="also write an annotated video")
    detect.set_defaults(run=_showing("detect"))


def _add_evaluate(choices: Any) -> None:
    def run(as_json: bool = False, **options: Any) -> int:
        result = commands.evaluate(**options)
        return _show(result, json.dumps(result.as_json(), indent=2) if as_json else str(result))

    summary = "compare results with labels: AUC, EER, delays and false alarms"
    evaluate = _command(choices, "evaluate", summary, "evaluate results --labels labels.csv")
    evaluate.add_argument("folder", metavar="DIR", help="a folder that `refimpl detect` wrote")
    columns = "the abnormal stretches, as clip,first_frame,last_frame; frames count from 0"
    evaluate.add_argument("--labels", metavar="LABELS.csv", required=True, help=columns)
    evaluate.add_argument("--json", dest="as_json", action="store_true", help="print JSON")
    evaluate.set_defaults(run=run)


def _add_simulate(choices: Any) -> None:
    example = "simulate crowd --scenario fall --frames 1000 --event-frame 600 -o fall.mp4"
    simulate = _command(choices, "simulate", "make a video with its ground truth", example)
    scenes = simulate.add_subparsers(title="scenes", metavar="SCENE", required=True)

    def add_scene(name: str, summary: str, example: str) -> Parser:
        scene = _command(scenes, name, summary, example)
        scene.add_argument("-o", "--output", metavar="X.mp4", help=f"default: {name}.mp4")
        _add_seed(scene)
        scene.set_defaults(run=_showing(f"simulate_{name}"))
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


def _add_reproduce(choices: Any) -> None:
    summary = "run a paper's experiment, and set its claims beside our results"
    reproduce = _command(choices, "reproduce", summary, "reproduce sequences --quick -o results")
    reproduce.add_argument(
        "experiment", metavar="EXPERIMENT", help=", ".join([*EXPERIMENTS, "all"])
    )
    reproduce.add_argument("-o", "--output", metavar="DIR", required=True, help="a folder to fill")
    reproduce.add_argument("--quick", action="store_true", help="run only a few trials")
    reproduce.set_defaults(run=_showing("reproduce"))


def _add_verify(choices: Any) -> None:
    def run(file: str = "", command: Sequence[str] = (), **options: Any) -> int:
        if sum(map(bool, [file, command, "starter" in options, "list" in options])) != 1:
            verify.error("give one of FILE.py, -- COMMAND, --starter FILE.py and --list")
        if "starter" in options:
            return _show(None, commands.write_starter(options["starter"]))
        if "list" in options:
            return _show(None, commands.list_operations())
        report = commands.verify(file or command, **options)
        _show(report, str(report))
        return report.status

    summary = "check your own implementation against this one"
    verify = _command(choices, "verify", summary, "verify mine.py")
    verify.usage = "%(prog)s [options] FILE.py\n       %(prog)s [options] -- COMMAND ..."
    verify.description = (
        "Check the functions of a Python file, or any program that speaks JSON lines.\n"
        "The exit status is 0 if all pass, 1 if any fails, and 2 if nothing was checked."
    )
    verify.add_argument("file", metavar="FILE.py", nargs="?", help="functions named as in --list")
    verify.add_argument("--list", action="store_true", help="name the operations")
    verify.add_argument("--starter", metavar="FILE.py", help="write a file to fill in")
    verify.add_argument("--single", action="store_true", help="expect only single precision")
    verify.add_argument("--timeout", metavar="SECONDS", type=float, help="per case (default: 20)")
    verify.add_argument("--vectors", metavar="DIR", help="use the cases saved there")
    verify.set_defaults(run=run)


def _add_vectors(choices: Any) -> None:
    summary = "write the verification cases and their results as JSON"
    vectors = _command(choices, "vectors", summary, "vectors -o vectors")
    vectors.add_argument("-o", "--output", metavar="DIR", required=True, help="a folder to fill")
    vectors.set_defaults(run=_showing("write_vectors"))


def _add_seed(command: Parser) -> None:
    def seed(text: str) -> int:
        if not text.isdecimal():
            raise ArgumentTypeError(f"{text!r} is not a whole number from 0 up")
        return int(text)

    command.add_argument("--seed", metavar="N", type=seed, help="for random choices (default: 0)")


def _showing(name: str) -> Callable[..., int]:
    """What a subcommand runs if it only makes a call and prints the result."""

    def run(**options: Any) -> int:
        result = getattr(commands, name)(**options)
        return _show(result, str(result))

    return run


def _show(result: object, text: str) -> int:
    """Print the text, then any notes and failures that the result has. Failures set the status."""
    encoding = sys.stdout.encoding or "utf-8"
    print(text.encode(encoding, "backslashreplace").decode(encoding))
    failures = getattr(result, "failures", [])
    for line in [*getattr(result, "notes", []), *failures]:
        _tell(line)
    return MISTAKE if failures else 0


def _tell(line: str) -> None:
    print(f"refimpl: {line}", file=sys.stderr)


def _use_one_blas_thread() -> None:
    """Compute as a worker process does, so that results do not depend on the number of cores."""
    from refimpl.parallel import ONE_THREAD

    if "numpy" not in sys.modules:
        os.environ.update(ONE_THREAD)
