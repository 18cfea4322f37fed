import shlex
import subprocess
import sys

import pytest

from refimpl.cli import main, parser

COMMANDS = ["demo", "fit", "detect", "evaluate", "simulate"]
SCENES = ["simulate crowd", "simulate corridor", "simulate apron"]


@pytest.mark.parametrize("command", COMMANDS + SCENES)
def test_help_gives_an_example_that_parses(command, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([*command.split(), "--help"])
    example = capsys.readouterr().out.split("example:")[1].strip()
    assert example.startswith(f"refimpl {command} ")
    assert callable(parser().parse_args(shlex.split(example)[1:]).run)


def test_help_imports_nothing_slow():
    command = [sys.executable, "-X", "importtime", "-m", "refimpl", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "refimpl.cli" in imported
    assert not imported & {"numpy", "av", "matplotlib", "tqdm"}
    assert all(command in done.stdout for command in COMMANDS)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("", "required: COMMAND; see `refimpl --help`"),
        ("fit crowd a.mp4", "required: -o/--output; see `refimpl fit --help`"),
        ("fit a.mp4 b.mp4 -o m.npz", "invalid choice: 'a.mp4'"),
        ("fit crowd a.mp4 -o m.npz --seed -1", "'-1' is not a whole number from 0 up"),
    ],
)
def test_a_mistaken_command_gets_one_line(arguments, words, capsys):
    assert main(arguments.split()) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith("refimpl: ")
    assert words in line
