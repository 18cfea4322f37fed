import subprocess
import sys

import pytest

from refimpl.files.atomic import replacing, staging

WRITER = """
import pathlib, sys
from refimpl.files.atomic import replacing
with replacing(pathlib.Path(sys.argv[1])) as draft:
    draft.write_text("half")
    print(draft, flush=True)
    sys.stdin.read()
"""


@pytest.mark.parametrize("later_run", [staging, lambda folder: replacing(folder / "b")])
def test_drafts_are_cleared_once_their_process_is_dead_and_not_before(tmp_path, later_run):
    def drafts_after_a_run():
        with later_run(tmp_path):
            pass
        return [path.read_text() for path in tmp_path.rglob("a")]

    (tmp_path / ".mine.part").mkdir()
    command = [sys.executable, "-c", WRITER, tmp_path / "a"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as writer:
        assert writer.stdout.readline()
        assert drafts_after_a_run() == ["half"]
        writer.kill()
    assert drafts_after_a_run() == []
    assert [path.name for path in tmp_path.glob(".*")] == [".mine.part"]


def test_a_failure_to_read_is_not_put_down_to_the_output(tmp_path):
    with pytest.raises(FileNotFoundError, match="input"), replacing(tmp_path / "output"):
        (tmp_path / "input").read_text()
    assert list(tmp_path.iterdir()) == []
