from typing import NamedTuple

import pytest

from refimpl import parallel
from refimpl.cli import main
from refimpl.commands.pipelines import PIPELINES, Pipeline
from tests.files.footage import save_video, scene


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    def refused(self, *words):
        """Whether this was a user's mistake, told in one line that has all the words."""
        assert (self.status, self.err.count("\n")) == (2, 1), self
        assert all(word in self.err for word in words), self.err
        return True


@pytest.fixture
def refimpl(tmp_path, monkeypatch, capfd):
    """Runs the command line in an empty folder, on one core, with one more kind of model."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(parallel, "n_cores", lambda: 1)
    monkeypatch.setitem(PIPELINES, "brightness", Pipeline("tests.commands.brightness", "a test"))

    def run(*arguments):
        capfd.readouterr()
        return Outcome(main([str(argument) for argument in arguments]), *capfd.readouterr())

    return run


@pytest.fixture
def detect(refimpl, tmp_path):
    """Runs `detect` into out/ with model.npz, which knows the empty scene."""
    normal = save_video(tmp_path / "normal.mp4", scene())
    assert refimpl("fit", "brightness", normal, "-o", "model.npz").status == 0
    return lambda *arguments: refimpl("detect", "model.npz", *arguments, "-o", "out")
