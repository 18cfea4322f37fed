"""The two presets. Each is a choice of cues, with the margin by which each must rise to alarm."""

from dataclasses import dataclass

from refimpl.crowd.analysis import LikelihoodRecipe, LocalRecipe
from refimpl.crowd.deviation import DeviationRecipe
from refimpl.crowd.model_bank import BankSettings
from refimpl.crowd.residual import ResidualRecipe
from refimpl.crowd.speed import TopSpeed
from refimpl.crowd.thresholds import Margin
from refimpl.vision import background


@dataclass(frozen=True)
class Test:
    """One cue to learn. Its name heads a column of scores.csv."""

    name: str
    recipe: LikelihoodRecipe | LocalRecipe | ResidualRecipe | DeviationRecipe | TopSpeed
    margin: Margin


@dataclass(frozen=True)
class Settings:
    tests: tuple[Test, ...]
    background: background.BackgroundSettings | None  # to keep only the foreground's flow
    steady: bool  # take out camera shake
    n_folds: int  # for the held-out thresholds
    max_pixels: int = 384 * 288  # the paper's frame
    colour: bool = False


GLOBAL = LikelihoodRecipe(window=50, n_eigenflows=10, bank=BankSettings())
LOCAL = LocalRecipe(
    window=200, likelihood=LikelihoodRecipe(50, n_eigenflows=20, bank=BankSettings(), patch=4)
)

PUBLISHED = Settings(
    tests=(Test("bank", GLOBAL, Margin(3)), Test("local", LOCAL, Margin(3))),
    background=background.PUBLISHED,
    steady=False,
    n_folds=2,
)

DEFAULT = Settings(
    tests=(
        Test("bank", GLOBAL, Margin(8, absolute=20)),
        Test("residual", ResidualRecipe(window=25, n_eigenflows=10), Margin(8, absolute=1)),
        Test("deviation", DeviationRecipe(window=5), Margin(4, relative=1)),
        Test("slow_deviation", DeviationRecipe(window=50), Margin(8, relative=1.5)),
        Test("speed", TopSpeed(window=5), Margin(6, relative=0.6)),
    ),
    background=None,
    steady=True,
    n_folds=4,
)
