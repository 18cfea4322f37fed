"""`refimpl demo`: the other commands in turn, on a simulated crowd."""

from concurrent.futures import Executor
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from refimpl.commands.detection import Detection, detect
from refimpl.commands.evaluation import Evaluation, evaluate
from refimpl.commands.fitting import fit
from refimpl.commands.simulation import Simulated, simulate_crowd
from refimpl.files.atomic import StrPath, filling
from refimpl.parallel import map_jobs

TRAINING_FRAMES = 750
TEST_FRAMES, EVENT_FRAME = 450, 250
SCENES: list[dict[str, Any]] = [
    {"scenario": "normal", "frames": TRAINING_FRAMES, "seed": 1},
    {"scenario": "blocked-exit", "frames": TEST_FRAMES, "event_frame": EVENT_FRAME, "seed": 2},
]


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
    with filling(folder) as stage:  # a worker that Ctrl-C stops cannot clear up after itself
        n_frames = TRAINING_FRAMES + TEST_FRAMES
        made = map_jobs(partial(_simulate, stage), SCENES, executor, "Simulating", n_frames)
    normal, blocked = (Simulated(*(folder / file.name for file in files)) for files in made)
    fitted = fit("crowd", normal.video, folder / "demo-model.npz", executor=executor)
    detection = detect(fitted.path, blocked.video, folder, overlay=True, executor=executor)
    return Demonstration(detection, evaluate(folder, blocked.labels))


def _simulate(folder: Path, options: dict[str, Any]) -> Simulated:
    return simulate_crowd(folder / f"demo-{options['scenario']}.mp4", **options)
