"""The two presets. Each is a choice of cues, with the margin by which each must rise to alarm."""

from dataclasses import dataclass

from refimpl.crowd.additions.deviation import DeviationRecipe
from refimpl.crowd.additions.residual import ResidualRecipe
from refimpl.crowd.additions.top_speed import TopSpeed
from refimpl.crowd.flow_fields import Preparation
from refimpl.crowd.global_analysis import LikelihoodRecipe
from refimpl.crowd.local_analysis import LocalRecipe
from refimpl.crowd.model_bank import BankSettings
from refimpl.crowd.thresholds import Margin
from refimpl.vision import background


@dataclass(frozen=True)
class CueSettings:
    """One cue to learn. Its name heads a column of scores.csv."""

    name: str
    recipe: LikelihoodRecipe | LocalRecipe | ResidualRecipe | DeviationRecipe | TopSpeed
    margin: Margin


@dataclass(frozen=True)
class Settings:
    cues: tuple[CueSettings, ...]
    preparation: Preparation
    n_folds: int  # for the held-out thresholds
    release: float  # the score at which an alarm ends
    max_pixels: int = 384 * 288  # the paper's frame
    colour: bool = False


PATCH = 4  # cells along the side of a patch

GLOBAL = LikelihoodRecipe(window=50, n_eigenflows=10, bank=BankSettings())
LOCAL = LocalRecipe(
    window=200, likelihood=LikelihoodRecipe(50, n_eigenflows=20, bank=BankSettings(), patch=PATCH)
)
LENIENT = LikelihoodRecipe(10, n_eigenflows=10, bank=BankSettings(variance_floor=0.25), leeway=0.3)
RESIDUAL = ResidualRecipe(window=25, n_eigenflows=10)
SPEED = TopSpeed(window=5)

PUBLISHED = Settings(
    # The paper gives no local threshold. The largest of many responses has a long tail.
    cues=(
        CueSettings("bank", GLOBAL, Margin(3)),
        CueSettings("local", LOCAL, Margin(3, tail=2, relative=1.5)),
    ),
    preparation=Preparation(background.CROWDED, steady=False),
    n_folds=2,
    release=1.0,
)

DEFAULT = Settings(
    cues=(
        CueSettings("bank", LENIENT, Margin(8, tail=2, absolute=10, quiet=0.5)),
        CueSettings("residual", RESIDUAL, Margin(8, tail=2, absolute=1, quiet=0.5)),
        CueSettings("deviation", DeviationRecipe(5), Margin(4.25, tail=1.1, relative=1.2)),
        CueSettings(
            "slow_deviation", DeviationRecipe(50), Margin(8, tail=2, relative=1.5, quiet=0.75)
        ),
        CueSettings("speed", SPEED, Margin(6.5, tail=1.4, relative=0.55)),
    ),
    preparation=Preparation(background=None, steady=True),
    n_folds=4,
    release=0.35,  # between the quick and the slow cue, the score of a fall can dip to 0.4
)
