"""`refimpl simulate`: a video, with its labels and its full ground truth beside it."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from refimpl.arrays import Pixels
from refimpl.files.atomic import StrPath, replacing
from refimpl.files.labels import Event, write_labels
from refimpl.files.video import check_video_name, write_video
from refimpl.parallel import counted, progress_bar
from synthetic import apron, corridor, crowd

EVENT_ONSET = 0.45  # of the way through a crowd's clip, unless a frame is given


class Simulated(NamedTuple):
    """The files of a simulation."""

    video: Path
    labels: Path
    truth: Path

    def __str__(self) -> str:
        return f"Video:  {self.video}\nLabels: {self.labels}\nTruth:  {self.truth}"


def simulate_crowd(
    output: StrPath = "crowd.mp4",
    scenario: str = "normal",
    frames: int = 2000,
    event_frame: int | None = None,
    seed: int = 0,
    density: float | None = None,
    scale: float | None = None,
) -> Simulated:
    """A crowd seen from above. `synthetic.crowd.simulate` explains the options."""
    onset = int(EVENT_ONSET * frames) if event_frame is None else event_frame
    files = _files_for(output)
    with _drafts(files) as drafts:
        with progress_bar("Simulating", 1, "run"):
            run = crowd.simulate(scenario, frames, onset, seed, density, scale)
        _write(drafts, files.video.stem, run, crowd.render(run), _crowd_truth(run))
    return files


def simulate_corridor(output: StrPath = "corridor.mp4", **options: Any) -> Simulated:
    """An office corridor. The options, `patterns`, `anomalies` and `seed`, are its `simulate`'s."""
    return _simulate_patterns(corridor, output, options)


def simulate_apron(output: StrPath = "apron.mp4", **options: Any) -> Simulated:
    """An aircraft stand. The options, `patterns`, `anomalies` and `seed`, are its `simulate`'s."""
    return _simulate_patterns(apron, output, options)


def _simulate_patterns(scene: ModuleType, output: StrPath, options: dict[str, Any]) -> Simulated:
    files = _files_for(output)
    with _drafts(files) as drafts:
        with progress_bar("Simulating", 1, "run"):
            run = scene.simulate(**options)
            truth = _pattern_truth(run)
        _write(drafts, files.video.stem, run, scene.render(run), truth)
    return files


def _pattern_truth(run: corridor.Run) -> dict[str, Any]:
    """One row for each pattern, and one for each thing in view in each frame."""
    first_frame, last_frame, label, abnormal = zip(*run.patterns, strict=True)
    boxes = [(frame, box) for frame, in_view in enumerate(run.boxes) for box in in_view]
    return {
        "seed": run.seed,
        "first_frame": first_frame,
        "last_frame": last_frame,
        "label": label,
        "abnormal": abnormal,
        "frame": [frame for frame, _ in boxes],
        "kind": [box.kind for _, box in boxes],
        "box": [(box.left, box.top, box.right, box.bottom) for _, box in boxes],
    }


def _crowd_truth(run: crowd.Run) -> dict[str, Any]:
    """The settings, and one row for each person in each frame, in pixels and frames."""
    people = np.concatenate(run.people[: run.frames])
    position = people["position"] * run.scale
    velocity = people["velocity"] * (run.scale / run.frame_rate)
    return {
        **{name: getattr(run, name) for name in ("scenario", "seed", "density", "scale")},
        "event_place": run.event_place or (),
        "frame": np.repeat(range(run.frames), [len(each) for each in run.people[: run.frames]]),
        "person": people["identity"],
        "position": np.column_stack([position.real, position.imag]),
        "velocity": np.column_stack([velocity.real, velocity.imag]),
        "radius": people["radius"] * run.scale,
        "fallen": people["fallen"],
    }


def _files_for(output: StrPath) -> Simulated:
    video = Path(output)
    check_video_name(video)
    return Simulated(video, video.with_suffix(".labels.csv"), video.with_suffix(".truth.npz"))


@contextmanager
def _drafts(files: Simulated) -> Iterator[Simulated]:
    """The three files replace earlier ones together, so labels never describe another video."""
    with (
        replacing(files.video) as video,
        replacing(files.labels) as labels,
        replacing(files.truth) as truth,
    ):
        yield Simulated(video, labels, truth)


def _write(
    files: Simulated, name: str, run: Any, pictures: Iterable[Pixels], truth: Mapping[str, Any]
) -> None:
    with progress_bar("Rendering", run.frames, "frame", counted(pictures)) as shown:
        write_video(files.video, shown, run.frame_rate)
    write_labels(files.labels, [Event(name, *stretch) for stretch in run.abnormal])
    np.savez_compressed(files.truth, **truth)
