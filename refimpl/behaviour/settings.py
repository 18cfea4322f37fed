"""Every choice between pixels and alarms, and the two presets.

`PUBLISHED` follows Xiang and Gong. `DEFAULT` departs from them where docs/behaviour.md says why.
Lengths in frames are counted at the steady rate of `clock`.
"""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from refimpl.behaviour import profile, routes
from refimpl.clustering.additions.modelling import PLAIN
from refimpl.vision import background
from refimpl.vision.background import BackgroundSettings

Cue = Literal["presence", "motion"]  # foreground by the background model, or by recent change


class Segmentation(NamedTuple):
    """A way to cut footage into patterns, and the kind of event that it goes by."""

    method: Literal["gaps", "handovers", "relevance", "windows"]
    cue: Cue


@dataclass(frozen=True)
class Settings:
    max_pixels: int = 160 * 120
    colour: bool = True
    rate: float = 10.0  # frames a second; faster footage is thinned to about this

    steady_camera: bool = True  # whether to undo its shake
    foreground: BackgroundSettings = background.DEFAULT
    least_area: float = 0.0006  # of the view, for a blob to be an event
    least_history: float = 30.0  # and its mean Pixel Change History, of 255

    # Learning takes the first that suits the footage, or else the last.
    segmentations: tuple[Segmentation, ...] = (
        Segmentation("gaps", "presence"),
        Segmentation("handovers", "motion"),
        Segmentation("windows", "motion"),
    )
    gap: float = 1.5  # seconds: the paper's 30 frames at 20 Hz
    longest_pause: float = 45.0  # seconds of stillness that end a pattern without a handover
    least_relevance: float = 20.0
    window: int = 100  # frames; windows overlap by half
    shortest: int = 10  # frames; anything briefer is not a pattern

    # Outlines are modelled by `routes`, and the event vectors of Eq. 3 by `profile`.
    profiling: routes.Settings | profile.Settings = routes.DEFAULT

    def steady_rate(self, frame_rate: float) -> float:
        """The rate at which footage is analysed: every frame, or every second, third and so on."""
        return frame_rate / max(1, round(frame_rate / self.rate))

    def for_cue(self, cue: Cue) -> Settings:
        """These settings, once it is known which kind of event the patterns are made of."""
        chosen = self.profiling
        if cue == "motion" and isinstance(chosen, routes.Settings) and chosen.blur == routes.BLUR:
            return replace(self, profiling=replace(chosen, blur=routes.RAGGED))
        return self


# An event's probability is exactly 0 for long stretches. Without a floor on the variances, a state
# collapses onto those zeros, and one stray event then costs 10¹² nats.
OF_EVENTS = replace(PLAIN, absolute_floor=0.01)

DEFAULT = Settings()
PUBLISHED = Settings(
    rate=20.0,
    steady_camera=False,
    foreground=background.PUBLISHED,
    least_history=100.0,
    segmentations=(Segmentation("gaps", "presence"), Segmentation("relevance", "presence")),
    profiling=replace(
        profile.PUBLISHED,
        clustering=replace(profile.PUBLISHED.clustering, modelling=OF_EVENTS),
        modelling=OF_EVENTS,
    ),
)
