"""The simulated corridor and crowd, filmed small and in grey so that a chapter runs in seconds."""

from dataclasses import replace
from typing import NamedTuple

from refimpl import behaviour
from refimpl.experiments.crowd_footage import Crop
from refimpl.experiments.scene_recording import halved
from refimpl.stream import Frame, View
from synthetic import corridor, crowd
from synthetic.truth import Pattern

CORRIDOR = View(width=160, height=120, frame_rate=10)
THINNING = 2  # the simulator makes 20 frames a second
# The default, less what this corridor does not need: its camera is steady, and it has gaps.
BRISK = replace(
    behaviour.DEFAULT, steady_camera=False, segmentations=behaviour.DEFAULT.segmentations[:1]
)
EXIT = Crop(left=256, top=96, width=128, height=96)  # the crowd's last few metres


class Film(NamedTuple):
    frames: list[Frame]
    truth: list[Pattern]  # in the numbers of these frames


def film_corridor(patterns: int, anomalies: float, seed: int) -> Film:
    """So many visits, of which the share `anomalies` is abnormal."""
    run = corridor.simulate(patterns, anomalies, seed)
    thinned = replace(run, casts=run.casts[::THINNING], light=run.light[::THINNING])
    pictures = map(halved, corridor.render(thinned, grey=True))
    frames = [Frame(n / CORRIDOR.frame_rate, picture) for n, picture in enumerate(pictures)]
    truth = [
        Pattern(first // THINNING, last // THINNING, label, abnormal)
        for first, last, label, abnormal in run.patterns
    ]
    return Film(frames, truth)


def film_exit(n_frames: int, seed: int, closes_at: int | None = None) -> list[Frame]:
    """A crowd that walks out to the right, unless the exit closes at some frame."""
    scenario = "normal" if closes_at is None else "blocked-exit"
    pictures = EXIT.pictures(crowd.simulate(scenario, n_frames, closes_at or 0, seed))
    return [Frame(n / EXIT.view.frame_rate, picture) for n, picture in enumerate(pictures)]
