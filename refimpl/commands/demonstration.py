"""`refimpl demo`: the other commands in turn, on a simulated crowd."""

from concurrent.futures import Executor
from pathlib import Path
from typing import Any, NamedTuple

from refimpl.commands.detection import Detection, detect
from refimpl.commands.evaluation import Evaluation, evaluate
from refimpl.commands.fitting import fit
from refimpl.commands.simulation import Simulated, simulate_crowd
from refimpl.files.atomic import StrPath
from refimpl.parallel import map_jobs

TRAINING_FRAMES = 1000
TEST_FRAMES, EVENT_FRAME = 750, 400


class Demonstration(NamedTuple):
    """What `demo` found."""

    detection: Detection
    evaluation: Evaluation

    def __str__(self) -> str:
        return (
            f"Learnt from {TRAINING_FRAMES:,} frames of a simulated crowd, then watched another,"
            f" whose exit closes at frame {EVENT_FRAME}.\n\n{self.evaluation}\n\n"
            f"Open the report in a browser: {self.detection.report.absolute()}"
        )


def demo(output: StrPath = "demo", executor: Executor | None = None) -> Demonstration:
    """Simulate a crowd, learn from it and find a blocked exit, all in the folder `output`."""
    folder = Path(output)
    scenes: list[dict[str, Any]] = [
        {"output": folder / "demo-normal.mp4", "frames": TRAINING_FRAMES, "seed": 1},
        {"output": folder / "demo-blocked-exit.mp4", "frames": TEST_FRAMES, "seed": 2}
        | {"scenario": "blocked-exit", "event_frame": EVENT_FRAME},
    ]
    n_frames = TRAINING_FRAMES + TEST_FRAMES
    normal, blocked = map_jobs(_simulate, scenes, executor, "Simulating", n_frames)
    fitted = fit("crowd", normal.video, folder / "demo-model.npz", executor=executor)
    detection = detect(fitted.path, blocked.video, folder, overlay=True, executor=executor)
    return Demonstration(detection, evaluate(folder, blocked.labels))


def _simulate(options: dict[str, Any]) -> Simulated:
    return simulate_crowd(**options)
