"""How an HMM is fitted to very few frames, such as those of one sequence or one small class."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from refimpl.arrays import Array, Seed
from refimpl.learning import checks, hmm
from refimpl.learning.batching import training
from refimpl.learning.prior import Prior, variance_floor

WILD_SHARE = 0.05  # of the sequences


def usual_range(sequences: Sequence[Array]) -> tuple[Array, Array]:
    """The lowest and highest value of each feature that more than a few sequences reach.

    Otherwise one wild value would inflate a feature's variance, and so blur every model.
    """
    lows, highs = zip(*((each.min(axis=0), each.max(axis=0)) for each in sequences), strict=True)
    few = min(math.ceil(WILD_SHARE * len(sequences)), (len(sequences) - 1) // 2)
    return np.sort(lows, axis=0)[few], np.sort(highs, axis=0)[-1 - few]


@dataclass(frozen=True)
class Modelling:
    """Fitting settings. Apart from `absolute_floor`, none depends on the features' units."""

    diagonal: bool = True  # the MOHMM of Fig. 3(b), or else the HMM of Fig. 3(a)
    relative_floor: float = 0.0  # no variance is below this share of its feature's variance
    # Nor is any below this, which may differ by feature. 0.01 suits event probabilities.
    absolute_floor: float | tuple[float, ...] = 0.0
    shrinkage: float = 0.0  # each state gets this many imagined frames of its feature's variance
    n_starts: int = 1
    max_iterations: int = 20
    tolerance: float = 1e-4  # nats per frame

    def prior(self, sequences: Sequence[Array]) -> Prior:
        """The prior that these settings give for this data."""
        frames = np.concatenate(sequences)
        if np.ndim(self.absolute_floor):
            checks.shape(np.array(self.absolute_floor), "absolute_floor", frames.shape[1:])
        least = variance_floor(frames)
        variance = np.maximum(frames.clip(*usual_range(sequences)).var(axis=0), least)
        floor = np.maximum(np.maximum(least, self.relative_floor * variance), self.absolute_floor)
        return Prior(hmm.PSEUDO_COUNT, floor, self.shrinkage, variance)

    def fit(
        self, groups: Sequence[Sequence[Array]], n_states: int, prior: Prior, seed: Seed
    ) -> hmm.HMM:
        """A stack of models, one for each group of sequences."""
        fits = hmm.fit_each(
            groups,
            n_states,
            seed=seed,
            diagonal=self.diagonal,
            prior=prior,
            n_starts=self.n_starts,
            tolerance=self.tolerance,
            max_iterations=self.max_iterations,
        )
        return hmm.HMM.stack(fit.model for fit in fits)

    def refit(self, models: hmm.HMM, groups: Sequence[Sequence[Array]], prior: Prior) -> hmm.HMM:
        """The same, by Baum-Welch from a stack of models in place of random starts."""
        fits = training.converge(models, groups, prior, self.tolerance, self.max_iterations)
        return hmm.HMM.stack(fit.model for fit in fits)


PLAIN = Modelling()  # the paper mentions no prior
CAUTIOUS = Modelling(relative_floor=0.05, shrinkage=10.0, max_iterations=10, tolerance=1e-3)
