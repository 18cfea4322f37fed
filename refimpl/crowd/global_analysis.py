"""Global analysis (Andrade, Blunsden and Fisher's section 3.5): eigenflows and a bank, as one cue.

The flow is projected on eigenflows, and the bank scores the last few frames of the result. The
alarm rings when that likelihood is low (Eq. 5). Local analysis does the same work in each patch.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from refimpl.arrays import Array
from refimpl.crowd import eigenflows, model_bank
from refimpl.crowd.cues import Cue, Measurement
from refimpl.crowd.model_bank import Bank, BankSettings


@dataclass(frozen=True)
class Likelihood(Cue):
    """The bank's likelihood L(W | M) in each region. As a cue, it reads the global −L."""

    window: int
    eigenflows: eigenflows.Eigenflows
    bank: Bank

    def trace(self, fields: Iterable[Array], stretch: int) -> Iterator[Array]:
        """L of the last `window` fields, shape (P,), for each field.

        stretch   how many fields are scored in one call; it changes the speed, and not the result
        """
        stream = iter(fields)
        stretches = iter(lambda: list(islice(stream, stretch)), [])
        features = (self.eigenflows.features(np.array(fields)) for fields in stretches)
        return model_bank.window_likelihoods(self.bank, features, self.window)

    def read(self, fields: Iterable[Array]) -> Iterator[Measurement]:
        return (Measurement(-likelihood.item()) for likelihood in self.trace(fields, stretch=1))

    def explain(self, value: float) -> str:
        usual = self.bank.usual[0]
        return f"the log-likelihood of the crowd's motion fell to {-value:.1f}, from {usual:.1f}"


@dataclass(frozen=True)
class LikelihoodRecipe:
    """How to learn eigenflows and a bank for each region."""

    window: int  # frames that Eq. 4 scores together
    n_eigenflows: int  # J
    bank: BankSettings
    patch: int | None = None  # the side of a region in cells; None for the whole picture

    def learn(self, clips: Sequence[Array], frame_rate: float, seed: int) -> Likelihood:
        basis = eigenflows.fit(clips, self.n_eigenflows, self.patch)
        segments = model_bank.segments(clips, self.bank.segment_length)
        bank = model_bank.fit([basis.features(segment) for segment in segments], self.bank, seed)
        return Likelihood(self.window, basis, bank)
