"""The two presets. Each is a choice of cues, of a rule for their thresholds, and of preparation."""

from dataclasses import dataclass

from refimpl.crowd.additions.calibration import FalseAlarmRate
from refimpl.crowd.additions.deviation import DeviationRecipe
from refimpl.crowd.additions.residual import ResidualRecipe
from refimpl.crowd.additions.speed_map import SpeedRecipe
from refimpl.crowd.additions.standstill import StandstillRecipe
from refimpl.crowd.additions.top_speed import TopSpeed
from refimpl.crowd.additions.working_size import SpeedRange
from refimpl.crowd.flow_fields import Preparation
from refimpl.crowd.global_analysis import LikelihoodRecipe
from refimpl.crowd.local_analysis import LocalRecipe
from refimpl.crowd.model_bank import BankSettings
from refimpl.crowd.thresholds import Deviations
from refimpl.vision import background


@dataclass(frozen=True)
class CueSettings:
    """One cue to learn."""

    name: str  # heads its column of scores.csv
    recipe: (
        LikelihoodRecipe
        | LocalRecipe
        | SpeedRecipe
        | StandstillRecipe
        | DeviationRecipe
        | ResidualRecipe
        | TopSpeed
    )
    # The share of the way from its usual value to its threshold at which its score is 0. Above 0,
    # the cue's everyday noise stays below the scores of the other cues.
    dead_zone: float = 0.0


@dataclass(frozen=True)
class Settings:
    """Everything that `learn` and `watch` need to be told."""

    cues: tuple[CueSettings, ...]
    preparation: Preparation
    calibration: Deviations | FalseAlarmRate  # the rule for thresholds
    n_folds: int  # parts of the training footage, held out in turn
    release: float  # the score at which an alarm ends
    settling: float = 0.7  # seconds without alarms as a clip starts, while the averages fill
    find_interruptions: bool = True  # to set freezes and splices aside
    speed_range: SpeedRange | None = None  # to choose the working size by; None to only reduce
    max_pixels: int = 384 * 288  # the paper's frame
    colour: bool = False


PATCH = 4  # cells along the side of a patch

GLOBAL = LikelihoodRecipe(window=50, n_eigenflows=10, bank=BankSettings())
LOCAL = LocalRecipe(
    window=200, likelihood=LikelihoodRecipe(50, n_eigenflows=20, bank=BankSettings(), patch=PATCH)
)

PUBLISHED = Settings(
    cues=(CueSettings("bank", GLOBAL), CueSettings("local", LOCAL)),
    preparation=Preparation(background.CROWDED),
    calibration=Deviations(3),
    n_folds=2,
    release=1.0,
)

DEFAULT = Settings(
    cues=(
        CueSettings("speed", SpeedRecipe()),
        CueSettings("standstill", StandstillRecipe(), dead_zone=0.5),
    ),
    # Smoothing in time makes neighbouring fields nearly the same, so every second one is enough.
    preparation=Preparation(stabilise=True, deflicker=True, brightness=True, stride=2),
    calibration=FalseAlarmRate(0.02),
    n_folds=4,
    release=0.5,
    speed_range=SpeedRange(),
)
