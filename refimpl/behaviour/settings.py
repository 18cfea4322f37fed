"""Every choice between pixels and alarms, and the two presets.

`PUBLISHED` follows Xiang and Gong. `DEFAULT` is the same pipeline with the steps exchanged that
docs/behaviour.md lists. Lengths in frames are counted at the steady rate of `additions.clock`.
"""

from dataclasses import dataclass, replace
from typing import Literal

from refimpl.behaviour import profile
from refimpl.behaviour.additions.rarity import Rarity
from refimpl.clustering.additions.modelling import PLAIN, Modelling
from refimpl.stream import View
from refimpl.vision.background import DEFAULT as DEFAULT_BACKGROUND
from refimpl.vision.background import PUBLISHED as PUBLISHED_BACKGROUND
from refimpl.vision.background import BackgroundSettings
from refimpl.vision.motion import LAG

# By the background model, or by a difference of frames.
Foreground = Literal["presence", "motion", "motion without lamps"]
FeatureName = Literal["posteriors", "movement", "outlines"]
Segmentation = Literal["gaps", "relevance", "windows", "episodes", "handovers"]

# Movement features are scaled to deviations near 1, so their variance floor is absolute. Patterns
# are grouped by what is done, more than by exactly where: the floor of the place, x̄ and ȳ, is high.
OF_PATTERNS = Modelling(
    absolute_floor=2 * (0.6,) + 8 * (0.06,), shrinkage=3.0, max_iterations=10, tolerance=1e-3
)
OF_CLASSES = replace(OF_PATTERNS, absolute_floor=0.02, shrinkage=15.0)
OF_MOVEMENT = profile.Settings(
    clustering=replace(profile.DEFAULT.clustering, modelling=OF_PATTERNS),
    pattern_states=3,  # a beginning, a middle and an end; a pattern may have only a few frames
    modelling=OF_CLASSES,
    least_support=4,
    # A rare pattern is odd for two seconds at 10 Hz. Pruning shows up the less isolated ones.
    rarity=Rarity(least_share=0.04, least_frames=20, suspect_factor=6.0),
    kinship=0.25,
    forgetting=0.25,  # the score follows the last few frames, and so falls when an anomaly ends
    allowance=-0.5,  # keeps the score off 0, so that normal frames are ranked too
    surprise_cap=30.0,
    highest_threshold=17.0,  # a steady surprise of 3.75 deviations scores (3.75 + 0.5) / 0.25
)

# An event's probability is exactly 0 for long stretches. Without a floor on the variances, a state
# collapses onto those zeros, and one stray event then costs 10¹² nats.
FLOORED = replace(PLAIN, absolute_floor=0.01)
OF_POSTERIORS = replace(
    profile.PUBLISHED,
    clustering=replace(profile.PUBLISHED.clustering, modelling=FLOORED),
    modelling=FLOORED,
)


@dataclass(frozen=True)
class Settings:
    max_pixels: int = 160 * 120
    colour: bool = True
    rate: float = 10.0  # frames a second; faster footage is thinned to about this
    longest_dropout: float = 5.5  # frames without a picture, after which watching starts afresh

    steady_camera: bool = True  # whether to undo its shake
    foreground: Foreground = "motion without lamps"
    background: BackgroundSettings = DEFAULT_BACKGROUND  # the model behind "presence"
    least_area: float = 0.0006  # of the view, for a blob to be an event
    least_history: float = 0.0  # and the mean Pixel Change History, of 255, that it must exceed
    longest_standstill: float = 60.0  # seconds for which something that stops remains an event
    max_event_classes: int = 8  # the most that the paper found

    # Learning takes the first that suits the footage, or else the last.
    segmentations: tuple[Segmentation, ...] = ("episodes", "windows")
    gap: float = 1.5  # seconds: the paper's 30 frames at 20 Hz
    longest_pause: float = 45.0  # seconds of stillness that end a pattern under "handovers"
    least_relevance: float = 20.0  # about the frames after which a sharp change is a breakpoint
    window: int = 100  # frames; windows overlap by half
    shortest: int = LAG + 1  # frames in a pattern; a sudden change, such as a lamp's, is briefer
    skip_openings: bool = False  # see `additions.openings`

    features: FeatureName = "movement"
    n_states: int | None = 32  # of a class's HMM; None gives one for each feature, as in the paper
    profiling: profile.Settings = OF_MOVEMENT
    release: float | None = 0.1  # see `additions.peak_hold`; None shows the score as it is

    def steady_rate(self, frame_rate: float) -> float:
        """The rate at which footage is analysed: every frame, or every second, third and so on."""
        return frame_rate / max(1, round(frame_rate / self.rate))

    def frames(self, seconds: float, view: View) -> int:
        """So many seconds of a camera's footage, in frames at the steady rate."""
        return round(seconds * self.steady_rate(view.frame_rate))


DEFAULT = Settings()
PUBLISHED = Settings(
    rate=20.0,
    steady_camera=False,
    foreground="presence",
    background=PUBLISHED_BACKGROUND,
    least_area=100 / (160 * 120),  # smaller blobs are mostly fragments, which use up event classes
    least_history=100.0,
    longest_standstill=0.0,
    max_event_classes=16,  # BIC on thousands of events seldom stops sooner
    segmentations=("gaps", "relevance"),
    shortest=10,
    features="posteriors",
    n_states=None,
    profiling=OF_POSTERIORS,
    release=None,
)
