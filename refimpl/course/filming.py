"""The simulated corridor and crowd, filmed small and in grey so that a chapter runs in seconds."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from refimpl import behaviour
from refimpl.arrays import Array
from refimpl.experiments.crowd_footage import Crop
from refimpl.experiments.scene_recording import halved
from refimpl.stream import Frame, View
from synthetic import corridor, crowd
from synthetic.truth import Pattern

CORRIDOR = View(width=160, height=120, frame_rate=10)
THINNING = 2  # the simulator makes 20 frames a second
BRISK = replace(behaviour.DEFAULT, steady_camera=False)  # this camera has no shake to undo
EXIT = Crop(left=256, top=96, width=128, height=96)  # the crowd's last few metres


class Film(NamedTuple):
    frames: list[Frame]
    truth: list[Pattern]  # in the numbers of these frames

    def visit(self, label: str) -> Pattern:
        """The first visit of this kind."""
        return next(visit for visit in self.truth if visit.label == label)

    def labels_of(self, times: Array) -> list[str]:
        """The kind of visit that each pattern is part of, given their (N, 2) times in seconds."""
        starts = [visit.first_frame / CORRIDOR.frame_rate for visit in self.truth]
        return [self.truth[n - 1].label for n in np.searchsorted(starts, times.mean(axis=1))]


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
