from pathlib import Path

from refimpl.commands import demonstration
from tests.commands.outputs import snapshot


def test_the_demo_finds_the_blocked_exit_and_says_where_the_report_is(refimpl, monkeypatch):
    normal, blocked = demonstration.SCENES
    shorter = [normal | {"frames": 150}, blocked | {"frames": 80, "event_frame": 20}]
    monkeypatch.setattr(demonstration, "SCENES", [scene | {"scale": 60} for scene in shorter])
    status, out, err = refimpl("demo")
    assert (status, err) == (0, "")
    assert "False alarms  0;" in out
    assert "Events        1 of 1 alarmed" in out
    assert out.endswith(f"{Path('demo/report.html').absolute()}\n")
    assert Path("demo/demo-blocked-exit/overlay.mp4").is_file()
    assert not [path for path in snapshot() if path.name.startswith(".")]
